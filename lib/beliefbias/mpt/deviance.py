"""A tree's G² and its derivatives, for many parameter vectors at once."""

from functools import cached_property
from itertools import product

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import xlogy

from beliefbias.mpt.tree import EPSILON, Tree

SMALLEST_PROBABILITY = 1e-150


class Deviance:
    """G² = 2 Σ observed · log(observed / expected), as a function of a tree's parameters.

    In each method, `theta` is (rows, parameters) and `counts` is (rows, categories) or one row
    for all. A branch involves few parameters, so sparse matrices keep large models fast.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        a, b, self._constant, self._category_index = tree.arrays
        self.parameter_count = len(tree.parameters)
        self.a = csr_array(a, dtype=float)
        self.b = csr_array(b, dtype=float)
        self._a_transposed = self.a.T.tocsr()
        self._b_transposed = self.b.T.tocsr()
        self._category_sum = self._build_summation(self._category_index, len(tree.categories))
        self._same_tree = csr_array(tree.same_tree)
        # An entry is a (branch, parameter) pair with a non-zero power.
        self._entry_branch, self._entry_parameter = np.nonzero(a + b)
        self._entry_a = a[self._entry_branch, self._entry_parameter, None]
        self._entry_b = b[self._entry_branch, self._entry_parameter, None]

    @staticmethod
    def _build_summation(target_index: np.ndarray, target_count: int) -> csr_array:
        """Build the matrix that adds row i of its operand into row `target_index[i]`."""
        size = len(target_index)
        coordinates = (target_index, np.arange(size))
        return coo_array((np.ones(size), coordinates), shape=(target_count, size)).tocsr()

    @cached_property
    def order_matrix(self) -> np.ndarray:
        """A row for each order restriction a < b, such that row @ theta is b - a."""
        matrix = np.zeros((len(self.tree.order), self.parameter_count))
        for row, (smaller, larger) in zip(matrix, self.tree.order, strict=True):
            row[self.tree.parameters.index(smaller)] = -1
            row[self.tree.parameters.index(larger)] = 1
        return matrix

    @cached_property
    def _jacobian_sum(self) -> csr_array:
        category_index = self._category_index[self._entry_branch]
        target_index = category_index * self.parameter_count + self._entry_parameter
        return self._build_summation(target_index, len(self.tree.categories) * self.parameter_count)

    @cached_property
    def _entry_pairs(self) -> tuple[np.ndarray, np.ndarray, csr_array]:
        """Each pair of entries of one branch, and the matrix that sums pairs into a Hessian."""
        boundaries = np.flatnonzero(np.diff(self._entry_branch)) + 1
        branches = np.split(np.arange(len(self._entry_branch)), boundaries)
        pairs = [pair for entries in branches for pair in product(entries.tolist(), repeat=2)]
        first, second = np.array(pairs).T
        parameter = self._entry_parameter
        target_index = parameter[first] * self.parameter_count + parameter[second]
        return first, second, self._build_summation(target_index, self.parameter_count**2)

    @property
    def floats_per_row(self) -> int:
        """The approximate memory that `compute_derivatives` needs for one row."""
        matrix_size = self.parameter_count * (self.parameter_count + len(self.tree.categories))
        return matrix_size + len(self._entry_pairs[0])

    def compute_branch_probabilities(self, theta: np.ndarray) -> np.ndarray:
        """Compute the probability of each branch, as (branches, rows)."""
        columns = np.clip(theta.T, EPSILON, 1 - EPSILON)
        log_products = self.a @ np.log(columns) + self.b @ np.log1p(-columns)
        return self._constant[:, None] * np.exp(log_products)

    def sum_branches(self, values: np.ndarray) -> np.ndarray:
        """Sum values of shape (branches, rows) by category, into (rows, categories)."""
        return (self._category_sum @ values).T

    def _compute_probabilities(self, branch_probabilities: np.ndarray) -> np.ndarray:
        return np.maximum(self.sum_branches(branch_probabilities), SMALLEST_PROBABILITY)

    def _compute_branch_counts(self, counts: np.ndarray, branches: np.ndarray) -> np.ndarray:
        """Share each count among its category's branches, in proportion to their probabilities."""
        return branches * (counts / self._compute_probabilities(branches)).T[self._category_index]

    def compute_value(self, counts: np.ndarray, theta: np.ndarray) -> np.ndarray:
        """Compute G² for each row."""
        probabilities = self._compute_probabilities(self.compute_branch_probabilities(theta))
        trials = np.maximum((self._same_tree @ counts.T).T, EPSILON)
        return 2 * xlogy(counts, counts / (trials * probabilities)).sum(axis=-1)

    def compute_em_step(self, counts: np.ndarray, theta: np.ndarray) -> np.ndarray:
        """Set each parameter to its expected share of successes, which never raises G²."""
        branches = self.compute_branch_probabilities(theta)
        branch_counts = self._compute_branch_counts(counts, branches)
        successes = self._a_transposed @ branch_counts + EPSILON
        failures = self._b_transposed @ branch_counts + EPSILON
        return (successes / (successes + failures)).T

    def compute_derivatives(
        self, counts: np.ndarray, theta: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Compute the gradient and the Hessian of G², for `theta` strictly inside (0, 1)."""
        size = self.parameter_count
        branches = self.compute_branch_probabilities(theta)
        branch_counts = self._compute_branch_counts(counts, branches)
        successes = (self._a_transposed @ branch_counts).T
        failures = (self._b_transposed @ branch_counts).T
        gradient = failures / (1 - theta) - successes / theta

        entry_theta = theta.T[self._entry_parameter]
        scores = self._entry_a / entry_theta - self._entry_b / (1 - entry_theta)
        jacobian = self._jacobian_sum @ (branches[self._entry_branch] * scores)
        weights = np.sqrt(counts) / self._compute_probabilities(branches)
        jacobian = np.ascontiguousarray(jacobian.T).reshape(len(theta), -1, size)
        weighted_jacobian = np.ascontiguousarray(weights)[..., None] * jacobian

        # Louis's identity: the complete-data information, less the variance of the branch scores.
        first, second, pair_sum = self._entry_pairs
        weighted_scores = branch_counts[self._entry_branch] * scores
        score_moments = (pair_sum @ (weighted_scores[first] * scores[second])).T
        hessian = weighted_jacobian.mT @ weighted_jacobian - score_moments.reshape(-1, size, size)
        diagonal = np.arange(size)
        hessian[:, diagonal, diagonal] += successes / theta**2 + failures / (1 - theta) ** 2
        return 2 * gradient, 2 * hessian
