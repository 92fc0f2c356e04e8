"""Simulated ternary studies, and the tests that `power` applies to them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from beliefbias import clustering, mpt
from beliefbias.errors import ConvergenceError, InputError
from beliefbias.mpt.deviance import Deviance
from beliefbias.mpt.optimizer import Minima, minimize_deviance, refine_starts
from beliefbias.mpt.ternary import PAIRS, TREE

# The median person. The guesses are as Winiger et al. report them, and the rest is assumed.
BASELINE = {
    "r_vb": 0.37,
    "r_vu": 0.37,
    "r_ib": 0.17,
    "r_iu": 0.17,
    "n_b": 0.1,
    "n_u": 0.1,
    "g_b": 0.7,
    "g_u": 0.4,
}
EFFECTS = {name: [name] for name in PAIRS} | {"r": ["r_v", "r_i"]}
PROBLEM_KIND_COUNT = 4


class LikelihoodRatioTests(NamedTuple):
    """For each study: the rise in G², and its p-value allowing for differences between people."""

    g_squared: np.ndarray
    p: np.ndarray


def build_true_values(effect: str, difference: float) -> dict[str, float]:
    """Build the median person's parameters for a given effect of belief.

    Parameters
    ----------
    effect
        A key of `EFFECTS`.
    difference
        Believable minus unbelievable, about the pair's mean in `BASELINE`.

    Returns
    -------
    dict
        A value for each parameter of the ternary tree.

    Raises
    ------
    InputError
        If the difference would put a parameter outside (0, 1).
    """
    values = dict(BASELINE)
    for name in EFFECTS[effect]:
        believable, unbelievable = PAIRS[name]
        center = (values[believable] + values[unbelievable]) / 2
        limit = 2 * min(center, 1 - center)
        if not abs(difference) < limit:
            raise InputError(
                f"difference must be in (-{limit:.2f}, {limit:.2f}) for effect {effect}, "
                f"got {difference:g}."
            )
        values[believable] = center + difference / 2
        values[unbelievable] = center - difference / 2
    return values


def simulate_studies(
    values: Mapping[str, float],
    people: int,
    trials: int,
    study_count: int,
    *,
    sd: float = 0.5,
    seed: int | None = None,
) -> np.ndarray:
    """Simulate ternary studies.

    Parameters
    ----------
    values
        The median person's parameters.
    people, trials
        The people in a study, and each one's trials over the four kinds of problem.
    study_count
        The number of studies.
    sd, seed
        As for `mpt.simulate`.

    Returns
    -------
    numpy.ndarray
        Counts, (studies, people, categories).
    """
    trials_per_tree = trials // PROBLEM_KIND_COUNT
    counts = mpt.simulate(TREE, values, study_count * people, trials_per_tree, sd=sd, seed=seed)
    return counts.to_numpy(float).reshape(study_count, people, -1)


def compute_rate_error(event_counts: np.ndarray, study_count: int | np.ndarray) -> np.ndarray:
    """Compute the Monte Carlo standard error of a share of simulated studies."""
    # Agresti and Coull's adjustment keeps the error above zero when every study agrees.
    adjusted_rates = (event_counts + 2) / (study_count + 4)
    return np.sqrt(adjusted_rates * (1 - adjusted_rates) / (study_count + 4))


def _fit_studies(tree: mpt.Tree, pooled: np.ndarray) -> Minima:
    deviance = Deviance(tree)
    starts = np.full((len(pooled), len(tree.parameters)), 0.4)
    return minimize_deviance(deviance, pooled, refine_starts(deviance, pooled, starts))


def compute_likelihood_ratio_tests(counts: np.ndarray, effect: str) -> LikelihoodRatioTests:
    """Test each study for an effect of belief.

    Parameters
    ----------
    counts
        Counts, (studies, people, categories).
    effect
        A key of `EFFECTS`.

    Returns
    -------
    LikelihoodRatioTests
        The rise in pooled G² when the effect is set to zero, and its Rao-Scott p-value.
    """
    names = EFFECTS[effect]
    null_tree = TREE.restrict(["=".join(PAIRS[name]) for name in names])
    pooled = counts.sum(axis=1)
    null_fits = _fit_studies(null_tree, pooled)
    g_squared = np.maximum(null_fits.g_squared - _fit_studies(TREE, pooled).g_squared, 0)
    # The full tree is saturated, so the tested directions are the null tree's residual ones.
    p = clustering.compute_fit_p(
        g_squared,
        len(names),
        counts,
        TREE.same_tree,
        null_tree.compute_probabilities(null_fits.theta),
        null_tree.compute_jacobian(null_fits.theta),
    )
    return LikelihoodRatioTests(g_squared, p)


def compute_bayes_factor(counts: np.ndarray, effect: str, seed: int) -> float:
    """Compute one study's largest BF10 for the effect, or NaN if the fit does not converge."""
    table = pd.DataFrame(counts.astype(int), columns=TREE.labels)
    try:
        fit = mpt.fit_latent(
            TREE, table, within=PAIRS, test=EFFECTS[effect], draws=500, seed=seed, cores=1
        )
    except ConvergenceError:
        return np.nan
    return fit.bayes_factors["bf10"].max()
