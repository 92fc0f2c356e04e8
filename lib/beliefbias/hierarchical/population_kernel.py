"""The compiled priors of the population-level values, and the covariance matrix that they give.

A factor's values are unconstrained: a softplus gives each sd, and tanh each partial correlation.
"""

import numpy as np

from beliefbias.hierarchical.kernel_op import compile_kernel

# sigma = SIGMA_UNIT · softplus(x), which is linear except near zero.
SIGMA_UNIT = 0.25
# The columns of the table of priors.
PRIOR_COLUMN_COUNT = 7
INVERSE_DF, LOCATION, SCALE, POWER, RATE, STIFFNESS, ANCHOR = range(PRIOR_COLUMN_COUNT)


@compile_kernel()
def evaluate_prior(x: float, priors: np.ndarray, row: int) -> tuple[float, float]:
    """Return the unnormalized log density and its derivative: Student's t × gamma × umbrella."""
    inverse_df = priors[row, INVERSE_DF]
    standardized = (x - priors[row, LOCATION]) / priors[row, SCALE]
    square = standardized * standardized
    log_density = -square / 2
    if inverse_df > 0:
        log_density = -(1 / inverse_df + 1) / 2 * np.log1p(square * inverse_df)
    derivative = -(1 + inverse_df) * standardized / (1 + square * inverse_df) / priors[row, SCALE]
    if priors[row, POWER] != 0:
        log_density += priors[row, POWER] * np.log(x)
        derivative += priors[row, POWER] / x
    distance = x - priors[row, ANCHOR]
    log_density -= priors[row, RATE] * x + priors[row, STIFFNESS] * distance * distance / 2
    derivative -= priors[row, RATE] + priors[row, STIFFNESS] * distance
    return log_density, derivative


@compile_kernel()
def build_covariance_root(
    values: np.ndarray, priors: np.ndarray, root: np.ndarray, partials: np.ndarray
) -> float:
    """Fill in the Cholesky root of one factor's covariance, and return its log prior.

    Parameters
    ----------
    values, priors
        The factor's unconstrained sds and then its partial correlations, and their priors.
    root
        Receives the root.
    partials
        Receives the partial correlations below the diagonal, the sds on it, and above it the
        derivatives of the root's entries.
    """
    size = len(root)
    log_density = 0.0
    index = size
    for row in range(size):
        softplus = np.logaddexp(0.0, values[row])
        sigma = SIGMA_UNIT * softplus
        log_jacobian = values[row] - softplus
        log_density += evaluate_prior(sigma, priors, row)[0] + log_jacobian
        partials[row, row] = sigma
        remainder = sigma
        for column in range(row):
            partial = np.tanh(values[index])
            unexplained = 1 - partial * partial
            # LKJ is a symmetric Beta distribution on each partial correlation.
            log_density += priors[index, POWER] * np.log(unexplained)
            root[row, column] = remainder * partial
            partials[row, column] = partial
            partials[column, row] = remainder * unexplained
            remainder *= np.sqrt(unexplained)
            index += 1
        root[row, row] = remainder
    return log_density


@compile_kernel()
def backpropagate_covariance_root(
    values: np.ndarray,
    priors: np.ndarray,
    root: np.ndarray,
    partials: np.ndarray,
    root_gradient: np.ndarray,
    value_gradient: np.ndarray,
) -> None:
    """Set `value_gradient` from `root_gradient` and the prior."""
    size = len(root)
    for row in range(size):
        # The gradient for the log of a multiplier of the rest of this row.
        log_gradient = root_gradient[row, row] * root[row, row]
        for column in range(row - 1, -1, -1):
            index = size + row * (row - 1) // 2 + column
            direct = root_gradient[row, column] * partials[column, row]
            through_remainder = partials[row, column] * log_gradient
            from_prior = 2 * priors[index, POWER] * partials[row, column]
            value_gradient[index] = direct - through_remainder - from_prior
            log_gradient += root_gradient[row, column] * root[row, column]
        sigma = partials[row, row]
        sigma_gradient = log_gradient / sigma + evaluate_prior(sigma, priors, row)[1]
        logistic = 1 / (1 + np.exp(-values[row]))
        value_gradient[row] = sigma_gradient * SIGMA_UNIT * logistic + 1 - logistic


def decode_covariance(
    unconstrained_sigma: np.ndarray, unconstrained_partials: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sds and the correlations' Cholesky root, for arrays of draws."""
    sigma = SIGMA_UNIT * np.logaddexp(0, unconstrained_sigma)
    size = sigma.shape[-1]
    partials = np.zeros((*sigma.shape, size))
    partials[..., *np.tril_indices(size, -1)] = np.tanh(unconstrained_partials)
    factors = np.sqrt(1 - partials**2)
    remainders = np.cumprod(factors, axis=-1) / factors
    return sigma, (partials + np.eye(size)) * remainders
