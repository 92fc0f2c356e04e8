"""Tessler and Goodman's (2014) reasoners for syllogisms with no content."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from beliefbias import datasets
from beliefbias.logic import QUANTIFIERS, SYLLOGISMS
from beliefbias.strength import exact, pragmatics
from beliefbias.strength.data import compute_shares
from beliefbias.strength.models import Value

OBJECT_GRID = range(3, 9)
THETA_GRID = np.arange(2, 10) / 20
ALPHA_GRID = np.arange(4, 33) / 4


class Reasoners(NamedTuple):
    """Each reasoner's shares of A, E, I and O for `logic.SYLLOGISMS`, with shape (..., 64, 4)."""

    prior: np.ndarray
    literal: np.ndarray
    pragmatic: np.ndarray


def predict_reasoners(n: int, theta: float, alpha: Value) -> Reasoners:
    """Predict from eight conclusions, C to A and A to C, then add the two directions.

    Parameters
    ----------
    n
        The number of objects in a situation.
    theta
        The base rate of every property.
    alpha
        The pragmatic reasoner's decisiveness: a number, or an array of shape (..., 1, 1, 1).

    Returns
    -------
    Reasoners
        The predictions.
    """
    prior = exact.base_rate_prior(theta)
    forward = exact.argument_strength(prior, objects=n, direction="CA")
    backward = exact.argument_strength(prior, objects=n, direction="AC")
    literal = exact.normalize(np.hstack([forward, backward]))
    belief = pragmatics.compute_belief(tuple(prior), n)  # the same in both directions
    by_figure = pragmatics.compute_pragmatic_strength(
        literal.reshape(4, 16, 8), np.tile(belief, 2), alpha
    )
    by_direction = by_figure.reshape(*by_figure.shape[:-3], 64, 2, 4)
    return Reasoners(
        prior=belief.repeat(64, axis=0),
        literal=(forward + backward) / 2,
        pragmatic=by_direction.sum(axis=-2),
    )


def load_observed_shares() -> pd.DataFrame:
    """Load Chater and Oaksford's table without "no valid conclusion", as shares of each row."""
    table = datasets.chater_oaksford().set_index("syllogism")
    return compute_shares(table.loc[list(SYLLOGISMS), list(QUANTIFIERS)])


def compute_likelihood_grid() -> pd.Series:
    """Compute the pragmatic reasoner's log-likelihood for those shares, by n, theta and alpha."""
    observed = load_observed_shares().to_numpy()
    log_likelihoods = {}
    for n, theta in product(OBJECT_GRID, THETA_GRID):
        predicted = predict_reasoners(n, theta, ALPHA_GRID[:, None, None, None]).pragmatic
        # A conclusion that contradicts the premises has probability 0 at every setting: skip it.
        log_predicted = np.log(np.where(predicted > 0, predicted, 1))
        log_likelihoods[n, theta] = pd.Series(np.tensordot(log_predicted, observed), ALPHA_GRID)
    return pd.concat(log_likelihoods, names=["n", "theta", "alpha"])


def count_modal_matches(observed: np.ndarray, predicted: np.ndarray) -> int:
    """Count the rows in which every best-predicted conclusion is a modal response."""
    is_modal = observed == observed.max(axis=1, keepdims=True)
    is_best = np.isclose(predicted, predicted.max(axis=1, keepdims=True))
    return int((is_modal | ~is_best).all(axis=1).sum())
