"""Parse numbers that have either decimal mark, and find those that could have both."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .text import is_missing

_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUP_SYMBOLS = {"en": ",", "de": "."}


@dataclass(frozen=True)
class ParsedNumbers:
    """For each cell: its value or NaN, and why a cell that is not missing has no sure value."""

    values: NDArray[np.float64]
    is_invalid: NDArray[np.bool_]
    is_ambiguous: NDArray[np.bool_]


def parse_cells(cells: NDArray[np.object_], is_count: bool, default_mark: str) -> ParsedNumbers:
    """Parse the cells that are text, and pass numbers through.

    A cell such as 1,234 is ambiguous, unless other cells have that decimal mark or, if none has
    any, it is `default_mark`. It is always ambiguous as a count.
    """
    is_text = np.array([isinstance(cell, str) for cell in cells], dtype=bool)
    values = np.full(len(cells), np.nan)
    values[~is_text] = pd.to_numeric(pd.Series(cells[~is_text], dtype=object), errors="coerce")
    is_invalid = ~is_text & np.isnan(values) & pd.notna(cells)

    texts = [unicodedata.normalize("NFKC", cell).strip() for cell in cells[is_text]]
    texts = [text.replace("\N{MINUS SIGN}", "-") for text in texts]
    if not is_count and all(text.endswith("%") or is_missing(text) for text in texts):
        texts = [text.removesuffix("%").strip() for text in texts]
    plain_texts = pd.Series([text.replace(",", ".") for text in texts], dtype=object)
    text_values = pd.to_numeric(plain_texts, errors="coerce").to_numpy(float, copy=True)
    text_is_invalid = np.zeros(len(texts), dtype=bool)
    for index in np.flatnonzero(~np.isfinite(text_values)):
        if not is_missing(texts[index]):
            text_values[index] = _parse_grouped_digits(texts[index])
            text_is_invalid[index] = np.isnan(text_values[index])
    values[is_text] = text_values
    is_invalid[is_text] = text_is_invalid

    is_ambiguous = np.zeros(len(cells), dtype=bool)
    is_ambiguous[is_text] = _find_ambiguous(texts, is_count, default_mark)
    return ParsedNumbers(values, is_invalid, is_ambiguous)


def _parse_grouped_digits(text: str) -> float:
    """Parse a number such as 1,234.5, 1.234,5 or 1 234,5, or return NaN."""
    from babel.numbers import parse_decimal

    if not re.fullmatch(r"[\d.,'’ ]{1,30}", text):
        return np.nan
    for locale, group_symbol in _GROUP_SYMBOLS.items():
        localized = text if group_symbol in text else re.sub("[ '’]", group_symbol, text)
        try:
            return float(parse_decimal(localized, locale, strict=True))
        except ValueError, ArithmeticError:
            continue
    return np.nan


def _find_ambiguous(texts: list[str], is_count: bool, default_mark: str) -> list[bool]:
    has_two_readings = [bool(_THOUSANDS_OR_DECIMAL.fullmatch(text)) for text in texts]
    if is_count or not any(has_two_readings):
        return has_two_readings
    decimal_marks = set()
    for text, is_unclear in zip(texts, has_two_readings, strict=True):
        marks = re.findall("[.,]", text) if not is_unclear and text != "." else []
        if marks and marks.count(marks[-1]) == 1:
            decimal_marks.add(marks[-1])
    decimal_marks = decimal_marks or set(default_mark)
    return [
        is_unclear and decimal_marks.isdisjoint(text)
        for text, is_unclear in zip(texts, has_two_readings, strict=True)
    ]
