"""The order in which both the text and the HTML renderer present a result."""

from collections.abc import Mapping
from dataclasses import dataclass

from beliefbias.report.findings import summarize_result
from beliefbias.report.formatting import FormattedTable, format_tables
from beliefbias.results import Result

MEANINGS_TITLE = "What the parameters mean"


@dataclass(frozen=True)
class Outline:
    """A result's parts, in the order in which they are shown.

    Attributes
    ----------
    finding
        The result in plain sentences.
    opening_tables
        The first table, if there is one. For a fit to answers, it holds their rates or counts.
    meanings
        An explanation of each name that the later tables use.
    detail_tables, diagnostic_tables
        The other tables.
    """

    finding: str
    opening_tables: list[FormattedTable]
    meanings: Mapping[str, str]
    detail_tables: list[FormattedTable]
    diagnostic_tables: list[FormattedTable]


def build_outline(result: Result) -> Outline:
    """Format a result's tables, and arrange them under its finding."""
    summary = summarize_result(result)
    diagnostics = result.diagnostic_tables()
    tables = format_tables(
        {title: table for title, table in result.tables().items() if title not in diagnostics}
    )
    return Outline(
        finding=summary.finding,
        opening_tables=tables[:1],
        meanings=summary.meanings,
        detail_tables=tables[1:],
        diagnostic_tables=format_tables(diagnostics),
    )
