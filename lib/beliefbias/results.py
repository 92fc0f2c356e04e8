"""The protocols that every result satisfies, and the conversion of a result to JSON values."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, Self, runtime_checkable

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

# A list of records lets `judge` print a table without importing pandas.
type ResultTable = pd.DataFrame | Sequence[Mapping[str, object]]


class IdentifyingNote(str):
    """A note that names a participant or their file. A report shows `anonymous_text` instead."""

    anonymous_text: str

    def __new__(cls, text: str, anonymous_text: str = "") -> Self:
        note = super().__new__(cls, text)
        note.anonymous_text = anonymous_text
        return note


def convert_to_json(value: object) -> Any:
    """Convert nested containers and NumPy values to strict JSON values.

    Parameters
    ----------
    value
        A mapping, sequence, array or scalar.

    Returns
    -------
    object
        Plain Python values, with string keys and None for each non-finite number.
    """
    match value:
        case np.ndarray() | np.generic():
            return convert_to_json(value.tolist())
        case str():
            return str(value)  # drops any subclass
        case Mapping():
            return {str(key): convert_to_json(item) for key, item in value.items()}
        case list() | tuple():
            return [convert_to_json(item) for item in value]
        case float() if not math.isfinite(value):
            return None
    return value


@runtime_checkable
class Result(Protocol):
    """What a command prints. Each result is a frozen dataclass that subclasses this protocol."""

    def tables(self) -> Mapping[str, ResultTable]:
        """Return the tables, keyed by title."""

    def diagnostic_tables(self) -> Mapping[str, ResultTable]:
        """Return those of `tables` that are shown last: checks, convergence and correlations."""
        return {}

    def notes(self) -> list[str]:
        """Return what was left out, matched or assumed, as sentences."""

    def collect_fields(self) -> Mapping[str, object]:
        """Return the fields of `to_dict`, other than the notes."""

    def to_dict(self) -> dict[str, Any]:
        """Return exactly what ``--json`` prints."""
        return convert_to_json({"notes": self.notes(), **self.collect_fields()})


@runtime_checkable
class FitResult(Result, Protocol):
    """A result that `report.write` can render."""

    def methods(self) -> str:
        """Return a methods paragraph."""
