"""The global search for the parameters that minimize G².

Each round minimizes from random starts, whose number grows with the model. If they end in
different minima, the best one is then perturbed, one parameter or one tree at a time, until no
perturbation improves it: with many separate two-way ambiguities, no random start gets all of them
right. Rounds continue until the best value recurs.
"""

from typing import NamedTuple

import numpy as np

from beliefbias.errors import ConvergenceError
from beliefbias.mpt.deviance import Deviance
from beliefbias.mpt.optimizer import minimize_deviance, refine_starts

MIN_STARTS = 64
MAX_STARTS = 160
MAX_ROUNDS = 30
REQUIRED_RECURRENCES = 3
# Minima count as the same if G², or every parameter, is this close.
G_SQUARED_TOLERANCE = 1e-4
PARAMETER_TOLERANCE = 0.02


class SearchResult(NamedTuple):
    """The distinct local minima, best first, and the number of random starts."""

    theta: np.ndarray
    g_squared: np.ndarray
    start_count: int


def draw_starts(start_count: int, parameter_count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw starting points from the arcsine distribution, which also covers the corners."""
    return 0.02 + 0.96 * rng.beta(0.5, 0.5, (start_count, parameter_count))


class _Search:
    """The state of one search: every local minimum found so far."""

    def __init__(self, deviance: Deviance, counts: np.ndarray) -> None:
        self.deviance = deviance
        self.counts = counts
        self.rng = np.random.default_rng(0)
        self.tolerance = G_SQUARED_TOLERANCE + 1e-13 * counts.sum()
        self.theta = np.empty((0, deviance.parameter_count))
        self.g_squared = np.empty(0)

    def minimize_starts(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Minimize from each start, record the minima, and return them best first."""
        if not self.deviance.tree.order:
            starts = refine_starts(self.deviance, self.counts, starts)
        theta, g_squared, _ = minimize_deviance(self.deviance, self.counts, starts)
        self.theta = np.vstack([self.theta, theta])
        self.g_squared = np.concatenate([self.g_squared, g_squared])
        ranking = np.argsort(g_squared)
        return theta[ranking], g_squared[ranking]

    def _perturb_minimum(self, theta: np.ndarray) -> np.ndarray:
        """Move each parameter to the far end of its range, and reflect each tree's parameters."""
        tree = self.deviance.tree
        is_in_category = self.deviance.sum_branches(tree.arrays.a + tree.arrays.b)
        is_in_tree = np.unique((is_in_category @ tree.same_tree).T > 0, axis=0)
        interior = np.clip(theta, 0.02, 0.98)
        far_end = np.where(theta < 0.5, 0.95, 0.05)
        single_moves = np.where(np.eye(len(theta), dtype=bool), far_end, interior)
        return np.vstack([single_moves, np.where(is_in_tree, 1 - interior, interior)])

    def improve_minimum(self, theta: np.ndarray, g_squared: float) -> float:
        """Follow improving perturbations from a minimum, and return the final G²."""
        while True:
            neighbors, values = self.minimize_starts(self._perturb_minimum(theta))
            is_better = values < g_squared - self.tolerance
            if not is_better.any():
                return g_squared
            # Improvements to separate parts of the model add up, so try them cumulatively.
            combinations = [neighbors[0]]
            for neighbor in neighbors[is_better][1:]:
                has_moved = np.abs(neighbor - theta) > PARAMETER_TOLERANCE
                combinations.append(np.where(has_moved, neighbor, combinations[-1]))
            combined, combined_values = self.minimize_starts(np.array(combinations))
            if combined_values[0] < values[0]:
                theta, g_squared = combined[0], combined_values[0]
            else:
                theta, g_squared = neighbors[0], values[0]

    def select_distinct_minima(self) -> list[int]:
        """Return the index of each distinct minimum, best first."""
        remaining = np.argsort(self.g_squared)
        selected = []
        while len(remaining):
            selected.append(remaining[0])
            distances = np.abs(self.theta[remaining] - self.theta[remaining[0]]).max(axis=1)
            remaining = remaining[distances > PARAMETER_TOLERANCE]
        return selected


def search_minima(deviance: Deviance, counts: np.ndarray) -> SearchResult:
    """Search for the global minimum of G². The same input always gives the same result.

    Parameters
    ----------
    deviance
        The tree's objective.
    counts
        One row of counts.

    Returns
    -------
    SearchResult
        The local minima, of which the first is the best.

    Raises
    ------
    ConvergenceError
        If the best value does not recur within `MAX_ROUNDS` rounds.
    """
    search = _Search(deviance, counts)
    start_count = min(MIN_STARTS + deviance.parameter_count, MAX_STARTS)
    independent_values: list[float] = []
    for round_count in range(1, MAX_ROUNDS + 1):
        starts = draw_starts(start_count, deviance.parameter_count, search.rng)
        theta, values = search.minimize_starts(starts)
        independent_values.extend(values[1:])
        is_multimodal = np.ptp(search.g_squared) > search.tolerance
        if is_multimodal:
            independent_values.append(search.improve_minimum(theta[0], values[0]))
        is_best = np.array(independent_values) < search.g_squared.min() + search.tolerance
        # A rarely found minimum suggests rarer ones, so one round settles only an easy case.
        is_settled = round_count > 1 or is_best.mean() > 0.5
        if is_settled and is_best.sum() >= REQUIRED_RECURRENCES:
            indices = search.select_distinct_minima()
            return SearchResult(
                search.theta[indices], search.g_squared[indices], round_count * start_count
            )
    raise ConvergenceError(
        f"The smallest G² ({search.g_squared.min():.4f}) did not recur "
        f"in {MAX_ROUNDS * start_count:,} starts, so it may be a local minimum. "
        "Restrict some parameters."
    )
