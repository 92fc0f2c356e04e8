"""Posterior predictive checks: Klauer's T1 and T2, and one statistic for each person."""

import numpy as np
import xarray as xr

from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.terms import PARTICIPANT
from beliefbias.hierarchical.trace import iterate_probabilities, select_thinned_draws


def compute_chi_square(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return Σ (o - e)² / e over the last axis, leaving out the categories with e = 0."""
    terms = np.divide(
        (counts - expected) ** 2, expected, out=np.zeros(expected.shape), where=expected > 0
    )
    return terms.sum(axis=-1)


def compute_t1(counts: np.ndarray, expected: np.ndarray) -> float:
    """Return the chi-square statistic of the counts averaged over people."""
    return float(compute_chi_square(counts.mean(axis=0), expected.mean(axis=0)))


def compute_t2(counts: np.ndarray, covariance: np.ndarray) -> float:
    """Return Σ (S - C)² / √(Cₖₖ Cₗₗ), for observed covariance S and expected covariance C."""
    sd = np.sqrt(np.diag(covariance).clip(0))
    scale = np.outer(sd, sd)
    residual = np.cov(counts.T, bias=True) - covariance
    return float((residual[scale > 0] ** 2 / scale[scale > 0]).sum())


def compute_expected_covariance(
    specification: Specification, probabilities: np.ndarray
) -> np.ndarray:
    """Return how counts should covary over people: through their parameters, and by chance."""
    expected = specification.trials * probabilities
    person_expected = specification.participant_matrix @ expected
    person_count = len(person_expected)
    same_tree = specification.family.same_tree
    multinomial = np.diag(expected.sum(axis=0)) - same_tree * (expected.T @ probabilities)
    by_chance = (person_count - 1) / person_count * multinomial / person_count
    return np.cov(person_expected.T, bias=True) + by_chance


def compute_checks(specification: Specification, trace: xr.DataTree, seed: int) -> xr.Dataset:
    """Score the data, and a replicate of them, under each thinned draw.

    Returns
    -------
    xarray.Dataset
        T1 and T2 of the ``observed`` and the ``replicated`` counts, each replicate's ``totals``,
        and ``person_p``: how often a person's replicate fits at least as badly as their data.
    """
    merged = specification.merged
    rng = np.random.default_rng(seed)
    counts = merged.participant_counts.to_numpy()
    observed_scores = []
    replicated_scores = []
    totals = []
    exceedances = np.zeros(len(counts))
    for probabilities in iterate_probabilities(merged, trace):
        expected = merged.participant_matrix @ (merged.trials * probabilities)
        row_replicate = merged.family.draw_counts(probabilities, merged.trials, rng)
        replicate = merged.participant_matrix @ row_replicate
        covariance = compute_expected_covariance(merged, probabilities)
        observed_scores.append([compute_t1(counts, expected), compute_t2(counts, covariance)])
        replicated_scores.append(
            [compute_t1(replicate, expected), compute_t2(replicate, covariance)]
        )
        totals.append(row_replicate.sum(axis=0))
        exceedances += compute_chi_square(replicate, expected) >= compute_chi_square(
            counts, expected
        )

    shape = (trace["posterior"].sizes["chain"], -1)
    variables = {
        "observed": (("chain", "draw", "check"), np.reshape(observed_scores, (*shape, 2))),
        "replicated": (("chain", "draw", "check"), np.reshape(replicated_scores, (*shape, 2))),
        "totals": (("chain", "draw", "category"), np.reshape(totals, (*shape, counts.shape[1]))),
        "person_p": (PARTICIPANT, exceedances / len(totals)),
    }
    coordinates = {
        "chain": trace["posterior"]["chain"].values,
        "draw": select_thinned_draws(trace),
        "check": ["T1", "T2"],
        "category": list(merged.family.labels),
        PARTICIPANT: list(merged.participant_counts.index),
    }
    return xr.Dataset(variables, coordinates)
