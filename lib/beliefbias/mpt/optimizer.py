"""Local minimization of G², for a batch of starting points or of data sets.

SciPy's optimizers take one problem at a time. A search, a set of profile limits and a power
simulation each solve thousands of small ones, so this damped Newton method runs them together.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beliefbias.mpt.deviance import Deviance

LOWER_BOUND = 1e-9
UPPER_BOUND = 1 - LOWER_BOUND
EM_STEP_COUNT = 25
MAX_ITERATIONS = 300
MAX_BATCH_FLOATS = 1_000_000
# Weights per answer of the penalty for violating an order. Each solution starts the next.
PENALTY_WEIGHTS = (1.0, 1e2, 1e4, 1e7)


class Minima(NamedTuple):
    """For each row: the parameters, G², and the gradient of G² with any order's penalty."""

    theta: np.ndarray
    g_squared: np.ndarray
    gradient: np.ndarray


@dataclass(frozen=True)
class _Objective:
    """G² plus a quadratic penalty for each violated order restriction."""

    deviance: Deviance
    penalty_weight: float

    def _compute_violations(self, theta: np.ndarray) -> np.ndarray:
        return np.minimum(theta @ self.deviance.order_matrix.T, 0)

    def compute_value(self, counts: np.ndarray, theta: np.ndarray) -> np.ndarray:
        penalty = self.penalty_weight * (self._compute_violations(theta) ** 2).sum(axis=1)
        return self.deviance.compute_value(counts, theta) + penalty

    def compute_derivatives(
        self, counts: np.ndarray, theta: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        gradient, hessian = self.deviance.compute_derivatives(counts, theta)
        if self.deviance.tree.order:
            order = self.deviance.order_matrix
            violations = self._compute_violations(theta)
            gradient += 2 * self.penalty_weight * violations @ order
            hessian += 2 * self.penalty_weight * (order.T * (violations < 0)[:, None]) @ order
        return gradient, hessian


def _solve_newton_step(
    gradient: np.ndarray, hessian: np.ndarray, damping: np.ndarray, is_free: np.ndarray
) -> np.ndarray:
    diagonal = np.arange(gradient.shape[1])
    system = hessian * (is_free[:, :, None] & is_free[:, None, :])
    curvature = system[:, diagonal, diagonal]
    system[:, diagonal, diagonal] = np.abs(curvature) * (1 + 1e-12) + damping[:, None]
    return -np.linalg.solve(system, (gradient * is_free)[..., None])[..., 0]


def _run_newton(
    objective: _Objective, counts: np.ndarray, start: np.ndarray, is_fixed: np.ndarray
) -> Minima:
    """Run Levenberg-Marquardt steps, projected onto the bounds, until each row converges."""
    theta = start.copy()
    values = objective.compute_value(counts, theta)
    gradients = np.zeros_like(theta)
    answer_counts = counts.sum(axis=1) + 1
    tolerances = 1e-11 + 2e-15 * answer_counts
    damping_scales = answer_counts / theta.shape[1]
    damping = np.full(len(theta), 1e-2)
    active = np.arange(len(theta))
    for _ in range(MAX_ITERATIONS):
        current = theta[active]
        gradient, hessian = objective.compute_derivatives(counts[active], current)
        gradients[active] = gradient
        is_blocked = np.where(gradient > 0, current <= LOWER_BOUND, current >= UPPER_BOUND)
        is_free = ~is_fixed[active] & ~is_blocked
        step = _solve_newton_step(gradient, hessian, (damping * damping_scales)[active], is_free)
        proposal = np.clip(current + step, LOWER_BOUND, UPPER_BOUND)
        proposal_values = objective.compute_value(counts[active], proposal)

        is_accepted = proposal_values <= values[active] + tolerances[active]
        theta[active[is_accepted]] = proposal[is_accepted]
        values[active[is_accepted]] = proposal_values[is_accepted]
        damping[active] = np.where(
            is_accepted,
            np.maximum(damping[active] / 5, 1e-9),
            np.maximum(damping[active] * 8, 1e-3),
        )
        predicted_change = np.abs(gradient * step).sum(axis=1)
        active = active[predicted_change > tolerances[active]]
        if not len(active):
            break
    return Minima(theta, values, gradients)


def _minimize_batch(
    deviance: Deviance, counts: np.ndarray, theta: np.ndarray, is_fixed: np.ndarray
) -> Minima:
    answer_count = counts.sum(axis=1).max() + 1
    for weight in PENALTY_WEIGHTS if deviance.tree.order else [0.0]:
        minima = _run_newton(_Objective(deviance, weight * answer_count), counts, theta, is_fixed)
        theta = minima.theta
    return minima


def minimize_deviance(
    deviance: Deviance, counts: np.ndarray, starts: np.ndarray, is_fixed: np.ndarray | bool = False
) -> Minima:
    """Find the local minimum of G² from each start, subject to the tree's order restrictions.

    Parameters
    ----------
    deviance
        The tree's objective.
    counts
        One row of counts, or a row for each start.
    starts
        Starting points, (rows, parameters).
    is_fixed
        True for each element of `starts` that keeps its value.

    Returns
    -------
    Minima
        A row for each start.
    """
    starts = np.clip(starts, LOWER_BOUND, UPPER_BOUND)
    counts = np.broadcast_to(counts, (len(starts), counts.shape[-1]))
    is_fixed = np.broadcast_to(is_fixed, starts.shape)
    batch_size = max(1, MAX_BATCH_FLOATS // deviance.floats_per_row)
    batches = [slice(first, first + batch_size) for first in range(0, len(starts), batch_size)]
    results = [
        _minimize_batch(deviance, counts[rows], starts[rows], is_fixed[rows]) for rows in batches
    ]
    return Minima(*map(np.concatenate, zip(*results, strict=True)))


def refine_starts(
    deviance: Deviance, counts: np.ndarray, starts: np.ndarray, is_fixed: np.ndarray | bool = False
) -> np.ndarray:
    """Move starts towards their minima by EM steps, which cost far less than Newton steps.

    The arguments are those of `minimize_deviance`. EM ignores order restrictions.
    """
    theta = starts
    for _ in range(EM_STEP_COUNT):
        theta = np.where(is_fixed, starts, deviance.compute_em_step(counts, theta))
    return theta
