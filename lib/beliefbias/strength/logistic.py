"""Bayesian logistic regression with independent normal priors, and no random numbers."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp, softmax

from beliefbias.errors import ConvergenceError
from beliefbias.strength import quadrature

PRIOR_SD = 3.0
MAX_ITERATIONS = 200
MAX_LOG_ODDS_STEP = 1.0  # a longer Newton step can overshoot the mode
TOLERANCE = 1e-6
NODE_COUNT = 2**12
MIN_EFFECTIVE_NODES = 200


class Binomials(NamedTuple):
    """A design matrix of shape (row, weight), and each row's successes and trials."""

    design: np.ndarray
    successes: np.ndarray
    trials: np.ndarray

    def select_rows(self, is_selected: np.ndarray) -> Binomials:
        """Return the rows for which `is_selected` is true."""
        return Binomials(*(array[is_selected] for array in self))

    def compute_log_likelihood(self, weights: np.ndarray) -> np.ndarray:
        """Compute it for `weights` of shape (..., weight), without binomial coefficients."""
        log_odds = weights @ self.design.T
        return log_odds @ self.successes - np.logaddexp(0, log_odds) @ self.trials


class Modes(NamedTuple):
    """Each model's posterior mode, the precision matrix there, and its Laplace evidence."""

    weights: np.ndarray
    precisions: np.ndarray
    log_evidences: np.ndarray


class Nodes(NamedTuple):
    """Values of the weights with shape (node, weight), their probabilities, and the evidence."""

    values: np.ndarray
    probabilities: np.ndarray
    log_evidence: float


def find_modes(
    data: Binomials, masks: np.ndarray | None = None, start: np.ndarray | None = None
) -> Modes:
    """Find the posterior modes of several models at once, by Newton's method.

    Parameters
    ----------
    data
        The design matrix and the counts.
    masks
        Which columns each model uses, with shape (model, weight). The default is one model that
        uses all. An unused weight keeps its prior, which leaves the evidence unchanged.
    start
        The initial weights, with the same shape. The default is 0.

    Returns
    -------
    Modes
        The modes, with Laplace's approximation to each log evidence.

    Raises
    ------
    ConvergenceError
        If `MAX_ITERATIONS` steps do not reach every mode.
    """
    design, successes, trials = data
    weight_count = design.shape[1]
    if masks is None:
        masks = np.ones((1, weight_count), dtype=bool)
    weights = np.zeros(masks.shape) if start is None else start
    pair_masks = masks[:, :, None] & masks[:, None, :]
    column_products = np.einsum("ri,rj->rij", design, design)
    prior_precision = np.eye(weight_count) / PRIOR_SD**2

    for _ in range(MAX_ITERATIONS):
        probabilities = expit(weights @ design.T)
        gradients = masks * ((successes - trials * probabilities) @ design) - weights / PRIOR_SD**2
        variances = trials * probabilities * (1 - probabilities)
        precisions = pair_masks * np.tensordot(variances, column_products, 1) + prior_precision
        steps = np.linalg.solve(precisions, gradients[..., None])[..., 0]
        step_lengths = np.abs(steps @ design.T).max(axis=1, keepdims=True)
        weights = weights + steps / np.maximum(step_lengths / MAX_LOG_ODDS_STEP, 1)
        if step_lengths.max() < TOLERANCE:
            log_prior = -(weights**2).sum(axis=1) / (2 * PRIOR_SD**2)
            log_volume = -np.linalg.slogdet(precisions * PRIOR_SD**2).logabsdet / 2
            log_evidences = data.compute_log_likelihood(weights) + log_prior + log_volume
            return Modes(weights, precisions, log_evidences)
    raise ConvergenceError(
        f"The posterior mode of the weights was not found in {MAX_ITERATIONS} Newton steps."
    )


def integrate_posterior(data: Binomials) -> Nodes:
    """Integrate on a lattice, since with few answers the posterior is far from normal.

    Raises `ConvergenceError` if fewer than `MIN_EFFECTIVE_NODES` nodes carry the posterior.
    """
    (mode,), (precision,), _ = find_modes(data)
    proposal = quadrature.Proposal(mode / PRIOR_SD, np.linalg.inv(precision * PRIOR_SD**2))
    for _ in range(2):  # the second lattice matches the moments found on the first
        z, log_weights = quadrature.compute_nodes(proposal, NODE_COUNT)
        chunks = np.split(PRIOR_SD * z, NODE_COUNT // 128)
        log_weights += np.concatenate([data.compute_log_likelihood(chunk) for chunk in chunks])
        proposal = quadrature.fit_proposal(z, log_weights)
    probabilities = softmax(log_weights)
    if quadrature.count_effective_nodes(probabilities) < MIN_EFFECTIVE_NODES:
        raise ConvergenceError(
            "The posterior of the weights could not be integrated accurately. Add more kinds of "
            "syllogism, or use fewer predictors."
        )
    return Nodes(PRIOR_SD * z, probabilities, float(logsumexp(log_weights)))
