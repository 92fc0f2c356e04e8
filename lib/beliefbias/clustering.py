"""Cluster-robust corrections for multinomial counts that are pooled over people.

Pooled counts vary more than multinomial ones when people differ. The corrections here estimate
the excess from each person's residuals (Rao and Scott's design effects), so they assume no
distribution for the differences. Arrays of counts have the shape (..., people, categories), and
`same_group` is 1 where two categories belong to the same multinomial.
"""

from typing import NamedTuple, TypedDict

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtri, stdtrit

LEVEL = 0.95
NORMAL_QUANTILE = float(ndtri((1 + LEVEL) / 2))


class HomogeneityTest(TypedDict):
    """Pearson's test that all people have the same category probabilities."""

    chi2: float
    df: int
    p: float


class Scale(NamedTuple):
    """An estimate's standard error, and the quantile that turns it into an interval."""

    standard_error: np.ndarray
    quantile: np.ndarray


def divide_or_zero(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Divide elementwise, with 0 where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


def _compute_expected_counts(counts: np.ndarray, same_group: np.ndarray) -> np.ndarray:
    """Share out each person's trials in the pooled proportions."""
    pooled = counts.sum(axis=-2, keepdims=True)
    return (counts @ same_group) * divide_or_zero(pooled, pooled @ same_group)


def compute_residuals(counts: np.ndarray, same_group: np.ndarray) -> np.ndarray:
    """Compute each person's residuals from the pooled proportions, corrected for leverage.

    A person pulls the pooled proportions towards their own by their share of the trials. Dividing
    by sqrt(1 - share) removes the resulting bias from the sum of squares.
    """
    trials = counts @ same_group
    leverage = divide_or_zero(trials, trials.sum(axis=-2, keepdims=True))
    residuals = counts - _compute_expected_counts(counts, same_group)
    return divide_or_zero(residuals, np.sqrt(np.maximum(1 - leverage, 0)))


def compute_homogeneity_test(counts: np.ndarray, same_group: np.ndarray) -> HomogeneityTest:
    """Test whether people differ, in one table of counts."""
    expected = _compute_expected_counts(counts, same_group)
    chi2 = float(divide_or_zero((counts - expected) ** 2, expected).sum())
    person_counts = np.count_nonzero(counts @ same_group, axis=0)
    is_used = counts.sum(axis=0) > 0
    # Each group has (people - 1) * (used categories - 1) degrees of freedom.
    category_df = is_used - divide_or_zero(is_used, is_used @ same_group)
    df = round((person_counts - 1) @ category_df)
    return {"chi2": chi2, "df": df, "p": float(chdtrc(df, chi2)) if df else np.nan}


def _estimate_cluster_df(variance_shares: np.ndarray, design_effect: np.ndarray) -> np.ndarray:
    """Estimate a sandwich variance's degrees of freedom: N - 1 for N people with equal trials.

    `variance_shares` is each person's (last axis) part of the multinomial variance. Differences
    between people add variance in proportion to its square. The result is Satterthwaite's
    effective number of people, less one.
    """
    shares = divide_or_zero(variance_shares, variance_shares.sum(axis=-1, keepdims=True))
    excess_shares = divide_or_zero(shares**2, (shares**2).sum(axis=-1, keepdims=True))
    weights = shares + np.maximum(design_effect - 1, 0)[..., None] * excess_shares
    effective_count = divide_or_zero(weights.sum(axis=-1) ** 2, (weights**2).sum(axis=-1))
    return np.maximum(effective_count - 1, 1)


def estimate_scale(
    counts: np.ndarray, same_group: np.ndarray, probabilities: np.ndarray, influence: np.ndarray
) -> Scale:
    """Estimate standard errors that allow for differences between people.

    Parameters
    ----------
    counts
        Counts, (people, categories).
    same_group
        1 where two categories belong to the same multinomial.
    probabilities
        The fitted probability of each category.
    influence
        The change in each estimate for one more answer, (categories, estimates).

    Returns
    -------
    Scale
        The sandwich standard error with a t quantile or, where that would give a narrower
        interval, the multinomial standard error with the normal quantile.
    """
    variance_shares = ((counts @ same_group) * probabilities) @ influence**2
    multinomial_error = np.sqrt(variance_shares.sum(axis=0))
    sandwich_error = np.linalg.norm(compute_residuals(counts, same_group) @ influence, axis=0)
    design_effect = divide_or_zero(sandwich_error, multinomial_error) ** 2
    t_quantile = stdtrit(_estimate_cluster_df(variance_shares.T, design_effect), (1 + LEVEL) / 2)
    is_wider = t_quantile * sandwich_error > NORMAL_QUANTILE * multinomial_error
    return Scale(
        np.where(is_wider, sandwich_error, multinomial_error),
        np.where(is_wider, t_quantile, NORMAL_QUANTILE),
    )


def _compute_rao_scott_p(
    g_squared: float | np.ndarray,
    df: int,
    residuals: np.ndarray,
    variance_shares: np.ndarray,
) -> np.ndarray:
    """Compute the p-value of a pooled G² by a second-order Rao-Scott correction.

    Parameters
    ----------
    g_squared, df
        The statistic, and its degrees of freedom for multinomial counts.
    residuals
        Each person's Pearson residuals, projected onto the directions that the statistic tests,
        (..., people, dimensions).
    variance_shares
        Each person's part of the multinomial variance in those directions, (..., people).

    Returns
    -------
    numpy.ndarray
        The p-value from an F distribution, or the chi-square p-value if that is larger.
    """
    covariance = residuals.mT @ residuals
    trace = np.trace(covariance, axis1=-2, axis2=-1)
    cluster_df = _estimate_cluster_df(variance_shares, np.asarray(trace / df))
    sample_df = divide_or_zero(trace**2, (covariance**2).sum(axis=(-2, -1)))
    # Huynh and Feldt's correction: sample eigenvalues are more dispersed than the true ones.
    corrected_df = divide_or_zero((cluster_df + 1) * sample_df - 2, cluster_df - sample_df)
    effective_df = np.clip(np.maximum(corrected_df, sample_df), 1, df)
    f_statistic = g_squared / np.maximum(trace, 1e-300)
    adjusted_p = fdtrc(effective_df, effective_df * cluster_df, f_statistic)
    return np.maximum(adjusted_p, chdtrc(df, g_squared))


def compute_fit_p(
    g_squared: float | np.ndarray,
    df: int,
    counts: np.ndarray,
    same_group: np.ndarray,
    probabilities: np.ndarray,
    jacobian: np.ndarray,
) -> np.ndarray:
    """Compute the p-value of a model's fit to pooled counts, or to a batch of them.

    Parameters
    ----------
    g_squared, df
        The statistic, and its degrees of freedom for multinomial counts.
    counts, same_group, probabilities
        As for `estimate_scale`.
    jacobian
        The derivative of the probabilities in each direction that the fit was free to take.

    Returns
    -------
    numpy.ndarray
        The p-value for each leading index of `counts`. It is NaN if `df` is 0.
    """
    if df <= 0:
        return np.full(np.shape(g_squared), np.nan)
    trials = counts @ same_group
    pooled_trials = trials.sum(axis=-2)
    expected = pooled_trials * probabilities
    weights = divide_or_zero(expected > 1e-6, np.sqrt(expected))
    design = (weights * pooled_trials)[..., None] * jacobian
    residual_projection = np.eye(len(same_group)) - design @ np.linalg.pinv(design, rtol=1e-7)
    residuals = compute_residuals(counts, same_group) @ (weights[..., None] * residual_projection)
    category_df = np.maximum(np.linalg.diagonal(residual_projection) - probabilities, 0)
    variance_shares = np.matvec(trials, divide_or_zero(category_df, pooled_trials))
    return _compute_rao_scott_p(g_squared, df, residuals, variance_shares)
