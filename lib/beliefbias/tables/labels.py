"""Translate the user's labels, and parse a column that has a fixed set of them."""

from collections import Counter
from collections.abc import Collection, Mapping

import pandas as pd

from ..errors import InputError
from ..options import format_advice
from .keywords import Renames, list_renames
from .schema import Normalizer
from .text import format_values, normalize_label, normalize_name
from .validation import RawTable

SKIP = "skip"


def apply_labels(
    table: RawTable, labels: Renames, vocabularies: Mapping[str, Collection[str] | None]
) -> None:
    """Replace the user's labels, and drop the rows of those that map to "skip".

    Parameters
    ----------
    table
        The table to change.
    labels
        Maps ``label`` or ``column:label`` to its meaning.
    vocabularies
        The meanings that each column accepts, or None for a column of free text.
    """
    translations: dict[str, dict[str, str]] = {column: {} for column in vocabularies}
    for label, meaning in list_renames(labels):
        scope, _, unscoped_label = label.partition(":")
        scoped = {c: v for c, v in vocabularies.items() if c.casefold() == scope.strip().casefold()}
        if scoped and unscoped_label:
            label = unscoped_label.strip()
        else:
            scoped = dict(vocabularies)
        for column in _find_accepting_columns(label, meaning, scoped):
            translations[column][label] = meaning

    is_skipped = pd.Series(False, table.cells.index)
    for column, translation in translations.items():
        if translation:
            meanings = _translate_column(table, column, translation, vocabularies[column] or ())
            table.cells[column] = meanings.where(meanings.notna(), table.cells[column])
            is_skipped |= meanings.isin([m for m in translation.values() if m.casefold() == SKIP])
    table.drop_rows(is_skipped, "labelled to be skipped")


def _find_accepting_columns(
    label: str, meaning: str, vocabularies: Mapping[str, Collection[str] | None]
) -> list[str]:
    if meaning.casefold() == SKIP:
        return list(vocabularies)
    columns = [c for c, words in vocabularies.items() if normalize_label(meaning) in (words or ())]
    columns = columns or [column for column, words in vocabularies.items() if words is None]
    if not columns:
        known = dict.fromkeys(word for words in vocabularies.values() for word in words or ())
        raise InputError(
            f"Label {label!r} cannot mean {meaning!r}: the meaning must be one of "
            f"{format_values([SKIP, *known], 20)}."
        )
    return columns


def _translate_column(
    table: RawTable, column: str, translation: Mapping[str, str], vocabulary: Collection[str]
) -> pd.Series:
    """Return the meaning of each cell's closest label, or None where there is none."""

    def translate_cell(text: str) -> str | None:
        normalizers: list[Normalizer] = [str, str.casefold]
        if not (text.isalpha() and text.casefold() in vocabulary):  # so that "yes." leaves "yes"
            normalizers.append(normalize_label)
        for normalize in normalizers:
            meanings = {
                m for label, m in translation.items() if normalize(label) == normalize(text)
            }
            if meanings:
                return meanings.pop() if len(meanings) == 1 else None
        return None

    return table.map_text(column, translate_cell)


def parse_labels(table: RawTable, column: str, meanings: Mapping[str, str]) -> pd.Series:
    """Map each cell to its meaning, or raise `InputError` with the labels that the column has."""
    spellings = table.get_text(column).unique()
    variant_counts = Counter(map(normalize_name, set(map(normalize_label, spellings))))

    def find_meaning(text: str) -> str | None:
        # "Yes!" is yes, unless the column also has "Yes". "Yes?" may be another answer.
        if variant_counts[normalize_name(text)] == 1 and "?" not in text:
            return meanings.get(normalize_name(text))
        return meanings.get(normalize_label(text))

    values = table.map_text(column, find_meaning)
    if values.isna().any():
        expected = list(dict.fromkeys(meanings.values()))
        cause = f"is not one of {', '.join(expected)}. Labels found: {format_values(spellings)}."
        cause += format_label_advice(expected[0])
        table.reject_cells(values.isna(), cause)
    return values.astype(str)


def format_label_advice(meaning: str) -> str:
    advice = format_advice("Say what each means, as in {option}.", "labels", {"YOURS": meaning})
    return advice + format_advice("To leave rows out, use {option}.", "labels", {"YOURS": SKIP})
