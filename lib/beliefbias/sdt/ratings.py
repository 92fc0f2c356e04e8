"""The rating scale of a trial table."""

import pandas as pd

from beliefbias import tables
from beliefbias.errors import InputError

# Each rating adds a parameter for every person, and a finer scale adds little information.
MAX_RATING_COUNT = 11


def get_rating_count(table: tables.Table) -> int:
    """Return the number of points on the scale, or raise InputError if the table has answers."""
    if table.rating_count is None:
        responses = tables.format_values(table.data["response"].unique())
        raise InputError(
            f"{table.name}: the signal detection model needs ratings from 1 to 6, or on another "
            f"scale, but the responses are {responses}. Fit the ternary tree to such answers."
        )
    return table.rating_count


def bin_ratings(ratings: pd.Series, rating_count: int) -> tuple[pd.Series, int]:
    """Merge adjacent ratings into at most `MAX_RATING_COUNT` bins, symmetric about the midpoint.

    Merging removes criteria, and leaves the model's other parameters as they are.

    Returns
    -------
    bins, bin_count
        Each rating's bin, counted from 1, and the number of bins.
    """
    if rating_count <= MAX_RATING_COUNT:
        return ratings, rating_count
    # With the same parity, a midpoint stays in a bin and a midline stays between two.
    bin_count = MAX_RATING_COUNT - (rating_count - MAX_RATING_COUNT) % 2
    return (2 * ratings - 1) * bin_count // (2 * rating_count) + 1, bin_count
