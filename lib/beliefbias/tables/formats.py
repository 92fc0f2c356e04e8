"""Turn delimited text, workbooks, JSON and DataFrames into rows."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..files import MAX_BYTES, PathLike, decode_text, read_bytes
from . import multitree
from .schema import Row

MAX_ROWS = 1_000_000
MAX_COLUMNS = 20_000
MAX_LINE_LENGTH = 1_000_000
SEPARATORS = ",;\t| "
UNSUPPORTED_SUFFIXES = re.compile(r"\.(xls|ods|numbers|sav|dta|rds|rda|rdata|psydat|zip|gz|xz)")
FIRST_FRAME_ROW = 2  # as if the DataFrame were saved, with its header in row 1


@dataclass(frozen=True)
class Sheet:
    """One way to read a source as rows: a worksheet, or text split at one separator.

    Attributes
    ----------
    read_rows
        Iterates from the start over the rows that are not blank.
    title
        The name of a worksheet.
    separator
        The separator of delimited text.
    frame
        The DataFrame, if the source is one. `read_rows` then serves only to find the header.
    names_columns
        Whether the format names every column, so that none may be matched by position.
    """

    read_rows: Callable[[], Iterator[Row]]
    title: str | None = None
    separator: str = ""
    frame: pd.DataFrame | None = None
    names_columns: bool = False


def format_cell(cell: object) -> str:
    """Format a cell as stripped text, which is empty for a null."""
    if isinstance(cell, str):
        return cell.strip()
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return f"{cell:.0f}"
    return str(cell)


def open_sheets(source: PathLike | pd.DataFrame, name: str) -> list[Sheet]:
    """List the ways to read `source`, the most likely first."""
    if isinstance(source, pd.DataFrame):
        return [_open_frame(source, name)]
    suffix = Path(source).suffix.lower()
    if UNSUPPORTED_SUFFIXES.fullmatch(suffix):
        raise InputError(f"{name}: {suffix} files are not read. Save the table as CSV or .xlsx.")
    data = read_bytes(source)
    if data.startswith(b"PK\x03\x04"):
        return _open_workbook(data, name)
    text = decode_text(data, name)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return [_open_json(text, name)]
    lines = text.split("\n", MAX_ROWS + 1)
    if len(lines) > MAX_ROWS + 1:
        raise InputError(f"{name}: over the limit of {MAX_ROWS:,} rows.")
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise InputError(f"{name}: a row is over the limit of {MAX_LINE_LENGTH:,} characters.")
    if multitree.is_data_file(text):
        rows = multitree.parse_data_sets(lines, name)
        return [Sheet(lambda: iter(rows), names_columns=True)]
    return [
        Sheet(partial(_read_delimited_rows, lines, separator, name), separator=separator)
        for separator in SEPARATORS
    ]


def split_single_column(sheet: Sheet, name: str) -> list[Sheet]:
    """List the ways to read a CSV file that a spreadsheet put into one column and saved."""

    def read_rows(separator: str) -> Iterator[Row]:
        # The spreadsheet also split a line wherever it held the spreadsheet's own separator.
        joiner = sheet.separator or ";"
        lines: list[str] = []
        for number, row in sheet.read_rows():
            lines.extend([""] * (number - 1 - len(lines)))
            lines.append(joiner.join(row).strip(joiner))
        return _read_delimited_rows(lines, separator, name)

    return [
        Sheet(partial(read_rows, separator), sheet.title, separator)
        for separator in ",;\t"
        if separator != sheet.separator
    ]


def _number_rows(rows: Iterable[list[str]], name: str) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        if "".join(row).strip():
            if number > MAX_ROWS or len(row) > MAX_COLUMNS:
                limits = f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns"
                raise InputError(f"{name}, row {number}: over the limit of {limits}.")
            yield number, row


def _read_delimited_rows(lines: list[str], separator: str, name: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_BYTES)
    # Only a quoted field that is never closed continues into the extra line.
    terminated_lines = (line.strip(" ") + "\n" for line in [*lines, ""])
    reader = csv.reader(terminated_lines, delimiter=separator, skipinitialspace=True)
    for number, row in _number_rows(reader, name):
        if reader.line_num > len(lines):
            raise InputError(f"{name}, row {number}: a quotation mark is never closed. Remove it.")
        yield number, row


def _open_workbook(data: bytes, name: str) -> list[Sheet]:
    from openpyxl import load_workbook
    from openpyxl.worksheet.worksheet import Worksheet

    damaged = f"{name}: damaged, or not an .xlsx workbook. Save it again, or as CSV."

    def read_cells(worksheet: Worksheet) -> Iterator[list[str]]:
        worksheet.reset_dimensions()  # some programs record them wrongly
        try:
            for row in worksheet.values:
                yield ["" if cell is None else str(cell) for cell in row]
        except Exception:  # openpyxl has no exception class of its own
            raise InputError(damaged) from None

    def read_rows(worksheet: Worksheet) -> Iterator[Row]:
        return _number_rows(read_cells(worksheet), name)

    try:
        unpacked_size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
    except Exception:
        raise InputError(damaged) from None
    if unpacked_size > MAX_BYTES:
        raise InputError(f"{name}: unpacks to over the limit of {MAX_BYTES:,} bytes. Use CSV.")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Exception:
        raise InputError(damaged) from None
    return [Sheet(partial(read_rows, sheet), sheet.title) for sheet in workbook.worksheets]


def _parse_json_records(text: str, name: str) -> list[dict[str, object]]:
    """Parse one or more concatenated JSON values, as jsPsych and JATOS export them."""
    decoder = json.JSONDecoder()
    next_value = re.compile(r"\S")
    records = []
    end = 0
    while match := next_value.search(text, end):
        try:
            value, end = decoder.raw_decode(text, match.start())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name}: invalid JSON ({error}). Export it again.") from None
        if isinstance(value, dict) and isinstance(value.get("trials"), list):
            value = value["trials"]
        records.extend(value if isinstance(value, list) else [value])
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{name}: expected a JSON array with an object for each row.")
    return records


def _open_json(text: str, name: str) -> Sheet:
    records = _parse_json_records(text, name)
    header = list(dict.fromkeys(key for record in records for key in record))
    if len(records) * len(header) > MAX_BYTES:
        raise InputError(f"{name}: over the limit of {MAX_BYTES:,} cells.")

    def read_cells() -> Iterator[list[str]]:
        yield header
        for record in records:
            yield [format_cell(record.get(key)) for key in header]

    return Sheet(lambda: _number_rows(read_cells(), name), names_columns=True)


def _open_frame(source: pd.DataFrame, name: str) -> Sheet:
    if len(source) >= MAX_ROWS:
        raise InputError(f"{name}: over the limit of {MAX_ROWS:,} rows.")
    has_default_index = source.index.names == [None] and source.index.dtype.kind == "i"
    index_names = [level or "" for level in source.index.names]
    frame = source.reset_index(drop=has_default_index, names=index_names, allow_duplicates=True)
    header = [str(heading) for heading in frame.columns]
    frame.columns = pd.RangeIndex(len(header))
    frame.index += FIRST_FRAME_ROW
    for index in frame.columns[frame.dtypes == object]:  # noqa: E721
        # A list or a dict, as pd.read_json leaves in a cell, cannot be hashed.
        frame[index] = frame[index].map(lambda c: c if pd.api.types.is_scalar(c) else str(c))

    def read_cells() -> Iterator[list[str]]:
        yield header
        for row in frame.itertuples(index=False, name=None):
            yield [format_cell(cell) for cell in row]

    return Sheet(lambda: _number_rows(read_cells(), name), frame=frame)
