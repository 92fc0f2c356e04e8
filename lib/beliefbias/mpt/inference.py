"""Estimates, intervals and the test of fit for one table of counts."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypedDict

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from beliefbias import clustering
from beliefbias.mpt.aggregation import INTERIOR_MARGIN, compute_influence, remove_aggregation_bias
from beliefbias.mpt.deviance import Deviance
from beliefbias.mpt.identify import compute_generic_jacobian, find_flat_directions
from beliefbias.mpt.profile import find_profile_limits
from beliefbias.mpt.search import search_minima
from beliefbias.mpt.tree import Tree

BOUNDARY_TOLERANCE = 1e-6


class Remark(StrEnum):
    """Why a parameter's estimate is missing or unusual. The first that applies is reported."""

    NOT_IDENTIFIED = "not identified"
    UNDETERMINED = "undetermined"
    ON_BOUNDARY = "on the boundary"
    TIED = "tied by the order"
    BIASED = "biased by pooling"


class FitStatistics(TypedDict):
    """G² with its degrees of freedom and p-value, and the information criteria."""

    g2: float
    df: int
    p: float
    aic: float
    bic: float


@dataclass(frozen=True)
class Estimates:
    """The fit to the sum of a table's rows.

    `test_df` is the degrees of freedom of the p-value: `df`, plus one for each boundary or order
    restriction that holds the estimates.
    """

    parameters: pd.DataFrame
    statistics: FitStatistics
    expected: np.ndarray
    test_df: int
    start_count: int
    is_bias_corrected: bool


def round_to_boundary(theta: np.ndarray) -> np.ndarray:
    """Set the values that are within the tolerance of 0 or 1 to exactly that."""
    return np.where(np.minimum(theta, 1 - theta) < BOUNDARY_TOLERANCE, theta.round(), theta)


def find_undetermined(tree: Tree, counts: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Return a mask of the parameters that could move from a best fit and leave it as good."""
    has_trials = counts @ tree.same_tree > 0
    _, is_flat = find_flat_directions(tree.compute_jacobian(theta)[has_trials], 1e-7)
    return is_flat


def _select_ties(deviance: Deviance, theta: np.ndarray) -> np.ndarray:
    """Select the rows of the order matrix that hold with equality."""
    return deviance.order_matrix[deviance.order_matrix @ theta < BOUNDARY_TOLERANCE]


def _compute_fit_test(
    deviance: Deviance, counts: np.ndarray, theta: np.ndarray, g_squared: float, df: int
) -> tuple[float, int]:
    """Compute the p-value of the fit, and its degrees of freedom.

    A parameter that a boundary or an order holds could not improve the fit, so it does not use up
    a degree of freedom. Without that the test rejects too often near a constraint.
    """
    tree = deviance.tree
    pooled = counts.sum(axis=0)
    has_trials = pooled @ tree.same_tree > 0
    probabilities = tree.compute_probabilities(theta)
    ties = _select_ties(deviance, theta)
    if df == 0 and not len(ties):
        return np.nan, 0
    is_on_boundary = (theta == 0) | (theta == 1)
    constraints = np.vstack([ties, np.diag(is_on_boundary)])
    jacobian = tree.compute_jacobian(theta) @ null_space(constraints)
    if constraints.any():
        # A category that the fit makes impossible adds nothing to G².
        is_possible = has_trials & (probabilities > 1e-9)
        free_count, _ = find_flat_directions(jacobian[is_possible], 1e-7)
        df = max(df, _count_free_categories(tree, is_possible) - free_count)
    p = clustering.compute_fit_p(g_squared, df, counts, tree.same_tree, probabilities, jacobian)
    return float(p), df


def _count_free_categories(tree: Tree, is_included: np.ndarray) -> int:
    """Count the included categories, less one for each tree that has any."""
    trees = {
        name for (name, _), included in zip(tree.categories, is_included, strict=True) if included
    }
    return int(is_included.sum()) - len(trees)


def _compute_thresholds(
    tree: Tree, counts: np.ndarray, theta: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compute each parameter's rise in G² at its limits, and its Wald interval's half-width."""
    pooled = counts.sum(axis=0)
    influence = compute_influence(tree, pooled, theta)
    probabilities = tree.compute_probabilities(np.clip(theta, INTERIOR_MARGIN, 1 - INTERIOR_MARGIN))
    scale = clustering.estimate_scale(counts, tree.same_tree, probabilities, influence)
    half_widths = scale.quantile * scale.standard_error
    multinomial_variance = ((pooled @ tree.same_tree) * probabilities) @ influence**2
    thresholds = clustering.divide_or_zero(half_widths**2, multinomial_variance)
    return np.maximum(thresholds, clustering.NORMAL_QUANTILE**2), half_widths


def estimate_parameters(deviance: Deviance, counts: np.ndarray) -> Estimates:
    """Fit a tree to the sum of the rows of `counts`, allowing for differences between the rows.

    Parameters
    ----------
    deviance
        The tree's objective.
    counts
        Counts, (people, categories). With one row the intervals and the test are multinomial.

    Returns
    -------
    Estimates
        The pooled estimates and G², with intervals and a p-value for the population of people.
    """
    tree = deviance.tree
    pooled = counts.sum(axis=0)
    trials = pooled @ tree.same_tree
    search = search_minima(deviance, pooled)
    theta = round_to_boundary(search.theta[0])
    g_squared = max(float(deviance.compute_value(pooled, theta[None])[0]), 0.0)
    rank, is_unidentified = find_flat_directions(compute_generic_jacobian(tree)[trials > 0])
    is_flat = is_unidentified | find_undetermined(tree, pooled, theta)
    df = _count_free_categories(tree, trials > 0) - rank

    # The intervals and the test come from adjusted counts if people differ.
    is_bias_corrected = clustering.compute_homogeneity_test(counts, tree.same_tree)["p"] < 0.05
    p, test_df = _compute_fit_test(deviance, counts, theta, g_squared, df)
    adjusted = counts
    adjusted_search = search
    adjusted_theta = theta
    if is_bias_corrected:
        adjusted = remove_aggregation_bias(deviance, counts, theta)
        adjusted_search = search_minima(deviance, adjusted.sum(axis=0))
        adjusted_theta = round_to_boundary(adjusted_search.theta[0])
        adjusted_g_squared = max(adjusted_search.g_squared[0], 0.0)
        adjusted_p, _ = _compute_fit_test(
            deviance, adjusted, adjusted_theta, adjusted_g_squared, df
        )
        # Aggregation bias can explain a misfit away, but a tree that fits the totals stands.
        if adjusted_p > p:
            p = adjusted_p
    thresholds, half_widths = _compute_thresholds(tree, adjusted, adjusted_theta)
    thresholds[is_flat] = np.nan
    lower, upper = find_profile_limits(
        deviance, adjusted.sum(axis=0), adjusted_search, thresholds, half_widths
    ).T

    conditions = {
        Remark.NOT_IDENTIFIED: is_unidentified,
        Remark.UNDETERMINED: is_flat,
        Remark.ON_BOUNDARY: (theta == 0) | (theta == 1),
        Remark.TIED: _select_ties(deviance, theta).any(axis=0),
        Remark.BIASED: (theta < lower) | (theta > upper),
    }
    columns = {
        "estimate": np.where(is_flat, np.nan, theta),
        "lower": np.minimum(lower, theta),
        "upper": np.maximum(upper, theta),
        "remark": np.select(list(conditions.values()), [str(key) for key in conditions], ""),
    }
    statistics = FitStatistics(
        g2=g_squared,
        df=df,
        p=p,
        aic=g_squared + 2 * rank,
        bic=g_squared + rank * float(np.log(max(pooled.sum(), 1))),
    )
    return Estimates(
        parameters=pd.DataFrame(columns, pd.Index(tree.parameters, name="parameter")),
        statistics=statistics,
        expected=trials * tree.compute_probabilities(theta),
        test_df=test_df,
        start_count=search.start_count,
        is_bias_corrected=is_bias_corrected,
    )
