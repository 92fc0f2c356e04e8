"""Profile-likelihood limits.

A parameter's limits are its extremes among all parameter vectors whose G² is within a threshold of
the minimum. That set need not be connected, so each limit is sought from the outermost local
minimum in it. The model is then refitted from other starts with the parameter fixed at the limit,
and if one of them fits better, the limit moves on from there.
"""

from dataclasses import dataclass

import numpy as np

from beliefbias.errors import ConvergenceError
from beliefbias.mpt.deviance import Deviance
from beliefbias.mpt.optimizer import LOWER_BOUND, UPPER_BOUND, minimize_deviance, refine_starts
from beliefbias.mpt.search import G_SQUARED_TOLERANCE, SearchResult, draw_starts

MAX_ITERATIONS = 80
MAX_RESTARTS = 20
RANDOM_START_COUNT = 24
MAX_KNOWN_MINIMA = 24
LIMIT_TOLERANCE = 1e-8
# A refit must lower G² by this much to move a limit.
RESTART_TOLERANCE = 5e-3


@dataclass(frozen=True)
class _Limits:
    """A batch of limits to find. Each array has an element for each limit."""

    deviance: Deviance
    counts: np.ndarray
    search: SearchResult
    parameter_index: np.ndarray
    direction: np.ndarray
    threshold: np.ndarray
    first_step: np.ndarray

    def _build_fixed_mask(self, rows: np.ndarray) -> np.ndarray:
        return np.arange(self.deviance.parameter_count) == self.parameter_index[rows, None]

    def select_outermost_minima(self) -> np.ndarray:
        """For each limit, select the outermost local minimum within its threshold."""
        is_within = (self.search.g_squared - self.search.g_squared[0])[:, None] < self.threshold
        positions = self.search.theta[:, self.parameter_index] * self.direction
        return self.search.theta[np.where(is_within, positions, -np.inf).argmax(axis=0)]

    def solve_limits(self, rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Move outwards from `starts` until G² reaches the threshold, and return those points.

        This is Newton's method on the root of the rise in G², which is nearly linear in the
        parameter. It bisects whenever a step leaves the bracket.
        """
        is_fixed = self._build_fixed_mask(rows)
        direction = self.direction[rows]
        target = np.sqrt(self.threshold[rows])
        theta = starts.copy()
        # Positions are multiplied by the direction, so that outwards is always upwards.
        bound = np.where(direction > 0, UPPER_BOUND, -LOWER_BOUND)
        inner = direction * theta[is_fixed]
        outer = np.full(len(rows), np.inf)
        position = inner + np.minimum(self.first_step[rows], (bound - inner) / 2)
        active = np.flatnonzero(inner < bound)
        for _ in range(MAX_ITERATIONS):
            if not len(active):
                return theta
            current = position[active]
            trial = np.clip(theta[active], 1e-4, 1 - 1e-4)
            trial[is_fixed[active]] = direction[active] * current
            minima = minimize_deviance(self.deviance, self.counts, trial, is_fixed[active])
            root = np.sqrt(np.maximum(minima.g_squared - self.search.g_squared[0], 1e-12))
            slope = direction[active] * minima.gradient[is_fixed[active]] / (2 * root)
            shortfall = target[active] - root

            is_inside = shortfall > 0
            inner[active[is_inside]] = current[is_inside]
            outer[active[~is_inside]] = current[~is_inside]
            is_usable = shortfall > -0.5
            theta[active[is_usable]] = minima.theta[is_usable]

            proposal = np.minimum(current + shortfall / np.maximum(slope, 1e-9), bound[active])
            is_bracketed = (inner[active] < proposal) & (proposal < outer[active])
            is_bracketed &= shortfall > -target[active]
            midpoint = (inner[active] + np.minimum(outer, bound)[active]) / 2
            position[active] = np.where(is_bracketed, proposal, midpoint)
            width = (np.minimum(outer, bound) - inner)[active]
            active = active[(np.abs(shortfall) > 1e-6) & (width > LIMIT_TOLERANCE)]
        return theta

    def refit_limits(
        self, rows: np.ndarray, theta: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Refit at each limit from other starts. Return the rows that improve, and their fits."""
        is_fixed = self._build_fixed_mask(rows)
        random_starts = draw_starts(RANDOM_START_COUNT, theta.shape[1], rng)
        known_minima = np.clip(self.search.theta[:MAX_KNOWN_MINIMA], 0.02, 0.98)
        starts = np.vstack([known_minima, random_starts])
        best_starts = []
        batch_size = max(1, 20_000 // starts.size)
        for first in range(0, len(rows), batch_size):
            batch = slice(first, first + batch_size)
            mask = np.repeat(is_fixed[batch], len(starts), axis=0)
            candidates = np.where(is_fixed[batch, None], theta[batch, None], starts)
            refined = refine_starts(self.deviance, self.counts, np.concatenate(candidates), mask)
            values = self.deviance.compute_value(self.counts, refined).reshape(-1, len(starts))
            refined = refined.reshape(candidates.shape)
            best_starts.append(refined[np.arange(len(values)), values.argmin(axis=1)])
        minima = minimize_deviance(self.deviance, self.counts, np.vstack(best_starts), is_fixed)
        rise = minima.g_squared - self.search.g_squared[0]
        has_moved = np.abs(minima.theta - theta).max(axis=1) > 1e-3
        is_better = has_moved & (rise < self.threshold[rows] - RESTART_TOLERANCE)
        return rows[is_better], minima.theta[is_better]


def find_profile_limits(
    deviance: Deviance,
    counts: np.ndarray,
    search: SearchResult,
    thresholds: np.ndarray,
    half_widths: np.ndarray,
) -> np.ndarray:
    """Find each parameter's lower and upper profile-likelihood limit.

    Parameters
    ----------
    deviance
        The tree's objective.
    counts
        One row of counts.
    search
        The local minima for these counts.
    thresholds
        For each parameter, the rise in G² at its limits. NaN skips the parameter.
    half_widths
        For each parameter, a first guess at the distance from its estimate to its limits.

    Returns
    -------
    numpy.ndarray
        The limits, (parameters, 2).

    Raises
    ------
    ConvergenceError
        If a limit still moves after `MAX_RESTARTS` refits.
    """
    parameter_index = np.repeat(np.arange(deviance.parameter_count), 2)
    direction = np.tile([-1.0, 1.0], deviance.parameter_count)
    first_step = np.clip(half_widths, 1e-7, 0.2)[parameter_index]
    limits = _Limits(
        deviance,
        counts,
        search,
        parameter_index,
        direction,
        thresholds[parameter_index],
        first_step,
    )
    is_multimodal = np.ptp(search.g_squared) > G_SQUARED_TOLERANCE
    # Refitting dominates the cost of a large model, so there it needs evidence of other modes.
    needs_refit = is_multimodal or deviance.parameter_count <= 60
    rng = np.random.default_rng(0)
    values = np.full(len(parameter_index), np.nan)
    rows = np.flatnonzero(np.isfinite(limits.threshold))
    starts = limits.select_outermost_minima()[rows]
    for _ in range(MAX_RESTARTS):
        theta = limits.solve_limits(rows, starts)
        values[rows] = theta[np.arange(len(rows)), parameter_index[rows]].round(8)
        is_open = values[rows] != (direction[rows] > 0)
        if not needs_refit or not is_open.any():
            return values.reshape(-1, 2)
        rows, starts = limits.refit_limits(rows[is_open], theta[is_open], rng)
        if not len(rows):
            return values.reshape(-1, 2)
    name = deviance.tree.parameters[parameter_index[rows[0]]]
    raise ConvergenceError(
        f"The profile limit of {name} still moved after {MAX_RESTARTS} refits. "
        "Restrict some parameters."
    )
