"""Write tables in which a spreadsheet evaluates nothing."""

from collections.abc import Iterable

import pandas as pd

from ..files import PathLike, write_atomically


def _escape_formula(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + cell
    return cell


def format_csv(frame: pd.DataFrame) -> str:
    """Format a table as CSV, with an apostrophe before text that looks like a formula.

    Parameters
    ----------
    frame
        The table. Its index is not written.

    Returns
    -------
    str
        The CSV text, with LF line ends.
    """
    escaped = frame.map(_escape_formula).rename(columns=_escape_formula)
    return escaped.to_csv(index=False, lineterminator="\n")


def write_csv(frame: pd.DataFrame, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write `format_csv` of a table atomically, as UTF-8.

    Parameters
    ----------
    frame
        The table.
    path, inputs
        As for `files.check_output`.

    Raises
    ------
    InputError
        If `path` is an input or cannot be written.
    """
    with write_atomically(path, inputs) as temporary_path:
        temporary_path.write_text(format_csv(frame), encoding="utf-8")
