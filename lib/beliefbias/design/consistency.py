"""Simulated studies that resemble Winiger et al.'s published results, by rejection sampling.

The result shows which true values are consistent with the published numbers. It uses none of the
authors' responses, so it is not a reproduction.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from beliefbias.design import pooled_evidence
from beliefbias.design.pooled_evidence import PERSON_SD
from beliefbias.mpt.ternary import TREE

PEOPLE = 354
TRIALS_PER_TREE = 2
# The limits of an independent uniform prior on each of the median person's parameters.
PRIOR = {
    "r_vb": (0.0, 0.7),
    "r_vu": (0.0, 0.7),
    "r_ib": (0.0, 0.7),
    "r_iu": (0.0, 0.7),
    "n_b": (0.02, 0.3),
    "n_u": (0.02, 0.3),
    "g_b": (0.5, 0.9),
    "g_u": (0.2, 0.6),
}
ESTIMATE_TOLERANCE = 0.05  # the paper prints g with one decimal
FACTOR_TOLERANCE = 3.0  # above the usual error of `pooled_evidence` against full fits
MAX_DONT_KNOW_RANGE = 0.05
BATCH_SIZE = 20_000


@dataclass(frozen=True)
class Studies:
    """Simulated studies, with a row for each in every table.

    Attributes
    ----------
    truth
        The median person's true parameters.
    counts
        The pooled counts.
    bayes_factors
        The approximate BF10 of each effect, under the medium prior.
    """

    truth: pd.DataFrame
    counts: pd.DataFrame
    bayes_factors: pd.DataFrame

    def select(self, published: pd.Series, tolerance: float = FACTOR_TOLERANCE) -> Studies:
        """Keep the studies whose Bayes factors resemble the published ones.

        Parameters
        ----------
        published
            BF10 under the medium prior, by effect. An effect that is absent is not compared.
        tolerance
            The largest ratio between a study's factor and the published one, in either direction.

        Returns
        -------
        Studies
            The studies that match every factor in `published`.
        """
        ratios = self.bayes_factors[published.index] / published
        is_kept = ((ratios < tolerance) & (ratios > 1 / tolerance)).all(axis=1)
        return Studies(self.truth[is_kept], self.counts[is_kept], self.bayes_factors[is_kept])


def draw_true_values(
    study_count: int,
    prior: Mapping[str, tuple[float, float]] = PRIOR,
    seed: int | np.random.Generator | None = None,
) -> pd.DataFrame:
    """Draw the median person's parameters for each study, uniformly within the `prior` limits."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: rng.uniform(*prior[name], study_count) for name in prior})


def simulate_pooled_counts(
    truth: pd.DataFrame, sd: float = PERSON_SD, seed: int | np.random.Generator | None = None
) -> pd.DataFrame:
    """Draw the pooled counts of a study of the paper's size, for each row of `truth`.

    The counts are multinomial about the population means. That omits the small excess variance
    from each person's second answer in a tree.
    """
    probits = ndtri(truth[list(TREE.parameters)].to_numpy())
    probabilities = TREE.compute_probabilities(
        ndtr(pooled_evidence.compute_attenuation(sd) * probits)
    )
    counts = TREE.draw_counts(probabilities, PEOPLE * TRIALS_PER_TREE, np.random.default_rng(seed))
    return pd.DataFrame(counts, truth.index, list(TREE.labels))


def matches_description(counts: pd.DataFrame) -> pd.Series:
    """Return whether each row of pooled counts fits the paper's description of its Figure 2.

    Belief raises the rate of yes, and more on invalid problems than on valid ones. The four rates
    of dont_know lie within `MAX_DONT_KNOW_RANGE` of each other.
    """
    valid_rise = counts["valid_believable_yes"] - counts["valid_unbelievable_yes"]
    invalid_rise = counts["invalid_believable_yes"] - counts["invalid_unbelievable_yes"]
    dont_know_rates = counts.filter(like="dont_know").to_numpy() / (PEOPLE * TRIALS_PER_TREE)
    is_level = np.ptp(dont_know_rates, axis=1) < MAX_DONT_KNOW_RANGE
    return (valid_rise > 0) & (invalid_rise > valid_rise) & is_level


def analyze_studies(
    truth: pd.DataFrame,
    counts: pd.DataFrame,
    estimates: Mapping[str, float],
    sd: float = PERSON_SD,
) -> Studies:
    """Keep the studies that give the published estimates, and approximate their Bayes factors.

    Parameters
    ----------
    truth, counts
        The results of `draw_true_values` and `simulate_pooled_counts`.
    estimates
        Published estimates, by parameter. A study must be within `ESTIMATE_TOLERANCE` of each.
    sd
        The assumed standard deviation of people's probits.

    Returns
    -------
    Studies
        The studies that match `estimates`.
    """
    posterior = pooled_evidence.approximate_posterior(counts.to_numpy(float), sd=sd)
    errors = pooled_evidence.compute_estimates(posterior)[list(estimates)] - pd.Series(estimates)
    is_kept = (errors.abs() < ESTIMATE_TOLERANCE).all(axis=1).to_numpy()
    kept_counts = counts[is_kept]
    factors = pooled_evidence.approximate_bayes_factors(kept_counts.to_numpy(float), sd=sd)
    return Studies(truth[is_kept], kept_counts, factors.set_axis(kept_counts.index))


def simulate_candidates(
    study_count: int,
    estimates: Mapping[str, float],
    prior: Mapping[str, tuple[float, float]] = PRIOR,
    sd: float = PERSON_SD,
    seed: int | np.random.Generator | None = None,
) -> Studies:
    """Simulate studies over a prior, and keep those that match the description and `estimates`.

    Parameters
    ----------
    study_count
        The number of studies to simulate.
    estimates
        As for `analyze_studies`.
    prior
        The limits of a uniform prior for each of the median person's parameters.
    sd
        The standard deviation of people's probits, in the simulation and in the analysis.
    seed
        Repeats the simulation.

    Returns
    -------
    Studies
        The matching studies. `Studies.select` compares their Bayes factors with published ones.
    """
    rng = np.random.default_rng(seed)
    truth_batches = []
    count_batches = []
    for first in range(0, study_count, BATCH_SIZE):
        truth = draw_true_values(min(BATCH_SIZE, study_count - first), prior, rng)
        counts = simulate_pooled_counts(truth, sd, rng)
        is_kept = matches_description(counts)
        truth_batches.append(truth[is_kept])
        count_batches.append(counts[is_kept])
    truth = pd.concat(truth_batches, ignore_index=True)
    counts = pd.concat(count_batches, ignore_index=True)
    return analyze_studies(truth, counts, estimates, sd)
