"""Convert a result's tables to strings, for both the text and the HTML renderer."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from beliefbias.results import ResultTable

MISSING_VALUE = "-"


@dataclass(frozen=True)
class FormattedTable:
    """A table whose cells are printable strings. `is_numeric` has a flag for each column."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    is_numeric: list[bool]


def remove_control_characters(text: str) -> str:
    """Replace each unprintable character with a space, so that a terminal cannot interpret it."""
    return "".join(character if character.isprintable() else " " for character in text)


def _format_decimal(value: float) -> str:
    return f"{value:z.3f}"


def _format_p_value(value: float) -> str:
    if value < 0.001:
        return "<0.001"
    return _format_decimal(value)


def _format_bayes_factor(value: float) -> str:
    if 0.01 < value < 1000:
        return _format_decimal(value)
    return f"{value:.3g}"


# By column name. Every other float has three decimals.
FLOAT_FORMATTERS: dict[str, Callable[[float], str]] = {
    "p": _format_p_value,
    "bf10": _format_bayes_factor,
    "ess_bulk": "{:.0f}".format,
    "ess_tail": "{:.0f}".format,
    "mcse": "{:.4f}".format,
    "share": "{:.0%}".format,
    "yes": "{:.0%}".format,
    "dont_know": "{:.0%}".format,
    "no": "{:.0%}".format,
}


def format_cell(value: object, column_name: str) -> str:
    """Format one value. A string is never parsed, so the label 007 keeps its zeros."""
    match value:
        case np.generic():
            return format_cell(value.item(), column_name)
        case None:
            return MISSING_VALUE
        case bool():
            return "yes" if value else "no"
        case float() if math.isnan(value):
            return MISSING_VALUE
        case float():
            format_float = FLOAT_FORMATTERS.get(column_name, _format_decimal)
            return format_float(value)
    return remove_control_characters(str(value))


def _format_header(name: object) -> str:
    match name:
        case None:
            return ""
        case tuple():
            return " ".join(map(_format_header, name))
    return remove_control_characters(str(name))


def _extract_cells(table: ResultTable) -> tuple[list[object], list[list[object]]]:
    """Return the column names and the rows. An index that holds labels becomes columns."""
    if isinstance(table, Sequence):
        return list(table[0]), [list(record.values()) for record in table]
    column_names: list[object] = list(table.columns)
    is_positional_index = table.index.names == [None] and table.index.dtype.kind == "i"
    if not is_positional_index:
        column_names = [*table.index.names, *column_names]
        table = table.reset_index(allow_duplicates=True)
    # Object dtype keeps integer columns from becoming floats.
    rows = table.astype(object).to_numpy(na_value=None).tolist()
    return column_names, rows


def _is_numeric_column(values: Sequence[object]) -> bool:
    """Return whether a column holds a number, or only missing values."""
    if all(value is None for value in values):
        return True
    return any(isinstance(value, int | float | np.number) for value in values)


def format_table(title: str, table: ResultTable) -> FormattedTable:
    """Format a DataFrame or a list of records that has at least one row."""
    column_names, rows = _extract_cells(table)
    headers = [_format_header(name) for name in column_names]
    return FormattedTable(
        title=remove_control_characters(title),
        headers=headers,
        rows=[list(map(format_cell, row, headers, strict=True)) for row in rows],
        is_numeric=[_is_numeric_column(column) for column in zip(*rows, strict=True)],
    )


def format_tables(tables: Mapping[str, ResultTable]) -> list[FormattedTable]:
    """Format each table that is not empty."""
    return [format_table(title, table) for title, table in tables.items() if len(table)]
