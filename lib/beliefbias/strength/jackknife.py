"""Intervals that treat the syllogisms as the sample."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from beliefbias.strength.data import compute_correlation

MIN_SYLLOGISMS = 3


def compute_interval(
    statistic: Callable[[pd.DataFrame], float], table: pd.DataFrame
) -> tuple[float, float]:
    """Compute a 95% t interval for `statistic(table)`, by leaving out each syllogism in turn.

    `table` has the index level ``syllogism``. Below `MIN_SYLLOGISMS`, both limits are NaN.
    """
    syllogisms = table.index.get_level_values("syllogism")
    count = syllogisms.nunique()
    if count < MIN_SYLLOGISMS:
        return np.nan, np.nan
    replicates = [statistic(table[syllogisms != code]) for code in syllogisms.unique()]
    standard_error = np.sqrt((count - 1) * np.var(replicates))
    margin = stdtrit(count - 1, 0.975) * standard_error
    estimate = statistic(table)
    return estimate - margin, estimate + margin


def compute_correlation_interval(
    observed: pd.DataFrame, predicted: pd.DataFrame
) -> tuple[float, float]:
    """Compute that interval for r, on Fisher's z scale, with the predictions held fixed."""

    def compute_fisher_z(rows: pd.DataFrame) -> float:
        r = compute_correlation(rows, predicted)
        return np.nan if r is None or abs(r) == 1 else np.arctanh(r)

    lower, upper = np.tanh(compute_interval(compute_fisher_z, observed))
    return lower, upper
