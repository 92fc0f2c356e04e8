"""The compiled log-likelihood of any tree, with its gradient.

The tree arrives as arrays, so one compiled function serves every tree. The innermost loops run
over a block of rows, so that they vectorize.
"""

import numpy as np

from beliefbias.hierarchical.kernel_op import INTEGERS, MATRIX, VECTOR, compile_kernel
from beliefbias.hierarchical.packing_kernel import (
    COUNTS,
    FAMILY_INTEGERS,
    FAMILY_REALS,
    get_segment,
)
from beliefbias.hierarchical.special_kernel import compute_log, evaluate_normal

BLOCK_SIZE = 128
# Keeps a count of 0 at probability 0 from adding NaN.
MIN_PROBABILITY = 1e-300


@compile_kernel(MATRIX, VECTOR, INTEGERS)
def compute_log_likelihood(
    probits: np.ndarray, reals: np.ndarray, integers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compute the sum of ``count * log(probability)``, and its gradient for the probits.

    Parameters
    ----------
    probits
        Shape (parameter, row).
    reals
        Holds the counts (category, row), and each branch's constant factor.
    integers
        Holds, for each branch in turn: its category, its number of factors, and their indices. The
        factor p has the index ``2 * parameter``, and 1 - p has the next.
    """
    parameter_count, row_count = probits.shape
    counts = get_segment(reals, COUNTS).reshape(-1, row_count)
    constants = get_segment(reals, FAMILY_REALS)
    branches = get_segment(integers, FAMILY_INTEGERS)
    total = 0.0
    gradient = np.zeros((parameter_count, row_count))
    factor = np.empty((2 * parameter_count, BLOCK_SIZE))
    density = np.empty((parameter_count, BLOCK_SIZE))
    branch_probability = np.empty((len(constants), BLOCK_SIZE))
    probability = np.empty((len(counts), BLOCK_SIZE))
    # The expected number of times that each factor was used, given the answers.
    usage = np.empty((2 * parameter_count, BLOCK_SIZE))
    is_observed = np.empty(len(counts), np.bool_)
    for start in range(0, row_count, BLOCK_SIZE):
        width = min(BLOCK_SIZE, row_count - start)
        is_evaluated = np.zeros(parameter_count, np.bool_)
        for category in range(len(counts)):
            observed = counts[category, start:]
            block_total = 0.0
            for i in range(width):
                block_total += observed[i]
                probability[category, i] = MIN_PROBABILITY
            is_observed[category] = block_total > 0

        end = 0
        for branch in range(len(constants)):
            category = branches[end]
            factor_indices = branches[end + 2 : end + 2 + branches[end + 1]]
            end += 2 + len(factor_indices)
            if not is_observed[category]:
                continue
            for i in range(width):
                branch_probability[branch, i] = constants[branch]
            for index in factor_indices:
                parameter = index // 2
                if not is_evaluated[parameter]:
                    is_evaluated[parameter] = True
                    probit = probits[parameter, start:]
                    for i in range(width):
                        below, above, height = evaluate_normal(probit[i])
                        factor[2 * parameter, i] = below
                        factor[2 * parameter + 1, i] = above
                        density[parameter, i] = height
                    for i in range(width):
                        usage[2 * parameter, i] = 0.0
                        usage[2 * parameter + 1, i] = 0.0
                for i in range(width):
                    branch_probability[branch, i] *= factor[index, i]
            for i in range(width):
                probability[category, i] += branch_probability[branch, i]

        ratio = probability
        for category in range(len(counts)):
            if is_observed[category]:
                observed = counts[category, start:]
                for i in range(width):
                    total += observed[i] * compute_log(probability[category, i])
                    ratio[category, i] = observed[i] / probability[category, i]

        end = 0
        for branch in range(len(constants)):
            category = branches[end]
            factor_indices = branches[end + 2 : end + 2 + branches[end + 1]]
            end += 2 + len(factor_indices)
            if is_observed[category]:
                for index in factor_indices:
                    for i in range(width):
                        usage[index, i] += branch_probability[branch, i] * ratio[category, i]

        for parameter in range(parameter_count):
            if is_evaluated[parameter]:
                output = gradient[parameter, start:]
                for i in range(width):
                    successes = usage[2 * parameter, i] / factor[2 * parameter, i]
                    failures = usage[2 * parameter + 1, i] / factor[2 * parameter + 1, i]
                    output[i] = density[parameter, i] * (successes - failures)
    return np.full(1, total), gradient
