"""How often three methods report an effect of belief on reasoning, and a response bias.

Counts have the shape (studies, people, validity, believability, response) of `design.reasoners`.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import ttest_1samp

from beliefbias import clustering
from beliefbias.design import studies
from beliefbias.design.reasoners import Reasoner, simulate_responses
from beliefbias.errors import ConvergenceError, InputError

ALPHA = 1 - clustering.LEVEL
MIN_ANSWERS = 1000  # with fewer, a rating may go unused, which `_fit_curves` does not handle
PEOPLE_PER_BATCH = 40_000
MAX_ITERATIONS = 100
DIFFERENCE_STEP = 1e-6


class Reports(NamedTuple):
    """For each study, whether a method's 5% test reports each effect of belief."""

    reasoning: np.ndarray
    response_bias: np.ndarray


def analyze_binary(counts: np.ndarray) -> Reports:
    """Apply the classic analysis of acceptance rates, by t tests over people.

    The interaction of validity and believability counts as an effect on reasoning, and the main
    effect of believability as a response bias.
    """
    acceptance = counts[..., 0] / counts.sum(axis=-1)
    belief_effects = acceptance[..., 0] - acceptance[..., 1]
    interaction = belief_effects[..., 1] - belief_effects[..., 0]
    main_effect = belief_effects.mean(axis=-1)
    return Reports(
        ttest_1samp(interaction, 0, axis=1).pvalue < ALPHA,
        ttest_1samp(main_effect, 0, axis=1).pvalue < ALPHA,
    )


def analyze_ternary(counts: np.ndarray) -> Reports:
    """Apply the ternary tree's likelihood-ratio tests: of both r together, and of g."""
    categories = counts.reshape(*counts.shape[:2], -1).astype(float)
    return Reports(
        studies.compute_likelihood_ratio_tests(categories, "r").p < ALPHA,
        studies.compute_likelihood_ratio_tests(categories, "g").p < ALPHA,
    )


def _compute_curve_values(parameters: np.ndarray) -> np.ndarray:
    """Map (mu, log sigma, criteria) to the rating probabilities, then d_a and the bias."""
    mu = parameters[..., :1]
    sigma = np.exp(parameters[..., 1:2])
    criteria = parameters[..., 2:]
    z_scores = np.stack([(mu - criteria) / sigma, -criteria], axis=-2)
    probabilities = np.diff(ndtr(z_scores), prepend=0, append=1)
    d_a = mu / np.sqrt((1 + sigma**2) / 2)
    bias = z_scores[..., criteria.shape[-1] // 2].mean(axis=-1, keepdims=True)
    return np.concatenate([probabilities.reshape(*mu.shape[:-1], -1), d_a, bias], axis=-1)


def _fit_curves(pooled: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit signal detection to each (validity, rating) table at once, by Fisher scoring.

    Returns the probabilities, the two measures (d_a and bias), and the change in each measure for
    one more answer in each category.
    """
    counts = pooled.reshape(len(pooled), -1)
    trials = np.repeat(pooled.sum(axis=-1), pooled.shape[-1], axis=-1)
    cumulative = (pooled + 0.5).cumsum(axis=-1)
    z_scores = ndtri(cumulative[..., :-1] / cumulative[..., -1:])
    mu = (z_scores[:, 0] - z_scores[:, 1]).mean(axis=-1)
    parameters = np.column_stack([mu, np.zeros_like(mu), -z_scores[:, 1]])
    offsets = DIFFERENCE_STEP * np.eye(parameters.shape[1])
    for _ in range(MAX_ITERATIONS):
        values = _compute_curve_values(parameters)
        shifted_values = _compute_curve_values(parameters[:, None] + offsets)
        derivatives = (shifted_values - values[:, None]) / DIFFERENCE_STEP
        probabilities, measures = np.split(values, [-2], axis=-1)
        jacobian, measure_gradients = np.split(derivatives, [-2], axis=-1)
        scores = jacobian / probabilities[:, None]
        information = (scores * trials[:, None]) @ jacobian.mT
        influence = np.linalg.solve(information, scores)
        step = np.matvec(influence, counts)
        if np.abs(step).max() < 1e-5:
            return probabilities, measures, influence.mT @ measure_gradients
        parameters += step
    raise ConvergenceError(f"A rating curve did not converge in {MAX_ITERATIONS} iterations.")


def estimate_rating_effects(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Estimate belief's effects on accuracy and on bias, as `sdt.fit_counts` does for one study.

    Parameters
    ----------
    counts
        Counts of an even number of ratings.

    Returns
    -------
    differences, margins
        Believable minus unbelievable, and the half-width of its 95% interval clustered by person.
        Each is (studies, 2): d_a, and the mean of z(H) and z(F) at the middle criterion.
    """
    pooled = counts.sum(axis=1)
    believable_p, believable, believable_influence = _fit_curves(pooled[:, :, 0])
    unbelievable_p, unbelievable, unbelievable_influence = _fit_curves(pooled[:, :, 1])
    probabilities = np.concatenate([believable_p, unbelievable_p], axis=1)
    influences = np.concatenate([believable_influence, -unbelievable_influence], axis=1)
    person_counts = counts.swapaxes(2, 3).reshape(*counts.shape[:2], -1).astype(float)
    same_group = np.kron(np.eye(studies.PROBLEM_KIND_COUNT), np.ones((counts.shape[-1],) * 2))
    margins = []
    for study, p, influence in zip(person_counts, probabilities, influences, strict=True):
        scale = clustering.estimate_scale(study, same_group, p, influence)
        margins.append(scale.quantile * scale.standard_error)
    return believable - unbelievable, np.array(margins)


def analyze_ratings(counts: np.ndarray) -> Reports:
    """Apply signal detection: a change in d_a is reasoning, and one in the criterion is bias."""
    differences, margins = estimate_rating_effects(counts)
    return Reports(*(np.abs(differences) > margins).T)


METHODS = {
    "yes/no interaction": analyze_binary,
    "ternary tree": analyze_ternary,
    "signal detection": analyze_ratings,
}


def estimate_report_rates(
    reasoner: Reasoner, people: int, trials: int, study_count: int = 1000, seed: int | None = None
) -> pd.DataFrame:
    """Simulate studies of one reasoner, and analyze each by the three methods.

    Parameters
    ----------
    reasoner
        The population, from `design.reasoners`.
    people, trials
        The people in a study, and each one's trials over the four kinds of problem.
    study_count
        The number of studies.
    seed
        Repeats the simulation.

    Returns
    -------
    pandas.DataFrame
        A row for each `method` and `effect`, with the `rate` at which the effect is reported and
        its Monte Carlo standard `error`.

    Raises
    ------
    InputError
        If a setting is outside its range.
    """
    if trials <= 0 or trials % studies.PROBLEM_KIND_COUNT:
        raise InputError(f"trials must be a positive multiple of 4, got {trials}.")
    if people < 2 or people * trials < MIN_ANSWERS:
        raise InputError(
            f"people must be at least 2 and people * trials at least {MIN_ANSWERS:,}, "
            f"got people={people} and trials={trials}."
        )
    if study_count < 1:
        raise InputError(f"study_count must be at least 1, got {study_count}.")
    rng = np.random.default_rng(seed)
    trials_per_cell = trials // studies.PROBLEM_KIND_COUNT
    batch_size = max(PEOPLE_PER_BATCH // people, 1)
    report_counts = np.zeros((len(METHODS), len(Reports._fields)))
    for first in range(0, study_count, batch_size):
        size = min(batch_size, study_count - first)
        responses = simulate_responses(reasoner, people, trials_per_cell, size, rng)
        for row, analyze, counts in zip(report_counts, METHODS.values(), responses, strict=True):
            row += np.sum(analyze(counts), axis=1)
    effects = ["reasoning", "response bias"]
    index = pd.MultiIndex.from_product([METHODS, effects], names=["method", "effect"])
    errors = studies.compute_rate_error(report_counts.ravel(), study_count)
    return pd.DataFrame({"rate": report_counts.ravel() / study_count, "error": errors}, index)
