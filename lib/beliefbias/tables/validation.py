"""Interpret loaded cells as identifiers or numbers, with errors that name the row and column."""

import unicodedata
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..errors import InputError
from .formats import format_cell
from .numbers import parse_cells
from .table import NoTableError
from .text import format_values, is_missing, normalize_domain

MAX_COUNT = 1e9
MAX_NUMBER = 1e300
BLANK_COUNT = "could be zero or a lost count. Write 0 if it is zero."


@dataclass
class RawTable:
    """A schema's columns as loaded, from which a reader drops rows and parses values.

    Attributes
    ----------
    name
        The source, as error messages name it.
    cells
        The cells, indexed by the row numbers that a spreadsheet shows.
    headings
        Each column's heading in the source.
    row_hashes
        A hash of each whole row, with the columns that were not loaded but without row numbers.
    separator
        The separator, if the source is delimited text.
    is_named
        Whether the header names all required columns.
    notes
        Sentences on what was left out or matched so far.
    """

    name: str
    cells: pd.DataFrame
    headings: dict[str, str] = field(default_factory=dict)
    row_hashes: pd.Series = field(default_factory=pd.Series)
    separator: str = ""
    is_named: bool = True
    notes: list[str] = field(default_factory=list)

    def reject_cells(self, is_invalid: pd.Series | pd.DataFrame, cause: str) -> None:
        """Raise `InputError` for the first true cell. A Series must be named after its column."""
        mask = pd.DataFrame(is_invalid)
        if mask.to_numpy().any():
            row = mask.any(axis=1).idxmax()
            column = mask.loc[row].idxmax()
            text = format_cell(self.cells.at[row, column])
            value = format_values([text]) if text else "an empty cell"
            raise InputError(f"{self.name}, row {row}, column {column}: {value} {cause}")

    def drop_rows(self, mask: pd.Series, reason: str) -> None:
        """Drop the rows where `mask` is true, with the note "Left out 2 rows `reason`"."""
        numbers = mask.index[mask.to_numpy(bool)]
        if numbers.empty:
            return
        noun = "row" if len(numbers) == 1 else "rows"
        listing = ", ".join(map(str, numbers[:8]))
        if len(numbers) > 8:
            listing += ", ..."
        self.notes.append(
            f"Left out {len(numbers)} {noun} {reason} ({self.name}, {noun} {listing})."
        )
        self.cells = self.cells.drop(numbers)
        if self.cells.empty:
            raise NoTableError(" ".join([f"{self.name}: no usable rows of data.", *self.notes]))

    def map_text(self, column: Hashable, convert: Callable[[str], object]) -> pd.Series:
        """Apply `convert` to the text of a column, once for each distinct cell."""
        codes, distinct_cells = pd.factorize(self.cells[column], use_na_sentinel=False)
        texts = map(format_cell, distinct_cells.tolist())
        values = np.array([convert(text) for text in texts], dtype=object)
        return pd.Series(values[codes], self.cells.index, dtype=object, name=column)

    def get_text(self, column: Hashable) -> pd.Series:
        return self.map_text(column, str)

    def find_missing(self, columns: Sequence[Hashable]) -> pd.DataFrame:
        """Mark the cells that are null or hold a code for a missing value."""
        masks = {}
        for column in columns:
            if pd.api.types.is_numeric_dtype(self.cells[column]):
                masks[column] = self.cells[column].isna()
            else:
                masks[column] = self.map_text(column, is_missing)
        return pd.DataFrame(masks, self.cells.index, dtype=bool)

    def parse_identifiers(self, column: str) -> pd.Series:
        """Parse identifiers as text: 007 is not 7, and NA is a name. Only case is ignored."""
        first_spellings: dict[str, str] = {}
        other_spellings = []

        def unify_case(text: str) -> str:
            text = unicodedata.normalize("NFC", text)
            first_spelling = first_spellings.setdefault(text.casefold(), text)
            if text != first_spelling:
                other_spellings.append(text)
            return first_spelling

        identifiers = self.map_text(column, unify_case)
        cause = f"does not say which {column} this is. Fill in every row."
        self.reject_cells(identifiers == "", cause)
        if other_spellings:
            spellings = format_values(other_spellings)
            self.notes.append(f"Joined to the same {column} in another case: {spellings}.")
        return identifiers.astype(str)

    def parse_domains(self) -> pd.Series:
        """Parse the domain column to one spelling, since domains are matched between files."""
        return self.parse_identifiers("domain").map(normalize_domain)

    def parse_numbers(self, columns: Sequence[str], is_count: bool = False) -> pd.DataFrame:
        """Parse finite numbers of either sign, with NaN for a missing value."""
        cells = self.cells[list(columns)]
        text_cells = cells.select_dtypes(exclude=["number", "bool"])
        numbers = cells.drop(columns=text_cells.columns).astype(float)
        if not text_cells.empty:
            numbers = numbers.join(self._parse_text(text_cells, is_count))[list(columns)]
        limit = MAX_COUNT if is_count else MAX_NUMBER
        self.reject_cells(numbers.abs() > limit, f"is over the limit of {limit:g} for one cell.")
        return numbers

    def _parse_text(self, cells: pd.DataFrame, is_count: bool) -> pd.DataFrame:
        codes, distinct_cells = pd.factorize(cells.to_numpy(object).ravel(), use_na_sentinel=False)
        default_mark = "" if self.separator == ";" else "."
        parsed = parse_cells(distinct_cells, is_count, default_mark)

        def expand_values(values: np.ndarray) -> pd.DataFrame:
            return pd.DataFrame(values[codes].reshape(cells.shape), cells.index, cells.columns)

        remedy = "as a whole number" if is_count else "or with a fourth decimal place"
        self.reject_cells(
            expand_values(parsed.is_ambiguous),
            f"could be in thousands or a decimal. Save it without thousands separators, {remedy}.",
        )
        cause = "is not a number. Write it in plain digits."
        self.reject_cells(expand_values(parsed.is_invalid), cause)
        return expand_values(parsed.values)

    def check_non_negative(self, numbers: pd.DataFrame) -> None:
        cause = "is negative. If it stands for a missing value, empty the cell."
        self.reject_cells(numbers < 0, cause)

    def check_counts(self, numbers: pd.DataFrame) -> None:
        self.check_non_negative(numbers)
        self.reject_cells(np.floor(numbers) < numbers, "is not a whole number. Give counts.")
