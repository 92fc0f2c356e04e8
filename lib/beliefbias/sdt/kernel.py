"""The compiled log-likelihood of the signal detection model, with its gradient.

`family` defines the model. The innermost loops run over a block of rows, so that they vectorize.
Rows arrive sorted by their observed categories, so a block needs few of the criteria.
"""

import math
from typing import Any

import numpy as np

from beliefbias.hierarchical.kernel_op import INTEGERS, MATRIX, VECTOR, compile_kernel
from beliefbias.hierarchical.packing_kernel import COUNTS, FAMILY_REALS, get_segment
from beliefbias.hierarchical.special_kernel import compute_log, evaluate_normal
from beliefbias.sdt.family import CRITERION, D_A, FIRST_GAP, LOG_SD_RATIO

BLOCK_SIZE = 128
# Above the last tail that `evaluate_normal` resolves, so that the gradient stays bounded past it.
MIN_PROBABILITY = 1e-30
MAX_EXPONENT = 40.0
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
# A block's work arrays. Each has a row for every criterion, between rows for -∞ and +∞.
WORK_ARRAY_COUNT = 6
CRITERIA, CRITERIA_GRADIENT, BELOW, ABOVE, DENSITY, BELOW_GRADIENT = range(WORK_ARRAY_COUNT)


@compile_kernel()
def _compute_exp(x: float) -> float:
    """Return the exponential to 1e-14. A library call would keep the caller's loop scalar."""
    clipped = x if x < MAX_EXPONENT else MAX_EXPONENT
    clipped = clipped if clipped > -MAX_EXPONENT else -MAX_EXPONENT
    exponent = np.floor(clipped * (1 / np.log(2)) + 0.5)
    remainder = clipped - exponent * np.log(2)
    series = 0.0
    for weight in _EXP_SERIES:
        series = series * remainder + weight
    power_of_two: Any = np.int64((np.int32(exponent) + 1023) << 52).view(np.float64)
    return series * power_of_two


@compile_kernel()
def _add_validity(
    predictors: np.ndarray,
    counts: np.ndarray,
    sign: float,
    start: int,
    width: int,
    work: np.ndarray,
    gradient: np.ndarray,
) -> float:
    """Return a block's log-likelihood for one validity, and accumulate its gradients.

    `counts` has the shape (believability, rating, row), and `sign` is that of the signal's mean.
    """
    rating_count = counts.shape[1]
    # Indexed by rating, from 1. Rating k lies between the criteria k - 1 and k.
    is_observed = np.zeros(rating_count + 1, np.bool_)
    for rating in range(1, rating_count + 1):
        believable = counts[0, rating - 1, start:]
        unbelievable = counts[1, rating - 1, start:]
        block_total = 0.0
        for i in range(width):
            block_total += believable[i] + unbelievable[i]
        is_observed[rating] = block_total > 0
    if not is_observed.any():
        return 0.0

    d_a = predictors[D_A, start:]
    log_sd_ratio = predictors[LOG_SD_RATIO, start:]
    inverse_sd = np.empty(width)
    for i in range(width):
        inverse_sd[i] = np.sqrt((1 + _compute_exp(-2 * sign * log_sd_ratio[i])) / 2)
    below, above, density = work[BELOW], work[ABOVE], work[DENSITY]
    criteria, below_gradient = work[CRITERIA], work[BELOW_GRADIENT]
    for k in range(1, rating_count):
        if is_observed[k] or is_observed[k + 1]:
            for i in range(width):
                z = (criteria[k, i] - sign * d_a[i] / 2) * inverse_sd[i]
                below[k, i], above[k, i], density[k, i] = evaluate_normal(z)
            for i in range(width):
                below_gradient[k, i] = 0.0

    total = 0.0
    ratio = np.empty(width)
    for k in range(1, rating_count + 1):
        if is_observed[k]:
            believable = counts[0, k - 1, start:]
            unbelievable = counts[1, k - 1, start:]
            for i in range(width):
                # Subtracting in the nearer tail keeps the precision of a small probability.
                from_above = above[k - 1, i] - above[k, i]
                from_below = below[k, i] - below[k - 1, i]
                difference = from_above if below[k - 1, i] > 0.5 else from_below
                probability = difference if difference > MIN_PROBABILITY else MIN_PROBABILITY
                count = believable[i] + unbelievable[i]
                total += count * compute_log(probability)
                ratio[i] = count / probability if difference > MIN_PROBABILITY else 0.0
            for i in range(width):
                below_gradient[k, i] += ratio[i]
            for i in range(width):
                below_gradient[k - 1, i] -= ratio[i]

    criteria_gradient = work[CRITERIA_GRADIENT]
    d_a_gradient = gradient[D_A, start:]
    sd_ratio_gradient = gradient[LOG_SD_RATIO, start:]
    shift_gradient = np.empty(width)
    for k in range(1, rating_count):
        if is_observed[k] or is_observed[k + 1]:
            for i in range(width):
                shift_gradient[i] = below_gradient[k, i] * density[k, i] * inverse_sd[i]
            for i in range(width):
                criteria_gradient[k, i] += shift_gradient[i]
                d_a_gradient[i] -= sign * shift_gradient[i] / 2
            for i in range(width):
                distance = criteria[k, i] - sign * d_a[i] / 2
                log_sd_slope = sign * (1 - 0.5 / (inverse_sd[i] * inverse_sd[i]))
                sd_ratio_gradient[i] -= shift_gradient[i] * distance * log_sd_slope
    return total


@compile_kernel(MATRIX, VECTOR, INTEGERS)
def compute_log_likelihood(
    predictors: np.ndarray, reals: np.ndarray, integers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compute the sum of ``count * log(probability)``, and its gradient for the linear predictors.

    Parameters
    ----------
    predictors
        Shape (parameter, row).
    reals
        Holds the counts (validity, believability, rating, row), and each gap's weight in the
        lowest criterion.
    integers
        Unused.
    """
    parameter_count, row_count = predictors.shape
    gap_count = parameter_count - FIRST_GAP
    rating_count = gap_count + 2
    counts = get_segment(reals, COUNTS).reshape(2, 2, rating_count, row_count)
    gap_weights = get_segment(reals, FAMILY_REALS)
    total = 0.0
    gradient = np.zeros((parameter_count, row_count))
    gaps = np.empty((gap_count, BLOCK_SIZE))
    work = np.zeros((WORK_ARRAY_COUNT, rating_count + 1, BLOCK_SIZE))
    criteria, criteria_gradient = work[CRITERIA], work[CRITERIA_GRADIENT]
    for i in range(BLOCK_SIZE):
        work[ABOVE, 0, i] = 1.0
        work[BELOW, rating_count, i] = 1.0

    for start in range(0, row_count, BLOCK_SIZE):
        width = min(BLOCK_SIZE, row_count - start)
        median = predictors[CRITERION, start:]
        for i in range(width):
            criteria[1, i] = median[i]
        for gap in range(gap_count):
            log_gap = predictors[FIRST_GAP + gap, start:]
            weight = gap_weights[gap]
            for i in range(width):
                gaps[gap, i] = _compute_exp(log_gap[i])
                criteria[1, i] += weight * gaps[gap, i]
        for gap in range(gap_count):
            for i in range(width):
                criteria[gap + 2, i] = criteria[gap + 1, i] + gaps[gap, i]
        for k in range(1, rating_count):
            for i in range(width):
                criteria_gradient[k, i] = 0.0

        total += _add_validity(predictors, counts[0], -1.0, start, width, work, gradient)
        total += _add_validity(predictors, counts[1], 1.0, start, width, work, gradient)

        # A gap moves every criterion above it, so the gradients are summed from the top.
        for k in range(rating_count - 2, 0, -1):
            for i in range(width):
                criteria_gradient[k, i] += criteria_gradient[k + 1, i]
        output = gradient[CRITERION, start:]
        for i in range(width):
            output[i] = criteria_gradient[1, i]
        for gap in range(gap_count):
            output = gradient[FIRST_GAP + gap, start:]
            weight = gap_weights[gap]
            for i in range(width):
                gap_gradient = criteria_gradient[gap + 2, i] + weight * criteria_gradient[1, i]
                output[i] = gaps[gap, i] * gap_gradient
    return np.full(1, total), gradient
