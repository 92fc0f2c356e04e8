"""A fast approximation to the ternary latent-trait fit, from each study's pooled counts.

If people's probits are independent normals with standard deviation `sd`, pooled answers follow the
tree at the population means, Φ(μ / √(1 + sd²)). The approximation fixes `sd`, treats the pooled
counts as multinomial, and integrates over the eight group-level coefficients by Laplace's method.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from beliefbias.errors import ConvergenceError
from beliefbias.mpt.ternary import PAIRS, TREE, WIDTHS

CENTRE_SD = 1.0
PERSON_SD = 0.5
MAX_ITERATIONS = 200
MAX_STEP = 0.7  # in probits
TOLERANCE = 1e-4  # the predicted rise in log density at which a study stops
BATCH_SIZE = 1000  # keeps the intermediate arrays in the processor's cache


def _build_design_matrix() -> np.ndarray:
    """Build the map from four centres and four differences to the probits of `TREE.parameters`."""
    design = np.zeros((len(TREE.parameters), 2, len(PAIRS)))
    for column, (believable, unbelievable) in enumerate(PAIRS.values()):
        design[TREE.parameters.index(believable), :, column] = 1, 0.5
        design[TREE.parameters.index(unbelievable), :, column] = 1, -0.5
    return design.reshape(len(design), -1)


DESIGN = _build_design_matrix()


class Approximation(NamedTuple):
    """For each study: the coefficients' posterior mode, and the log evidence."""

    mode: np.ndarray
    log_evidence: np.ndarray


def compute_attenuation(sd: float) -> float:
    """Compute the factor that turns the median person's probit into the population mean's."""
    return 1 / np.sqrt(1 + sd**2)


def _compute_derivatives(
    counts: np.ndarray, probits: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compute the log-likelihood, its gradient, and a positive semidefinite curvature."""
    theta = ndtr(probits)
    density = np.exp(-(probits**2) / 2) / np.sqrt(2 * np.pi)
    probabilities = TREE.compute_probabilities(theta)
    jacobian = TREE.compute_jacobian(theta) * density[:, None, :]
    gradient = np.vecmat(counts / probabilities, jacobian)
    weights = (counts @ TREE.same_tree) / probabilities
    curvature = (jacobian.mT * weights[:, None, :]) @ jacobian
    # Fisher information omits the link's curvature, which dominates where an r nears 0.
    diagonal = np.arange(probits.shape[1])
    curvature[:, diagonal, diagonal] += np.maximum(probits * gradient, 0)
    return np.vecdot(counts, np.log(probabilities)), gradient, curvature


def _approximate_batch(counts: np.ndarray, design: np.ndarray, start: np.ndarray) -> Approximation:
    """Apply Laplace's method, for probits of `design` times standard normal coefficients."""
    mode = start.copy()
    log_evidence = np.empty(len(counts))
    active = np.arange(len(counts))
    for iteration in range(MAX_ITERATIONS):
        current = mode[active]
        log_likelihood, gradient, curvature = _compute_derivatives(
            counts[active], current @ design.T
        )
        gradient = gradient @ design - current
        precision = design.T @ curvature @ design + np.eye(design.shape[1])
        step = np.linalg.solve(precision, gradient[..., None])[..., 0]
        is_converged = np.vecdot(gradient, step) / 2 < TOLERANCE
        log_joint = log_likelihood - np.vecdot(current, current) / 2
        log_determinant = np.linalg.slogdet(precision[is_converged]).logabsdet
        log_evidence[active[is_converged]] = log_joint[is_converged] - log_determinant / 2

        # The curvature is approximate, so late steps are damped to stop any oscillation.
        damping = 1.0 if iteration < 10 else 0.4
        step_length = np.abs(step @ design.T).max(axis=1, keepdims=True)
        mode[active] += damping * step * MAX_STEP / np.maximum(step_length, MAX_STEP)
        active = active[~is_converged]
        if not len(active):
            return Approximation(mode, log_evidence)
    raise ConvergenceError(f"{len(active)} studies found no mode in {MAX_ITERATIONS} iterations.")


def approximate_posterior(
    counts: np.ndarray,
    delta_sd: float = WIDTHS["medium"],
    *,
    null: str | None = None,
    sd: float = PERSON_SD,
    start: np.ndarray | None = None,
) -> Approximation:
    """Approximate each study's posterior mode and evidence.

    Parameters
    ----------
    counts
        Pooled counts, (studies, categories), in the order of `TREE.labels`.
    delta_sd
        The prior sd of the four differences, on the probit scale.
    null
        A key of `PAIRS` whose difference is fixed at 0.
    sd
        The assumed standard deviation of people's probits.
    start
        The coefficients at which the search starts, (studies, 8). The default is 0.

    Returns
    -------
    Approximation
        The mode has the centres and then the differences, each in the order of `PAIRS`. The
        evidence omits the multinomial coefficients.

    Raises
    ------
    ConvergenceError
        If the search finds no mode for a study.
    """
    prior_sds = np.repeat([CENTRE_SD, delta_sd], len(PAIRS))
    if start is None:
        start = np.zeros((len(counts), len(prior_sds)))
    standardized = start / prior_sds
    if null is not None:
        prior_sds[len(PAIRS) + list(PAIRS).index(null)] = 0
    design = compute_attenuation(sd) * DESIGN * prior_sds
    log_evidence = np.empty(len(counts))
    for first in range(0, len(counts), BATCH_SIZE):
        rows = slice(first, first + BATCH_SIZE)
        standardized[rows], log_evidence[rows] = _approximate_batch(
            counts[rows], design, standardized[rows]
        )
    return Approximation(standardized * prior_sds, log_evidence)


def compute_estimates(approximation: Approximation) -> pd.DataFrame:
    """Compute the median person's parameters at each study's posterior mode."""
    return pd.DataFrame(ndtr(approximation.mode @ DESIGN.T), columns=list(TREE.parameters))


def approximate_bayes_factors(
    counts: np.ndarray, delta_sd: float = WIDTHS["medium"], *, sd: float = PERSON_SD
) -> pd.DataFrame:
    """Approximate each study's BF10 for the four effects of belief.

    Parameters
    ----------
    counts, delta_sd, sd
        As for `approximate_posterior`.

    Returns
    -------
    pandas.DataFrame
        A row for each study, and a column for each key of `PAIRS`.
    """
    full = approximate_posterior(counts, delta_sd, sd=sd)
    factors = {}
    for name in PAIRS:
        restricted = approximate_posterior(counts, delta_sd, null=name, sd=sd, start=full.mode)
        factors[name] = np.exp(full.log_evidence - restricted.log_evidence)
    return pd.DataFrame(factors)
