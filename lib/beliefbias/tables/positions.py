"""Match a count table's columns to numbered categories by position, as MPTinR does."""

import re
from collections.abc import Sequence

from ..errors import InputError
from ..options import format_advice
from .identifiers import is_identifier_heading
from .loading import ROW_NAMES
from .schema import Row
from .text import format_values, is_number
from .validation import RawTable

type Category = tuple[str, str]  # a tree, and a category in it


def find_unnamed_header(
    categories: Sequence[Category], rows: list[Row]
) -> tuple[int, list[str]] | None:
    """Return the index of the first full row that holds a number, and the header above it."""
    width = len(categories)
    category_names = [category for _, category in categories]
    pandas_headings = [str(index) for index in range(width)]
    header: list[str] = []
    for index, (_, row) in enumerate(rows):
        headings = row if row[0] else row[1:]  # the heading above row names is blank
        if not header and headings in (category_names, pandas_headings):
            return index + 1, row
        number_count = sum(map(is_number, row))
        if number_count and header:
            return index, header
        if len(row) >= width and 2 * number_count >= width:
            return index, [f"V{ordinal}" for ordinal in range(1, len(row) + 1)]
        header = row if len(row) >= width and all(row[1:width]) else []
    return None


def match_by_position(
    table: RawTable, categories: Sequence[Category], labels: Sequence[str], keep: Sequence[str]
) -> None:
    """Rename the columns of `table` to `labels`, unless their order is in doubt."""
    columns = [column for column in table.cells if column not in (ROW_NAMES, "participant", *keep)]
    names = {*labels, *(category for _, category in categories if not category.isdigit())}
    has_named_column = any(c in names or is_identifier_heading(c) for c in columns)
    if len(columns) != len(labels) or has_named_column:
        message = (
            f"{table.name}: the header does not name all {len(labels)} categories "
            f"({format_values(labels)}), and its {len(columns)} columns ({format_values(columns)}) "
            "cannot be matched by position, which takes one unnamed column for each category and "
            "no others. Name the columns after the categories."
        )
        if len(columns) == len(labels) + 1:
            template = "Or set an identifier aside with {option}."
            message += format_advice(template, "columns", {columns[0]: "participant"})
        raise InputError(message)
    _check_tree_order(table.name, categories, labels)
    _check_column_order(table.name, columns, labels)
    mapping = dict(zip(columns, labels, strict=True))
    table.cells = table.cells.rename(columns=mapping)
    pairs = ", ".join(f"{column} = {label}" for column, label in mapping.items())
    table.notes.append(f"Columns were matched to the model's categories by position: {pairs}.")


def _build_natural_key(name: str) -> list[int | str]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d{1,18})", name)]


def _check_tree_order(name: str, categories: Sequence[Category], labels: Sequence[str]) -> None:
    """MPTinR sorts tree names as text unless all are numbers, and so puts T10 before T2."""
    trees = list(dict.fromkeys(tree for tree, _ in categories))
    if all(tree.isdecimal() for tree in trees):
        return
    text_order = sorted(trees, key=str.casefold)
    natural_order = sorted(trees, key=lambda tree: _build_natural_key(tree.casefold()))
    if text_order != natural_order:
        raise InputError(
            f"{name}: the columns cannot be matched by position, because the order of the trees "
            f"is ambiguous: MPTinR sorts them as {format_values(text_order)}, and a natural sort "
            f"as {format_values(natural_order)}. Name the columns after the categories: "
            f"{format_values(labels)}."
        )


def _check_column_order(name: str, columns: list[str], labels: Sequence[str]) -> None:
    """Reject headings that form one numbered series but are not in its order."""
    stems = {re.sub(r"\d+", "#", column.casefold()) for column in columns}
    is_series = len(stems) == 1 and "#" in next(iter(stems))
    if is_series and columns != sorted(columns, key=lambda c: _build_natural_key(c.casefold())):
        raise InputError(
            f"{name}: columns {format_values(columns)} are out of their numbered order. Put them "
            f"in order, or name them after the categories: {format_values(labels)}."
        )
