"""Detect rows that are copies, as when a file is concatenated with itself.

Equal rows are no proof, since a participant may give the same answer twice. Equal response times
are, so such copies are dropped. Without times, a pattern that chance would not give is rejected.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from .validation import RawTable

# With no more distinct rows than the design has cells, consistent answers look like a copy.
MIN_DISTINCT_ROWS = 5
# If row order is ignored, each of this many distinct rows must occur a multiple of k times.
MIN_DISTINCT_UNORDERED_ROWS = 24


def find_period(values: NDArray[np.integer]) -> int:
    """Return the length of the shortest block of which `values` is a whole number of copies."""
    length = len(values)
    starts = np.flatnonzero(values == values[0])[1:]
    for period in starts[length % starts == 0]:
        if np.array_equal(values[period:], values[:-period]):
            return int(period)
    return length


def _build_copy_error(
    table: RawTable, row_number: int, evidence: str, key_column: str = "number"
) -> InputError:
    return InputError(
        f"{table.name}, row {row_number}: {evidence}, as if a file had been joined to a copy of "
        "itself. Remove the copy or, if these are separate observations, add a column named "
        f"{key_column} with a different value in each row."
    )


def reject_repeated_table(
    table: RawTable, min_distinct_count: int, key_column: str = "number"
) -> None:
    """Reject a table that repeats one block with at least `min_distinct_count` distinct rows.

    The error advises adding `key_column` to rows that are not copies.
    """
    hashes = table.row_hashes[table.cells.index]
    period = find_period(hashes.to_numpy())
    if period < len(hashes) and hashes.nunique() >= min_distinct_count:
        evidence = f"the rows from here on repeat the first {period} exactly"
        raise _build_copy_error(table, hashes.index[period], evidence, key_column)


def remove_copied_trials(
    table: RawTable, participants: pd.Series, conditions: pd.DataFrame, times: pd.Series | None
) -> None:
    """Drop the copies that response times prove, and reject those that the pattern suggests."""
    hashes = table.row_hashes[table.cells.index]
    if hashes.is_unique:
        return
    multiplicities = hashes.groupby([participants, hashes], sort=False).size()
    by_participant = multiplicities.groupby(level=0, sort=False)
    is_suspect = by_participant.min() > 1
    if not is_suspect.any():
        return
    if times is not None:
        has_times = times.groupby(participants, sort=False).nunique() > 1
        is_copied = participants.map(is_suspect & has_times).astype(bool)
        if is_copied.any():
            reason = "repeating earlier answers and their times"
            table.drop_rows(is_copied & hashes.duplicated(), reason)
            return

    reject_repeated_table(table, MIN_DISTINCT_ROWS)
    # A deterministic pattern, such as every answer correct, has one row per person and condition.
    condition_count = len(conditions.assign(participant=participants).drop_duplicates())
    has_varied_answers = len(multiplicities) > condition_count
    copy_count = np.gcd.reduce(multiplicities.to_numpy())
    if copy_count > 1 and has_varied_answers and len(multiplicities) >= MIN_DISTINCT_UNORDERED_ROWS:
        evidence = f"every row occurs a multiple of {copy_count} times"
        raise _build_copy_error(table, hashes.duplicated().idxmax(), evidence)

    row_counts = by_participant.sum()
    is_long = row_counts >= 1.5 * row_counts[~is_suspect].median()
    is_suspect &= (is_long | is_suspect.all()) & (by_participant.size() >= MIN_DISTINCT_ROWS)
    for participant, rows in hashes[participants.map(is_suspect)].groupby(participants):
        period = find_period(rows.to_numpy())
        if period < len(rows):
            evidence = f"participant {participant!r} repeats their first {period} rows exactly"
            raise _build_copy_error(table, rows.index[period], evidence)
