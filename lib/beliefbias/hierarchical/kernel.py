"""The compiled change of variables from the sampler's position to the linear predictors.

A level of a grouping factor, such as one participant, has effects u ~ MvNormal(0, Q⁻¹). Its
*site* is a normal approximation to its likelihood as a function of u + o, with a natural mean a of
its own and a precision Λ that all levels share. The offset o is the part of the level's linear
predictors that the coefficients and the earlier factors explain. The sampler moves z, where

    Q + Λ = R Rᵀ      V = R⁻¹      b = a - Λ o      w = V b + z      u = Vᵀ w.

If the site were exact, z would be standard normal whatever the population's parameters. Zero
sites give the non-centred form, and a large Λ gives the centred one. The Jacobian is included, so
sites affect the speed of mixing and never the posterior.

`density.Density` describes the arguments, and `layout.Layout` the vector `values`.
"""

import numpy as np

from beliefbias.hierarchical.kernel_op import INTEGERS, MATRIX, VECTOR, compile_kernel
from beliefbias.hierarchical.packing_kernel import PRIORS, SITES, SIZES, WHITENING, get_segment
from beliefbias.hierarchical.population_kernel import (
    PRIOR_COLUMN_COUNT,
    backpropagate_covariance_root,
    build_covariance_root,
    evaluate_prior,
)
from beliefbias.hierarchical.sparse_kernel import multiply_stage, multiply_transposed_stage

# What the forward pass saves for each factor: matrices over effects, and arrays over its levels.
MATRIX_COUNT = 5
ROOT, PARTIALS, ROOT_INVERSE, Q, V = range(MATRIX_COUNT)
ARRAY_COUNT = 3
B, W, QU = range(ARRAY_COUNT)
# The segment SIZES holds this many totals, and then each factor's numbers of effects and levels.
TOTAL_COUNT = 6


@compile_kernel()
def _invert_lower(lower: np.ndarray, inverse: np.ndarray) -> None:
    for row in range(len(lower)):
        inverse[row, row] = 1 / lower[row, row]
        for column in range(row):
            total = 0.0
            for k in range(column, row):
                total += lower[row, k] * inverse[k, column]
            inverse[row, column] = -total * inverse[row, row]


@compile_kernel()
def _factorize_sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the Cholesky root of a sum. Unlike LAPACK, it gives NaN on failure, a divergence."""
    root = np.zeros(first.shape)
    for row in range(len(root)):
        for column in range(row + 1):
            entry = first[row, column] + second[row, column]
            for k in range(column):
                entry -= root[row, k] * root[column, k]
            root[row, column] = np.sqrt(entry) if column == row else entry / root[column, column]
    return root


@compile_kernel()
def _transform_effects(
    z: np.ndarray,
    offset: np.ndarray,
    site: np.ndarray,
    matrices: np.ndarray,
    arrays: np.ndarray,
    effect: np.ndarray,
) -> float:
    """Compute one factor's effects u, and return their log prior plus the log Jacobian."""
    size, level_count = z.shape
    site_precision = site[: size * size].reshape(size, size)
    natural_mean = site[size * size :].reshape(size, level_count)
    _invert_lower(matrices[ROOT], matrices[ROOT_INVERSE])
    np.dot(matrices[ROOT_INVERSE].T, matrices[ROOT_INVERSE], matrices[Q])
    _invert_lower(_factorize_sum(matrices[Q], site_precision), matrices[V])
    np.dot(site_precision, offset, arrays[B])
    for row in range(size):
        for i in range(level_count):
            arrays[B, row, i] = natural_mean[row, i] - arrays[B, row, i]
    np.dot(matrices[V], arrays[B], arrays[W])
    for row in range(size):
        for i in range(level_count):
            arrays[W, row, i] += z[row, i]
    np.dot(matrices[V].T, arrays[W], effect)
    np.dot(matrices[Q], effect, arrays[QU])
    log_density = 0.0
    for row in range(size):
        log_density += level_count * np.log(matrices[V, row, row] / matrices[ROOT, row, row])
        for i in range(level_count):
            log_density -= effect[row, i] * arrays[QU, row, i] / 2
    return log_density


@compile_kernel()
def _backpropagate_effects(
    site: np.ndarray,
    matrices: np.ndarray,
    arrays: np.ndarray,
    effect: np.ndarray,
    effect_gradient: np.ndarray,
    z_gradient: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Set `z_gradient`, and return the gradients for the offsets and the covariance's root."""
    size, level_count = effect.shape
    site_precision = site[: size * size].reshape(size, size)
    u_gradient = np.empty((size, level_count))
    for row in range(size):
        for i in range(level_count):
            u_gradient[row, i] = effect_gradient[row, i] - arrays[QU, row, i]
    np.dot(matrices[V], u_gradient, z_gradient)
    offset_weights = site_precision @ matrices[V].T
    # V enters both u = Vᵀ w and w = V b + z. These are its two gradients, times Vᵀ.
    through_u = arrays[W] @ z_gradient.T
    through_w = (z_gradient @ arrays[B].T) @ matrices[V].T
    # The derivative of a Cholesky root takes a lower triangle with its diagonal halved.
    symmetric = np.empty((size, size))
    for row in range(size):
        for column in range(row + 1):
            symmetric[row, column] = through_u[row, column] + through_w[row, column]
            symmetric[column, row] = symmetric[row, column]
        symmetric[row, row] += level_count
    # Minus twice the gradient for Q, from V and from the prior.
    q_gradient = matrices[V].T @ (symmetric @ matrices[V])
    scatter = effect @ effect.T
    for row in range(size):
        for column in range(size):
            q_gradient[row, column] += scatter[row, column]
            offset_weights[row, column] *= -1
    root_gradient = (matrices[Q] @ q_gradient) @ matrices[ROOT_INVERSE].T
    for row in range(size):
        root_gradient[row, row] -= level_count * matrices[ROOT_INVERSE, row, row]
    return offset_weights @ z_gradient, root_gradient


@compile_kernel(VECTOR, VECTOR, INTEGERS)
def transform_position(
    position: np.ndarray, reals: np.ndarray, integers: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Compute the linear predictors and the log prior at a position of the sampler.

    Returns
    -------
    linear_predictors
        Shape (parameter, row).
    log_prior
        One value, which includes the log Jacobian.
    values
        The population-level values, every level's effects, and each effect's mean over levels.
    offsets
        Each effect's o, at its index in `values`.
    saved
        Intermediate results for `backpropagate_gradient`.
    """
    sizes = get_segment(integers, SIZES)
    term_count, population_count, value_count = sizes[0], sizes[1], sizes[2]
    saved_count, parameter_count, row_count = sizes[3], sizes[4], sizes[5]
    whitening = get_segment(reals, WHITENING).reshape(population_count + 1, population_count)
    priors = get_segment(reals, PRIORS).reshape(population_count, PRIOR_COLUMN_COUNT)
    sites = get_segment(reals, SITES)
    values = np.zeros(value_count)
    offsets = np.zeros(value_count)
    saved = np.zeros(saved_count)
    log_prior = np.zeros(1)

    for row in range(population_count):
        total = whitening[population_count, row]
        for column in range(population_count):
            total += whitening[row, column] * position[column]
        values[row] = total
    for row in range(term_count):
        log_prior[0] += evaluate_prior(values[row], priors, row)[0]

    factor_count = (len(sizes) - TOTAL_COUNT) // 2
    covariance_start, effect_start, mean_start = term_count, population_count, len(position)
    site_start, saved_start = 0, 0
    for factor in range(factor_count):
        size, level_count = sizes[TOTAL_COUNT + 2 * factor], sizes[TOTAL_COUNT + 2 * factor + 1]
        effect_end = effect_start + size * level_count
        site_end = site_start + size * (size + level_count)
        matrix_end = saved_start + MATRIX_COUNT * size * size
        saved_end = matrix_end + ARRAY_COUNT * size * level_count
        matrices = saved[saved_start:matrix_end].reshape(MATRIX_COUNT, size, size)
        effect = values[effect_start:effect_end].reshape(size, level_count)

        log_prior[0] += build_covariance_root(
            values[covariance_start:], priors[covariance_start:], matrices[ROOT], matrices[PARTIALS]
        )
        multiply_stage(reals, integers, factor, values, offsets[effect_start:effect_end])
        log_prior[0] += _transform_effects(
            position[effect_start:effect_end].reshape(size, level_count),
            offsets[effect_start:effect_end].reshape(size, level_count),
            sites[site_start:site_end],
            matrices,
            saved[matrix_end:saved_end].reshape(ARRAY_COUNT, size, level_count),
            effect,
        )
        for row in range(size):
            total = 0.0
            for i in range(level_count):
                total += effect[row, i]
            values[mean_start + row] = total / level_count

        covariance_start += size * (size + 1) // 2
        mean_start += size
        effect_start, site_start, saved_start = effect_end, site_end, saved_end

    linear_predictors = np.zeros(parameter_count * row_count)
    multiply_stage(reals, integers, factor_count, values, linear_predictors)
    return linear_predictors.reshape(parameter_count, row_count), log_prior, values, offsets, saved


@compile_kernel(VECTOR, VECTOR, INTEGERS, VECTOR, VECTOR, VECTOR, VECTOR, MATRIX)
def backpropagate_gradient(
    position: np.ndarray,
    reals: np.ndarray,
    integers: np.ndarray,
    log_prior: np.ndarray,
    values: np.ndarray,
    saved: np.ndarray,
    log_likelihood: np.ndarray,
    predictor_gradient: np.ndarray,
) -> tuple[np.ndarray, ...]:
    """Apply the chain rule to `transform_position`, from its last step to its first.

    Returns
    -------
    log_density
        The log posterior.
    position_gradient
        Its gradient for the position.
    value_gradient
        Its gradient for `values`. For a level's effects, this omits their own prior.
    """
    sizes = get_segment(integers, SIZES)
    term_count, population_count = sizes[0], sizes[1]
    whitening = get_segment(reals, WHITENING).reshape(population_count + 1, population_count)
    priors = get_segment(reals, PRIORS).reshape(population_count, PRIOR_COLUMN_COUNT)
    sites = get_segment(reals, SITES)
    position_gradient = np.zeros(len(position))
    value_gradient = np.zeros(len(values))

    factor_count = (len(sizes) - TOTAL_COUNT) // 2
    flat_gradient = predictor_gradient.reshape(predictor_gradient.size)
    multiply_transposed_stage(reals, integers, factor_count, flat_gradient, value_gradient)

    covariance_start, effect_end, mean_start = population_count, len(position), len(values)
    site_end, saved_end = len(sites), len(saved)
    for factor in range(factor_count - 1, -1, -1):
        size, level_count = sizes[TOTAL_COUNT + 2 * factor], sizes[TOTAL_COUNT + 2 * factor + 1]
        covariance_start -= size * (size + 1) // 2
        mean_start -= size
        effect_start = effect_end - size * level_count
        site_start = site_end - size * (size + level_count)
        matrix_end = saved_end - ARRAY_COUNT * size * level_count
        saved_start = matrix_end - MATRIX_COUNT * size * size
        matrices = saved[saved_start:matrix_end].reshape(MATRIX_COUNT, size, size)
        effect_gradient = value_gradient[effect_start:effect_end].reshape(size, level_count)

        for row in range(size):
            from_mean = value_gradient[mean_start + row] / level_count
            for i in range(level_count):
                effect_gradient[row, i] += from_mean
        offset_gradient, root_gradient = _backpropagate_effects(
            sites[site_start:site_end],
            matrices,
            saved[matrix_end:saved_end].reshape(ARRAY_COUNT, size, level_count),
            values[effect_start:effect_end].reshape(size, level_count),
            effect_gradient,
            position_gradient[effect_start:effect_end].reshape(size, level_count),
        )
        flat_offset_gradient = offset_gradient.reshape(offset_gradient.size)
        multiply_transposed_stage(reals, integers, factor, flat_offset_gradient, value_gradient)
        backpropagate_covariance_root(
            values[covariance_start:],
            priors[covariance_start:],
            matrices[ROOT],
            matrices[PARTIALS],
            root_gradient,
            value_gradient[covariance_start:],
        )
        effect_end, site_end, saved_end = effect_start, site_start, saved_start

    for row in range(term_count):
        value_gradient[row] += evaluate_prior(values[row], priors, row)[1]
    for row in range(population_count):
        gradient = value_gradient[row]
        for column in range(population_count):
            position_gradient[column] += gradient * whitening[row, column]
    return np.array(log_prior[0] + log_likelihood[0]), position_gradient, value_gradient
