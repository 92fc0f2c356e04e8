"""The keyword options that fitting functions forward to the readers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

# Maps a name or label in the user's table to the one that a schema expects.
type Renames = Mapping[str, str] | Mapping[int, str] | Sequence[tuple[str, str]] | None


class CountOptions(TypedDict, total=False):
    """The options of `read_counts`."""

    columns: Renames
    sheet: str | None


class TrialOptions(CountOptions, total=False):
    """The options of `read_trials`."""

    labels: Renames
    scale: Sequence[int] | None
    min_seconds: float | None


def check_options(function_name: str, options: Iterable[str], *option_types: type) -> None:
    """Reject an unknown keyword under the name of the function that the user called.

    Parameters
    ----------
    function_name
        The public function that collected `options` with ``**``.
    options
        The keywords that it received.
    *option_types
        The `TypedDict` classes, such as `TrialOptions`, whose keys it accepts.

    Raises
    ------
    TypeError
        If a keyword is in none of `option_types`.
    """
    accepted = {key for kind in option_types for key in kind.__annotations__}
    for keyword in options:
        if keyword not in accepted:
            raise TypeError(f"{function_name}() got an unexpected keyword argument {keyword!r}")


def list_renames(renames: Renames) -> list[tuple[str, str]]:
    """Convert `columns` or `labels` to (source, target) pairs of stripped text."""
    items = renames.items() if isinstance(renames, Mapping) else renames or ()
    return [(str(source).strip(), str(target).strip()) for source, target in items]
