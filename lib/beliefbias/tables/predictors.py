"""The columns that a model asks for: grouping factors, and numeric or categorical predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..options import format_advice
from .keywords import Renames, list_renames
from .labels import SKIP, apply_labels
from .numbers import parse_cells
from .text import format_values, is_missing, normalize_name
from .validation import RawTable


@dataclass(frozen=True)
class Request:
    """The columns that a reader's caller asks for.

    Attributes
    ----------
    columns
        Maps each requested name to the schema column that holds its values.
    predictors
        The names that are predictors. The others are identifiers.
    own_columns
        The schema columns that the reader parses itself, such as participant.
    """

    columns: Mapping[str, str]
    predictors: Sequence[str]
    own_columns: Sequence[str]

    @property
    def schema_names(self) -> list[str]:
        return list(dict.fromkeys(self.columns.values()))

    def parse_columns(self, table: RawTable, parsed: pd.DataFrame) -> pd.DataFrame:
        """Return the requested columns, taking those that the reader has `parsed` from there."""
        values = {}
        for name, column in self.columns.items():
            if column in parsed:
                values[name] = parsed[column]
            elif name in self.predictors:
                values[name] = parse_predictor(table, column)
            else:
                values[name] = table.parse_identifiers(column)
        return pd.DataFrame(values, table.cells.index)

    def apply_labels(self, table: RawTable, labels: Renames) -> list[tuple[str, str]]:
        """Apply each ``predictor:label`` rename, and return the other renames.

        An unscoped label never applies to a predictor: ``0=skip`` would drop its zeros.
        """
        columns = {
            name.casefold(): self.columns[name]
            for name in self.predictors
            if self.columns[name] not in self.own_columns
        }
        scoped, remaining = [], []
        for label, meaning in list_renames(labels):
            scope, _, cell = label.partition(":")
            column = columns.get(scope.strip().casefold())
            if column and cell:
                scoped.append((f"{column}:{cell}", meaning))
            else:
                remaining.append((label, meaning))
        apply_labels(table, scoped, dict.fromkeys(columns.values()))
        return remaining


def build_request(
    keep: Sequence[str], predictors: Sequence[str], own_columns: Sequence[str], renames: Renames
) -> Request:
    """Resolve each name, which may be one of a reader's `own_columns` or a renamed heading."""
    own_names = {normalize_name(column): column for column in own_columns}
    targets = {}
    for heading, target in list_renames(renames):
        targets[normalize_name(heading)] = own_names.get(normalize_name(target), target)
    columns = {}
    for name in [*keep, *predictors]:
        if name in own_columns or name in targets.values():
            columns[name] = name
        else:
            columns[name] = (own_names | targets).get(normalize_name(name), name)
    return Request(columns, tuple(predictors), tuple(own_columns))


def reject_outcomes(request: Request, outcome_columns: Sequence[str]) -> None:
    for name, column in request.columns.items():
        if column in outcome_columns:
            raise InputError(
                f"Column {name!r} holds the responses, so it cannot be a predictor or a "
                "grouping factor."
            )


def parse_predictor(table: RawTable, column: str) -> pd.Series:
    """Parse a column as floats if all cells are numbers, or as labels if none is."""
    texts = table.get_text(column)
    # "none" is a common level, as in none/low/high. Python writes a null as "None".
    is_absent = texts.map(is_missing).astype(bool) & (texts != "none")
    if is_absent.any():
        cause = "is a missing value of a predictor. Fill it in, or remove the row."
        if text := texts[is_absent].iloc[0]:
            template = "To leave such rows out, use {option}."
            cause += format_advice(template, "labels", {f"{column}:{text}": SKIP})
        table.reject_cells(is_absent, cause)
    if isinstance(table.cells[column].dtype, pd.CategoricalDtype):
        return table.parse_identifiers(column)

    is_numeric = _find_numbers(texts)
    if is_numeric.all():
        return table.parse_numbers([column])[column]
    if 2 * is_numeric.sum() >= len(texts):
        cause = (
            "is not a number, but the predictor's other cells are. Correct it or, if the "
            "predictor is categorical, give every level a non-numeric label."
        )
        table.reject_cells(~is_numeric, cause)
    cause = (
        f"is a number, but the predictor also has the labels "
        f"{format_values(texts[~is_numeric].unique(), 5)}. Use only numbers or only labels."
    )
    table.reject_cells(is_numeric, cause)
    return table.parse_identifiers(column)


def _find_numbers(texts: pd.Series) -> pd.Series:
    codes, distinct_texts = pd.factorize(texts)
    cells = np.array([text.removesuffix("%") for text in distinct_texts], dtype=object)
    values = parse_cells(cells, is_count=False, default_mark=".").values
    return pd.Series(np.isfinite(values)[codes], texts.index, name=texts.name)
