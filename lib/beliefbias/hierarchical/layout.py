"""Where each quantity lies in the kernel's flat vectors, and the matrices that link them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from beliefbias.hierarchical.kernel import ARRAY_COUNT, MATRIX_COUNT
from beliefbias.hierarchical.specification import Specification

# A larger error leaves a direction in the posterior that is longer than a trajectory.
MAX_MEAN_ERROR = 3


@dataclass(frozen=True)
class Layout:
    """The indices of the kernel's `values`.

    The population-level values come first: the coefficients, and then each factor's unconstrained
    sds and partial correlations. Every level's effects follow, and last each effect's mean over
    levels. The sampler's position has the same layout, without the means.
    """

    parameter_count: int
    term_count: int
    effect_shapes: list[tuple[int, int]]

    @cached_property
    def covariance_indices(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each factor, the indices of its sds and of its partial correlations."""
        start = self.term_count
        indices = []
        for size, _ in self.effect_shapes:
            end = start + size * (size + 1) // 2
            indices.append((np.arange(start, start + size), np.arange(start + size, end)))
            start = end
        return indices

    @property
    def population_count(self) -> int:
        return self.term_count + sum(size * (size + 1) // 2 for size, _ in self.effect_shapes)

    @property
    def position_count(self) -> int:
        return self.population_count + sum(size * levels for size, levels in self.effect_shapes)

    @property
    def value_count(self) -> int:
        return self.position_count + sum(size for size, _ in self.effect_shapes)

    @property
    def saved_count(self) -> int:
        """The length of the kernel's `saved`."""
        shapes = self.effect_shapes
        return sum(size * (MATRIX_COUNT * size + ARRAY_COUNT * levels) for size, levels in shapes)

    @cached_property
    def effect_indices(self) -> list[np.ndarray]:
        """For each factor, the indices of its effects, with the shape (effect, level)."""
        start = self.population_count
        indices = []
        for size, level_count in self.effect_shapes:
            indices.append(start + np.arange(size * level_count).reshape(size, level_count))
            start += size * level_count
        return indices

    @cached_property
    def mean_indices(self) -> list[np.ndarray]:
        """For each factor, the indices of its effects' means."""
        ends = self.position_count + np.cumsum([size for size, _ in self.effect_shapes])
        pairs = zip(ends, self.effect_shapes, strict=True)
        return [np.arange(end - size, end) for end, (size, _) in pairs]

    def build_selection(self, indices: np.ndarray) -> sparse.csr_array:
        """Return the matrix that selects the entries `indices` from `values`."""
        return sparse.eye_array(self.value_count, format="csr")[indices.ravel()]


def build_stage_matrices(specification: Specification, layout: Layout) -> list[sparse.csr_array]:
    """Return the matrices that map `values` to each factor's offsets, and then to the predictors.

    A level's offset is the least-squares projection, onto its own effects, of the linear
    predictors that precede it.
    """
    term_count = layout.term_count
    effect_columns = np.arange(layout.population_count, layout.position_count)
    matrix = specification.build_matrix()
    information = specification.family.approximate_information(specification.counts.to_numpy(float))
    # An effect is left out where its parameter is unused. Coefficients stay, for their long runs.
    effects = sparse.diags_array(np.sign(information.diagonal())) @ matrix[:, term_count:]
    design = matrix[:, :term_count] @ layout.build_selection(np.arange(term_count))
    design += effects @ layout.build_selection(effect_columns)
    cross_products = design.T @ information @ design

    matrices = []
    for index, (_, level_count) in enumerate(layout.effect_shapes):
        selection = layout.build_selection(layout.effect_indices[index])
        cross_product = selection @ cross_products
        projection = _invert_blocks(cross_product @ selection.T, level_count) @ cross_product
        matrices.append(projection @ _select_predecessors(specification, layout, index, projection))
    return [*matrices, design]


def _invert_blocks(matrix: sparse.csr_array, level_count: int) -> sparse.csr_array:
    """Return the pseudo-inverse of a matrix over (effect, level) that links no two levels."""
    size = matrix.shape[0] // level_count
    entries = matrix.tocoo()
    blocks = np.zeros((level_count, size, size))
    row_effects, levels = np.divmod(entries.row, level_count)
    blocks[levels, row_effects, entries.col // level_count] = entries.data
    inverses = np.linalg.pinv(blocks, rcond=1e-10, hermitian=True)
    levels, row_effects, column_effects = np.nonzero(inverses)
    coordinates = (row_effects * level_count + levels, column_effects * level_count + levels)
    return sparse.csr_array((inverses[inverses != 0], coordinates), shape=matrix.shape)


def _build_summation(layout: Layout, factor_index: int) -> sparse.csr_array:
    """Return the square matrix with a 1 from each of a factor's effects (row) to its mean."""
    _, level_count = layout.effect_shapes[factor_index]
    effects = layout.build_selection(layout.effect_indices[factor_index])
    means = layout.build_selection(layout.mean_indices[factor_index].repeat(level_count))
    return effects.T @ means


def _compute_mean_error(
    layout: Layout, projection: sparse.csr_array, factor_index: int, earlier_index: int
) -> float:
    """Return the error in a factor's average offset if an earlier factor is replaced by its mean.

    It is in standard errors of the factor's mean, taking the two factors' sds as equal.
    """
    size, level_count = layout.effect_shapes[factor_index]
    averaging = sparse.kron(sparse.eye_array(size), np.full((1, level_count), 1 / level_count))
    weights = (averaging @ projection).toarray()[:, layout.effect_indices[earlier_index]]
    residuals = weights - weights.mean(axis=-1, keepdims=True)
    return float(np.sqrt(level_count * np.square(residuals).sum(axis=(1, 2)).max()))


def _select_predecessors(
    specification: Specification, layout: Layout, factor_index: int, projection: sparse.csr_array
) -> sparse.csr_array:
    """Return the square matrix that keeps the values on which a factor's offsets depend.

    These are the coefficients and the earlier factors. A crossed factor is replaced by its mean,
    which keeps the offsets sparse, unless its levels enter `projection` too unequally for that.
    """
    terms = layout.build_selection(np.arange(layout.term_count))
    predecessors = terms.T @ terms
    codes, labels = specification.levels[factor_index]
    for earlier_index in range(factor_index):
        earlier_codes, _ = specification.levels[earlier_index]
        is_nested = np.unique([codes, earlier_codes], axis=1).shape[1] == len(labels)
        mean_error = _compute_mean_error(layout, projection, factor_index, earlier_index)
        if is_nested or mean_error > MAX_MEAN_ERROR:
            effects = layout.build_selection(layout.effect_indices[earlier_index])
            predecessors += effects.T @ effects
        else:
            predecessors += _build_summation(layout, earlier_index)
    return predecessors
