"""Remove the bias that pooling causes in a nonlinear tree.

If every person follows the tree with their own θ, the pooled probabilities are about

    p(mean θ) + ½ Σ_st cov(θ_s, θ_t) ∂²p / ∂θ_s ∂θ_t.

The second term is zero only if no branch multiplies a parameter by itself or by a correlated one.
Otherwise pooled counts depart from a tree that holds for everyone, and their estimates miss the
population mean. Subtracting an estimate of that term from each person's counts restores both.
"""

import numpy as np

from beliefbias.clustering import compute_residuals, divide_or_zero
from beliefbias.mpt.deviance import Deviance
from beliefbias.mpt.tree import Tree

# Derivatives are taken this far from 0 and 1, where the Fisher information is finite.
INTERIOR_MARGIN = 1e-3


def compute_influence(tree: Tree, pooled: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Compute the change in each estimate for one more answer, as (categories, parameters)."""
    theta = np.clip(theta, INTERIOR_MARGIN, 1 - INTERIOR_MARGIN)
    trials = pooled @ tree.same_tree
    scores = divide_or_zero(
        tree.compute_jacobian(theta), tree.compute_probabilities(theta)[:, None]
    )
    covariance = np.linalg.pinv(tree.compute_information(theta, trials), 1e-12, hermitian=True)
    return (scores * (trials > 0)[:, None]) @ covariance


def _compute_curvature(deviance: Deviance, theta: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Compute the second-order term of p(theta + step) for each row of `steps`."""
    success_terms = (steps / theta).T
    failure_terms = (steps / (1 - theta)).T
    log_slopes = deviance.a @ success_terms - deviance.b @ failure_terms
    log_curvatures = deviance.a @ success_terms**2 + deviance.b @ failure_terms**2
    branches = deviance.compute_branch_probabilities(theta[None])
    return deviance.sum_branches(branches * (log_slopes**2 - log_curvatures)) / 2


class _BiasEstimator:
    """Estimates each person's second-order term, as counts, for an expansion about any θ."""

    def __init__(self, deviance: Deviance, counts: np.ndarray) -> None:
        self.deviance = deviance
        self.counts = counts
        self.same_tree = deviance.tree.same_tree
        self.pooled = counts.sum(axis=0)
        self.proportions = divide_or_zero(self.pooled, self.pooled @ self.same_tree)
        self.trials = counts @ self.same_tree
        self.residuals = compute_residuals(counts, self.same_tree)
        # People who answered in the same trees form a group, such as a between-person condition.
        _, group_index = np.unique(self.trials > 0, axis=0, return_inverse=True)
        self.groups = [group_index == index for index in range(group_index.max() + 1)]

    def estimate_bias(self, theta: np.ndarray) -> np.ndarray:
        tree = self.deviance.tree
        theta = np.clip(theta, INTERIOR_MARGIN, 1 - INTERIOR_MARGIN)
        influence = compute_influence(tree, self.pooled, theta)
        information = tree.compute_probabilities(theta)[:, None] * influence**2
        total_information = self.trials.sum(axis=0) @ information
        influence -= self.same_tree @ (self.proportions[:, None] * influence)
        bias = np.zeros_like(self.counts)
        for members in self.groups:
            # A person moves an estimate by their own deviation times their share of information.
            mean_trials = self.trials[members].mean(axis=0)
            mean_shares = divide_or_zero(mean_trials @ information, total_information)
            answer_steps = divide_or_zero(influence, mean_shares)
            person_steps = self.residuals[members] @ answer_steps
            total = _compute_curvature(self.deviance, theta, person_steps)
            # The product of an answer with itself is noise, not a difference between people.
            noise = self.counts[members] @ _compute_curvature(self.deviance, theta, answer_steps)
            relative_sizes = divide_or_zero(self.trials[members].sum(axis=1), mean_trials.sum())
            curvature = divide_or_zero(total - noise, relative_sizes[:, None] ** 2)
            bias[members] = self.trials[members] * curvature
        # Categories that nobody used stay empty, and the others keep each tree's total.
        bias *= self.pooled > 0
        return bias - (bias @ self.same_tree) * self.proportions

    def compute_shrinkage(self, bias: np.ndarray) -> float:
        """Compute the factor, at most 1, that keeps a correction stable.

        With few trials a person the estimate is mostly noise, so it may add no more variance than
        the counts have. And the expansion fails if it removes over half of a category's count.
        """
        weights = divide_or_zero(np.ones_like(self.pooled), self.pooled)
        bias_residuals = compute_residuals(self.counts + bias, self.same_tree) - self.residuals
        count_variance = (self.residuals**2).sum(axis=0) @ weights
        bias_variance = (bias_residuals**2).sum(axis=0) @ weights
        removed_share = (bias.sum(axis=0) * weights).max()
        return min(count_variance / max(bias_variance, 1e-300), 0.5 / max(removed_share, 0.5))

    def compute_sensitivity(self, theta: np.ndarray) -> np.ndarray:
        """Differentiate the total bias by θ numerically, as (parameters, categories)."""
        theta = np.clip(theta, 2 * INTERIOR_MARGIN, 1 - 2 * INTERIOR_MARGIN)
        step = INTERIOR_MARGIN / 100
        shifted = [self.estimate_bias(row).sum(axis=0) for row in theta + step * np.eye(len(theta))]
        return (shifted - self.estimate_bias(theta).sum(axis=0)) / step


def remove_aggregation_bias(
    deviance: Deviance, counts: np.ndarray, theta: np.ndarray
) -> np.ndarray:
    """Adjust people's counts so that their sum follows the tree at the population mean.

    Parameters
    ----------
    deviance
        The tree's objective.
    counts
        Counts, (people, categories).
    theta
        The estimates from the pooled counts.

    Returns
    -------
    numpy.ndarray
        Adjusted counts with the same numbers of trials. Each column's sum is non-negative.
    """
    estimator = _BiasEstimator(deviance, counts)
    influence = compute_influence(deviance.tree, estimator.pooled, theta)
    bias = estimator.estimate_bias(theta)
    shrinkage = estimator.compute_shrinkage(bias)
    sensitivity = shrinkage * estimator.compute_sensitivity(theta)
    bias *= shrinkage
    # The expansion should be about the corrected estimates, and its center is itself estimated.
    # Charging each person with their effect on the center puts both into the adjusted counts.
    deviations = counts - estimator.trials * estimator.proportions
    first_correction = bias + deviations @ influence @ sensitivity
    correction = bias + (deviations - first_correction) @ influence @ sensitivity
    return counts - estimator.compute_shrinkage(correction) * correction
