"""The two formats of standard output: aligned text and JSON."""

import json
import textwrap
from collections.abc import Mapping

from tabulate import tabulate

from beliefbias.report.formatting import FormattedTable, remove_control_characters
from beliefbias.report.outline import MEANINGS_TITLE, build_outline
from beliefbias.results import Result

LINE_WIDTH = 100


def _render_table(table: FormattedTable) -> str:
    # The headers go in as a row, because tabulate widens a column that has a header.
    body = tabulate(
        [table.headers, *table.rows],
        tablefmt="plain",
        colalign=["right" if is_numeric else "left" for is_numeric in table.is_numeric],
        disable_numparse=True,
    )
    return table.title + "\n" + textwrap.indent(body, "  ")


def _wrap_text(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        remove_control_characters(text),
        width=LINE_WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _render_meanings(meanings: Mapping[str, str]) -> str:
    if not meanings:
        return ""
    lines = [_wrap_text(f"{name}: {text}", bullet="- ") for name, text in meanings.items()]
    return "\n".join([MEANINGS_TITLE, *lines])


def format_text(result: Result) -> str:
    """Format a result as its command prints it.

    Parameters
    ----------
    result
        Any result.

    Returns
    -------
    str
        The finding, the tables, the notes, and then any diagnostics.
    """
    outline = build_outline(result)
    blocks = [
        _wrap_text(outline.finding),
        *map(_render_table, outline.opening_tables),
        _render_meanings(outline.meanings),
        *map(_render_table, outline.detail_tables),
        "\n".join(_wrap_text(note, bullet="- ") for note in result.notes()),
        *map(_render_table, outline.diagnostic_tables),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def format_json(result: Result) -> str:
    """Format a result as ``--json`` prints it.

    Parameters
    ----------
    result
        Any result.

    Returns
    -------
    str
        ``result.to_dict()`` as strict JSON.
    """
    return json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"
