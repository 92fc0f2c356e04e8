"""The probabilities of the unequal-variance signal detection model.

An invalid problem gives a signal from N(0, 1) and a valid one from N(mu, sigma). K - 1 ordered
criteria cut the signal into K ratings. Each believability has its own parameters.
"""

import numpy as np
from scipy.special import ndtr

BELIEFS = ["believable", "unbelievable"]
VALIDITIES = ["invalid", "valid"]


def compute_probabilities(mu: float, sigma: float, criteria: np.ndarray) -> np.ndarray:
    """Compute the probability of each rating.

    Parameters
    ----------
    mu, sigma
        The mean and standard deviation of a valid problem's signal.
    criteria
        The K - 1 criteria, in increasing order.

    Returns
    -------
    numpy.ndarray
        A row of K probabilities for invalid problems, and a row for valid ones.
    """
    cumulative = ndtr([criteria, (criteria - mu) / sigma])
    return np.diff(cumulative, prepend=0, append=1)


def compute_jacobian(mu: float, sigma: float, criteria: np.ndarray) -> np.ndarray:
    """Differentiate `compute_probabilities` by mu, log sigma and the criteria (last axis)."""
    z = np.array([criteria, (criteria - mu) / sigma])
    identity = np.eye(len(criteria))
    z_derivatives = np.zeros((2, len(criteria), 2 + len(criteria)))
    z_derivatives[0, :, 2:] = identity
    z_derivatives[1, :, 0] = -1 / sigma
    z_derivatives[1, :, 1] = -z[1]
    z_derivatives[1, :, 2:] = identity / sigma
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return np.diff(density[..., None] * z_derivatives, axis=1, prepend=0, append=0)


def compute_roc_points(counts: np.ndarray) -> np.ndarray:
    """Compute the observed points of an ROC curve.

    Parameters
    ----------
    counts
        A row of K counts for invalid problems, and a row for valid ones.

    Returns
    -------
    numpy.ndarray
        False-alarm rates and hit rates: the share of each row above each of the K - 1 criteria.
    """
    return 1 - counts.cumsum(axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True)
