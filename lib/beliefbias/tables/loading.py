"""Load a schema's columns from a file or a DataFrame, without interpreting their cells."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter

import pandas as pd

from ..errors import InputError
from ..files import PathLike
from . import exports
from .formats import FIRST_FRAME_ROW, Sheet, open_sheets
from .header import Layout, UnnamedHeaderFinder, build_missing_column_error, find_layout
from .keywords import Renames
from .multitree import MAX_CELLS
from .schema import Schema
from .table import FRAME_NAME, NoTableError, Source, Table
from .text import format_values
from .validation import RawTable

ROW_NAMES = "(row names)"


def load_table(
    source: Source,
    schema: Schema,
    *,
    columns: Renames = None,
    sheet: str | None = None,
    find_unnamed_header: UnnamedHeaderFinder | None = None,
) -> RawTable:
    """Find the table that `schema` describes, and load its columns.

    Parameters
    ----------
    source
        A path, a DataFrame or a `Table`.
    schema
        The columns to find.
    columns
        Maps the source's headings to the schema's names.
    sheet
        The worksheet to read, if the source is a workbook.
    find_unnamed_header
        Locates the data if no header names the required columns. The positional columns are then
        loaded under their own headings, for the caller to match.

    Returns
    -------
    RawTable
        A file's cells as text, or a DataFrame's cells with their own types.

    Raises
    ------
    NoTableError
        If the source is unreadable, lacks a required column or has no rows.
    InputError
        If a row is malformed, a column is ambiguous or a limit is exceeded.
    """
    if isinstance(source, Table):
        source = source.data
    name = get_source_name(source)
    schema = schema.apply_renames(columns)
    layout = find_layout(_open_source(source, sheet), schema, name, find_unnamed_header)
    layout = _skip_export_rows(layout)
    if layout.start >= len(layout.preview.rows) and not layout.preview.error:
        raise NoTableError(f"{name}: has a header but no rows of data.")

    candidates = _match_layout(layout, schema, name)
    matched_indices = {index for indices in candidates.values() for index in indices}
    other_indices = []
    if schema.keeps_other_columns:
        other_indices = [i for i in range(len(layout.header)) if i not in matched_indices]
    indices = [*sorted(matched_indices), *other_indices]
    max_row_count = MAX_CELLS // len(indices) if schema.keeps_other_columns else None
    read_body = _read_text_body if layout.preview.sheet.frame is None else _read_frame_body
    body, row_hashes = read_body(layout, indices, name, max_row_count)
    if body.empty:
        raise NoTableError(f"{name}: has a header but no rows of data.")
    if max_row_count is not None and len(body) > max_row_count:
        raise InputError(f"{name}: over the limit of {MAX_CELLS:,} cells.")

    selected = _resolve_candidates(RawTable(name, body), candidates, layout.header, schema)
    reserved_names = {column.name for column in schema.columns if not column.is_positional}
    for index in other_indices:
        title = layout.header[index] or (f"(column {index + 1})" if index else ROW_NAMES)
        is_taken = title in selected or title in reserved_names
        selected[f"{title} ({index + 1})" if is_taken else title] = index
    selected = dict(sorted(selected.items(), key=itemgetter(1)))
    return RawTable(
        name,
        body[list(selected.values())].set_axis(list(selected), axis=1),
        headings={column: layout.header[index] for column, index in selected.items()},
        row_hashes=row_hashes,
        separator=layout.preview.sheet.separator,
        is_named=layout.is_named,
    )


def find_header(source: Source, schema: Schema, sheet: str | None) -> list[str] | None:
    """Return the header that names the required columns of `schema`, if `source` has one."""
    if isinstance(source, Table):
        source = source.data
    sheets = _open_source(source, sheet)
    try:
        return find_layout(sheets, schema, get_source_name(source), None).header
    except NoTableError:
        return None


def get_source_name(source: Source) -> str:
    return FRAME_NAME if isinstance(source, pd.DataFrame | Table) else str(source)


def _open_source(source: PathLike | pd.DataFrame, sheet: str | None) -> list[Sheet]:
    name = get_source_name(source)
    try:
        sheets = open_sheets(source, name)
    except InputError as error:
        raise NoTableError(str(error)) from None
    return _select_sheet(sheets, sheet, name)


def _select_sheet(sheets: list[Sheet], title: str | None, name: str) -> list[Sheet]:
    titles = [sheet.title for sheet in sheets]
    if title is None or None in titles:
        return sheets
    if title not in titles:
        raise NoTableError(f"{name}: no sheet {title!r}. It has {format_values(titles)}.")
    return [sheets[titles.index(title)]]


def _skip_export_rows(layout: Layout) -> Layout:
    """Move past Qualtrics's extra header rows, and give R's row names an empty heading."""
    rows = layout.preview.rows
    start = layout.start + exports.count_qualtrics_rows(rows[layout.start :])
    header = layout.header
    if layout.preview.sheet.separator and exports.has_unnamed_row_names(header, rows[start:]):
        header = ["", *header]
    return replace(layout, start=start, header=header)


def _match_layout(layout: Layout, schema: Schema, name: str) -> dict[str, list[int]]:
    if layout.is_named:
        return exports.match_columns(layout.header, schema)
    named_schema = replace(schema, columns=tuple(c for c in schema.columns if not c.is_positional))
    candidates = named_schema.match_header(layout.header)
    if not candidates.keys() >= set(named_schema.required_names):
        raise build_missing_column_error(layout.header, [], named_schema, name)
    return candidates


def _list_hashed_indices(header: Sequence[str]) -> list[int]:
    indices = [i for i, heading in enumerate(header) if not exports.is_row_number_heading(heading)]
    return indices or [0]


def _read_text_body(
    layout: Layout, indices: list[int], name: str, max_row_count: int | None
) -> tuple[pd.DataFrame, pd.Series]:
    """Read the cells at `indices` and a hash of each whole row, indexed by row number."""
    sheet, header = layout.preview.sheet, layout.header
    width = len(header)
    get_hashed_cells = itemgetter(*_list_hashed_indices(header))
    numbers: list[int] = []
    rows, hashes = [], []
    for number, row in islice(sheet.read_rows(), layout.start, None):
        first_cell = row[0].strip()
        if first_cell == header[0] and layout.is_named and [c.strip() for c in row] == header:
            continue  # the header of a concatenated file
        if first_cell.startswith("```"):
            continue  # the end of a pasted Markdown block
        if len(row) < width:
            row = row + [""] * (width - len(row))
        elif len(row) > width and sheet.separator and "".join(row[width:]).strip():
            raise InputError(
                f"{name}, row {number}: has {len(row)} cells, but the header has {width}. "
                "Put quotation marks round any cell that holds the separator."
            )
        numbers.append(number)
        rows.append([row[index].strip() for index in indices])
        hashes.append(hash(get_hashed_cells(row)))
        if max_row_count is not None and len(rows) > max_row_count:
            break
    row_numbers = pd.Index(numbers, dtype=int)
    return pd.DataFrame(rows, row_numbers, indices, dtype=object), pd.Series(hashes, row_numbers)


def _read_frame_body(
    layout: Layout, indices: list[int], name: str, max_row_count: int | None
) -> tuple[pd.DataFrame, pd.Series]:
    """As `_read_text_body`, but each column keeps its dtype."""
    frame = layout.preview.sheet.frame
    assert frame is not None
    first_row_number, _ = layout.preview.rows[layout.start]
    frame = frame.loc[max(first_row_number, FIRST_FRAME_ROW) :]
    is_blank = (frame.isna() | frame.isin([""])).all(axis=1)
    is_header = frame[indices].isin({i: [layout.header[i]] for i in indices}).all(axis=1)
    frame = frame[~(is_blank | is_header)]
    hashes = pd.util.hash_pandas_object(frame[_list_hashed_indices(layout.header)], index=False)
    return frame[indices], hashes


def _resolve_candidates(
    body: RawTable, candidates: dict[str, list[int]], header: list[str], schema: Schema
) -> dict[str, int]:
    """Choose one index for each column that several headings match."""
    selected = {name: indices[0] for name, indices in candidates.items() if len(indices) == 1}
    if len(selected) == len(candidates):
        return selected
    is_psychopy = exports.is_psychopy_header(header)
    required_indices = [selected[name] for name in schema.required_names if name in selected]
    is_complete = ~body.find_missing(required_indices).any(axis=1)
    for name, indices in candidates.items():
        if name in selected:
            continue
        # The keys pressed on an instruction screen, for one, are empty in every complete row.
        is_filled = ~body.find_missing(indices)[is_complete].all()
        indices = [index for index in indices if is_filled[index]] or indices[-1:]
        first_column = body.get_text(indices[0])
        if all(body.get_text(index).equals(first_column) for index in indices[1:]):
            selected[name] = indices[0]
        elif is_psychopy and name == "participant":
            selected[name] = indices[-1]  # the dialog's entry follows the conditions file's columns
        elif name in schema.required_names or not is_psychopy:
            headings = format_values(header[index] for index in indices)
            raise InputError(
                f"{body.name}: columns {headings} could each be {name!r}. Rename all but one."
            )
    return selected
