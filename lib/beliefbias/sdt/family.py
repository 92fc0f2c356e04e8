"""Signal detection as a hierarchical likelihood.

Invalid problems give a normal signal with mean -d_a / 2, and valid ones with mean +d_a / 2. The
valid sd is `sd_ratio` times the invalid one, and the two variances average 1. `criterion` is the
median of the K - 1 criteria, and ``gap_k`` is the distance between the two that enclose rating k.

Adding a constant to both means and every criterion changes no probability. Fixing the midpoint of
the means at zero removes that freedom, so any such shift is reported as one of `criterion`.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from beliefbias.hierarchical.family import Family, LikelihoodKernel, Link
from beliefbias.sdt.likelihood import BELIEFS, VALIDITIES

if TYPE_CHECKING:
    from pytensor.tensor import TensorVariable

LOCATION_PARAMETERS = ("d_a", "criterion")
SD_RATIO = "sd_ratio"
# The indices of the linear predictors.
D_A, CRITERION, LOG_SD_RATIO, FIRST_GAP = range(4)
TREES = tuple(itertools.product(VALIDITIES, BELIEFS))


@dataclass(frozen=True)
class RatingFamily(Family):
    """The likelihood of `rating_count` ratings, with a tree for each validity and believability."""

    rating_count: int

    @property
    def gaps(self) -> tuple[str, ...]:
        """The names of the distances between adjacent criteria."""
        return tuple(f"gap_{rating}" for rating in range(2, self.rating_count))

    @property
    def parameters(self) -> tuple[str, ...]:
        return (*LOCATION_PARAMETERS, SD_RATIO, *self.gaps)

    @property
    def links(self) -> tuple[Link, ...]:
        return tuple(
            Link.IDENTITY if name in LOCATION_PARAMETERS else Link.LOG for name in self.parameters
        )

    @property
    def categories(self) -> list[tuple[str, int]]:
        """Each category's tree, such as ``valid_believable``, and its rating."""
        return list(itertools.product(map("_".join, TREES), range(1, self.rating_count + 1)))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(f"{tree}_{rating}" for tree, rating in self.categories)

    @cached_property
    def same_tree(self) -> np.ndarray:
        return np.kron(np.eye(len(TREES)), np.ones((self.rating_count, self.rating_count)))

    @property
    def dependencies(self) -> np.ndarray:
        return np.ones((len(self.labels), len(self.parameters)), bool)

    def approximate_information(self, counts: np.ndarray) -> sparse.sparray:
        # Trials of one validity show only the distance from the criterion to their own mean.
        validity_counts = counts.reshape(len(counts), len(VALIDITIES), -1).sum(axis=-1)
        blocks = []
        for sign, trial_counts in zip((-1, 1), validity_counts.T, strict=True):
            information = np.eye(len(self.parameters))
            information[D_A, D_A] = 1 / 4
            information[D_A, CRITERION] = information[CRITERION, D_A] = -sign / 2
            blocks.append(sparse.kron(information, sparse.diags_array(trial_counts), format="csr"))
        return blocks[0] + blocks[1]

    @cached_property
    def _gap_weights(self) -> np.ndarray:
        """The matrix (gap, criterion) that maps the gaps to the criteria minus their median."""
        is_above_gap = np.triu(np.ones((self.rating_count - 2, self.rating_count - 1)), 1)
        return is_above_gap - np.median(is_above_gap, axis=1, keepdims=True)

    def _standardize_criteria[T: (np.ndarray, TensorVariable)](
        self, linear_predictors: T, exp: Callable[[T], T]
    ) -> list[T]:
        """Return the criteria as z-scores of the invalid signal, and of the valid one."""
        d_a = linear_predictors[..., D_A, None]
        variance_ratio = exp(2 * linear_predictors[..., LOG_SD_RATIO, None])
        gaps = exp(linear_predictors[..., FIRST_GAP:])
        criteria = linear_predictors[..., CRITERION, None] + gaps @ self._gap_weights
        invalid_variance = 2 / (1 + variance_ratio)
        valid_variance = variance_ratio * invalid_variance
        return [
            (criteria + d_a / 2) / invalid_variance**0.5,
            (criteria - d_a / 2) / valid_variance**0.5,
        ]

    def compute_probabilities(self, linear_predictors: np.ndarray) -> np.ndarray:
        trees = []
        for z_scores in self._standardize_criteria(linear_predictors, np.exp):
            trees += [np.diff(ndtr(z_scores), prepend=0, append=1)] * len(BELIEFS)
        # Φ is monotonic only to within rounding.
        return np.concatenate(trees, axis=-1).clip(0)

    def draw_counts(
        self, probabilities: np.ndarray, trials: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        tree_probabilities = probabilities.reshape(-1, self.rating_count)
        tree_trials = trials[..., :: self.rating_count].ravel().astype(int)
        # Most rows have trials in only one tree.
        used = np.flatnonzero(tree_trials)
        counts = np.zeros(tree_probabilities.shape, np.int64)
        counts[used] = rng.multinomial(tree_trials[used], tree_probabilities[used])
        return counts.reshape(probabilities.shape)

    def build_probabilities(self, linear_predictors: TensorVariable) -> TensorVariable:
        import pymc as pm

        parts = []
        for z_scores in self._standardize_criteria(linear_predictors, pm.math.exp):
            below = pm.math.invprobit(z_scores)
            above = pm.math.invprobit(-z_scores)
            # Subtracting in the nearer tail keeps the precision of a small probability.
            interior = pm.math.where(
                z_scores[..., :-1] > 0,
                above[..., :-1] - above[..., 1:],
                below[..., 1:] - below[..., :-1],
            )
            parts += [below[..., :1], interior, above[..., -1:]] * len(BELIEFS)
        return pm.math.concatenate(parts, axis=-1)

    def load_kernel(self) -> LikelihoodKernel:
        from beliefbias.sdt.kernel import compute_log_likelihood

        return LikelihoodKernel(compute_log_likelihood, self._gap_weights[:, 0], np.empty(0, int))
