"""Find the sheet and the row at which a table starts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ..errors import InputError
from ..options import format_advice
from . import exports
from .formats import Sheet, split_single_column
from .schema import Column, Row, Schema
from .table import NoTableError
from .text import format_values, is_number, normalize_name

MAX_TITLE_ROWS = 100
# Given a sheet's first rows: the index of the first data row and a header for it, or None.
type UnnamedHeaderFinder = Callable[[list[Row]], tuple[int, list[str]] | None]


@dataclass
class Preview:
    """A sheet's first rows with their cells stripped, and any error that ended them."""

    sheet: Sheet
    rows: list[Row] = field(default_factory=list)
    error: InputError | None = None


@dataclass(frozen=True)
class Layout:
    """A table's header, and the index of its first data row among the rows that are not blank."""

    preview: Preview
    header: list[str]
    start: int
    is_named: bool = True


def find_layout(
    sheets: Sequence[Sheet],
    schema: Schema,
    name: str,
    find_unnamed_header: UnnamedHeaderFinder | None,
) -> Layout:
    """Find the header that has the required columns, or else ask `find_unnamed_header`."""
    previews, layouts = [], []
    for preview in _read_previews(sheets, name):
        previews.append(preview)
        if layout := _find_named_layout(preview, schema):
            if preview.sheet.title is None:
                return layout
            layouts.append(layout)
    if not layouts and find_unnamed_header and not any(s.names_columns for s in sheets):
        for preview in sorted(previews, key=_count_numbers, reverse=True):
            if start_and_header := find_unnamed_header(preview.rows):
                start, header = start_and_header
                layouts.append(Layout(preview, header, start, is_named=False))
    for preview in previews:
        if preview.error and preview.sheet.title is not None and not preview.sheet.separator:
            raise preview.error
    titles = list(dict.fromkeys(layout.preview.sheet.title for layout in layouts))
    if len(titles) > 1:
        advice = format_advice("Choose one with {option}.", "sheet", titles[0])
        if not (schema.has_options and advice):
            advice = " Save one of them as a file of its own."
        raise InputError(f"{name}: sheets {format_values(titles)} all hold data.{advice}")
    if not layouts:
        raise _build_header_error(previews, schema, name)
    return layouts[0]


def _read_preview(sheet: Sheet) -> Preview:
    preview = Preview(sheet)
    try:
        for number, row in islice(sheet.read_rows(), 2 * MAX_TITLE_ROWS):
            preview.rows.append((number, [cell.strip() for cell in row]))
    except InputError as error:  # which may only mean that the separator is another one
        preview.error = error
    return preview


def _read_previews(sheets: Sequence[Sheet], name: str) -> Iterator[Preview]:
    previews = []
    for sheet in sheets:
        previews.append(_read_preview(sheet))
        yield previews[-1]
    for preview in filter(_is_single_column, previews):
        for sheet in split_single_column(preview.sheet, name):
            yield _read_preview(sheet)


def _is_single_column(preview: Preview) -> bool:
    """Whether most rows have one cell, which holds delimited text."""
    rows = [[cell for cell in row if cell] for _, row in preview.rows]
    delimited_count = sum(len(row) == 1 and bool(re.search("[,;\t]", row[0])) for row in rows)
    return 2 * delimited_count > len(rows) and preview.sheet.separator not in ("|", " ")


def _count_numbers(preview: Preview) -> int:
    return sum(is_number(cell) for _, row in preview.rows for cell in row)


def _find_named_layout(preview: Preview, schema: Schema) -> Layout | None:
    required_count = len(schema.required_names)
    rows = [row for _, row in preview.rows[: MAX_TITLE_ROWS + 1]]
    for index, row in enumerate(rows):
        if len(row) < required_count:
            continue
        candidates = exports.match_columns(row, schema)
        if not candidates.keys() >= set(schema.required_names):
            continue
        # Under a header or other data, the numbers 1 to 4 are counts and not category names.
        number_count = sum(is_number(row[indices[0]]) for indices in candidates.values())
        if number_count > 1 and any(_is_table_row(above, number_count) for above in rows[:index]):
            continue
        return Layout(preview, row, index + 1)
    return None


def _is_table_row(row: list[str], width: int) -> bool:
    return len(set(row) - {""}) >= width or sum(map(is_number, row)) >= width


def _build_header_error(previews: Sequence[Preview], schema: Schema, name: str) -> InputError:
    """Describe the row that is nearest to the expected header."""

    def count_matches(row: list[str]) -> int:
        return len(exports.match_columns(row, schema).keys() & schema.required_names)

    def rank_row(numbered_row: Row) -> tuple[int, int, int]:
        number, row = numbered_row
        match_count = count_matches(row)
        if match_count == 1 and any(column.is_positional for column in schema.columns):
            match_count = 0  # one category's name may be a response in a row of trials
        return match_count, min(len(row), 3), -number

    rows = [row for preview in previews for row in preview.rows[: MAX_TITLE_ROWS + 1]]
    number, header = max(rows, key=rank_row, default=(0, []))
    for preview in previews:
        if preview.error and not count_matches(header):
            return NoTableError(str(preview.error))
    if not header:
        return NoTableError(f"{name}: is empty. Export it again.")
    last_row = next(p.rows[-1][1] for p in previews if (number, header) in p.rows)
    return build_missing_column_error(header, last_row, schema, f"{name}, row {number}")


def build_missing_column_error(
    header: list[str], data_row: list[str], schema: Schema, location: str
) -> NoTableError:
    """Name the required columns that `header` lacks, with advice only where it can work."""
    candidates = exports.match_columns(header, schema)
    missing = [c for c in schema.columns if c.is_required and c.name not in candidates]
    missing_headings = format_values(_get_usual_heading(column) for column in missing)
    message = f"{location}: no column {missing_headings}. Found {format_values(header, 30)}."
    spare_count = len(header) - len(candidates)
    if all(column.is_positional for column in missing):  # only numbers can be a category's counts
        matched = {index for indices in candidates.values() for index in indices}
        spare_count = sum(is_number(c) for index, c in enumerate(data_row) if index not in matched)
    if schema.row_unit == "answer" and len(missing) > 1 and _has_column_per_item(header):
        message += (
            " This table seems to have a column for each problem, but it needs a row per answer."
            " Reshape it to long format."
        )
    else:
        message += f" The table needs a row per {schema.row_unit}."
        if schema.has_options and spare_count >= len(missing):
            template = "If the column is there under another name, add {option}."
            message += format_advice(template, "columns", {"YOURS": missing[0].name})
    error = NoTableError(message)
    error.missing_column_count = len(missing)
    return error


def _get_usual_heading(column: Column) -> str:
    headings = column.get_headings()
    return column.name if column.name in headings else headings[0]


def _has_column_per_item(header: Sequence[str]) -> bool:
    """Whether headings form a series such as Q1, Q2, or name the cells of the design."""
    names = [normalize_name(heading) for heading in header]
    stems = Counter(re.sub(r"\d+", "#", name) for name in names if re.search(r"\d", name))
    for stem in ("v#", "x#", "premise#", "premise_#", "p#"):  # default headings, and premises
        if stems[stem] <= 5:
            del stems[stem]
    design_cell = re.compile(r".*valid.*believ.*|.*believ.*valid.*|([vi]_?[bu]|[bu]_?[vi])_?\d*")
    design_cell_count = sum(bool(design_cell.fullmatch(name[:80])) for name in names)
    return max(design_cell_count, *stems.values(), 0) > 1
