"""Simulate counts from the latent-trait model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from beliefbias.errors import InputError
from beliefbias.mpt.tree import Tree

MAX_CELLS = 20_000_000
MAX_TRIALS = 1_000_000_000
MAX_SD = 10


def simulate(
    tree: Tree,
    values: Mapping[str, float],
    people: int,
    trials: int,
    *,
    sd: float = 0.5,
    correlation: float = 0.0,
    seed: int | np.random.Generator | None = None,
) -> pd.DataFrame:
    """Simulate a count table.

    Parameters
    ----------
    tree
        The model.
    values
        The median person's parameters, by name.
    people
        The number of participants.
    trials
        Each participant's number of answers in each tree.
    sd, correlation
        The sd of every probit over people, and the correlation of every pair.
    seed
        Repeats the simulation.

    Returns
    -------
    pandas.DataFrame
        A row for each participant, and a column for each category.
    """
    size = len(tree.parameters)
    limits = [
        ("people", people, 1, MAX_CELLS // max(size, len(tree.branches))),
        ("trials", trials, 1, MAX_TRIALS),
        ("sd", sd, 0, MAX_SD),
        ("correlation", correlation, -1 / max(size - 1, 1), 1),
    ]
    for name, value, lower, upper in limits:
        if not lower <= value <= upper:
            raise InputError(f"{name} must be in [{lower:.3g}, {upper:,}], got {value}.")
    rng = np.random.default_rng(seed)
    covariance = sd**2 * (correlation + (1 - correlation) * np.eye(size))
    # The jitter lets a singular covariance, as with sd = 0, have a root.
    root = np.linalg.cholesky(covariance + 1e-14 * np.eye(size))
    probits = ndtri(tree.pack_values(values)) + rng.standard_normal((people, size)) @ root.T
    counts = tree.draw_counts(tree.compute_probabilities(ndtr(probits)), trials, rng)
    participants = pd.Index([f"sim{index + 1}" for index in range(people)], name="participant")
    return pd.DataFrame(counts, participants, list(tree.labels))
