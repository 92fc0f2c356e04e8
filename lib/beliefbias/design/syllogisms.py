"""Which syllogisms best tell a prior with correlated properties from an independent one."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.special import logsumexp, rel_entr

from beliefbias import logic
from beliefbias.strength import exact
from beliefbias.strength.models import mix_guesses

EXTENDED_QUANTIFIERS = "AEIOMF"  # M is "most" and F is "few"
EXTENDED_SYLLOGISMS = tuple(
    first + second + figure
    for figure, first, second in product(logic.FIGURES, EXTENDED_QUANTIFIERS, EXTENDED_QUANTIFIERS)
)
DECISIVE_BAYES_FACTOR = 10


def decorrelate_prior(prior: np.ndarray) -> np.ndarray:
    """Return the prior with the same base rates and independent properties."""
    base_rates = exact.PROPERTIES @ prior.T
    return exact.base_rate_prior(*base_rates)


def predict_answers(
    prior: np.ndarray, syllogisms: Sequence[str], phi: float, options: str = "AEIO", n: int = 4
) -> np.ndarray:
    """Compute the probability of each answer, for sentences that may use "most" and "few".

    Parameters
    ----------
    prior
        Probabilities of the types 000 to 111, with shape (..., 8).
    syllogisms
        Codes from `EXTENDED_SYLLOGISMS`.
    phi
        The share of guesses.
    options
        The quantifiers of the conclusions on offer.
    n
        The number of objects in a situation.

    Returns
    -------
    numpy.ndarray
        Probabilities with shape (..., syllogism, option).
    """
    # "Most" and "few" depend on how many objects have each type, so sets of types do not suffice.
    situations, multiplicities = exact.enumerate_situations(n)
    probabilities = multiplicities * np.prod(prior[..., None, :] ** situations, axis=-1)
    premises = [logic.build_premises(code) for code in syllogisms]
    table = exact.tabulate_arguments(situations, premises, logic.build_conclusions(options))
    return mix_guesses(exact.compute_strength(probabilities, table), phi, 1 / len(options))


def compute_information(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Compute the bits that one answer is expected to give about which model produced it.

    Parameters
    ----------
    p, q
        The answer probabilities of two equally likely models, along the last axis.

    Returns
    -------
    numpy.ndarray
        Their Jensen-Shannon divergence, in bits.
    """
    mixture = (p + q) / 2
    nats = (rel_entr(p, mixture) + rel_entr(q, mixture)).sum(axis=-1) / 2
    return nats / np.log(2)


def _build_base_rate_grid(nodes_per_axis: int = 16) -> tuple[np.ndarray, np.ndarray]:
    """Return priors at the Gauss-Legendre nodes of three uniform base rates, and log weights."""
    nodes, weights = np.polynomial.legendre.leggauss(nodes_per_axis)
    rates = (nodes + 1) / 2
    log_weights = np.log(weights / 2)
    priors = exact.base_rate_prior(*np.meshgrid(rates, rates, rates))
    return priors.reshape(-1, 8), np.sum(np.meshgrid(*[log_weights] * 3), axis=0).ravel()


def simulate_success_rates(
    priors: np.ndarray,
    syllogisms: Sequence[str],
    people: Sequence[int],
    phi: float,
    options: str = "AEIO",
    studies: int = 200,
    seed: int = 0,
) -> np.ndarray:
    """Estimate how often a study favours the true model by a Bayes factor above 10.

    The two models are the measured priors, and independent properties with unknown base rates.
    Each simulated person answers one syllogism, drawn at random, in each domain.

    Parameters
    ----------
    priors
        The measured priors, with shape (domain, 8).
    syllogisms, phi, options
        As for `predict_answers`.
    people
        The sample sizes to simulate.
    studies
        The number of simulated studies of each size.
    seed
        The random seed.

    Returns
    -------
    numpy.ndarray
        A row for each sample size. The truth is the measured priors in the first column, and the
        decorrelated priors in the second.
    """
    grid_priors, grid_log_weights = _build_base_rate_grid()
    grid_answers = predict_answers(grid_priors, syllogisms, phi, options)
    log_grid_answers = np.log(grid_answers).reshape(len(grid_priors), -1)

    true_priors = np.array([priors, decorrelate_prior(priors)])
    true_answers = predict_answers(true_priors, syllogisms, phi, options)
    true_answers = true_answers.reshape(2, len(priors), -1)  # (truth, domain, syllogism and option)
    log_measured_answers = np.log(true_answers[0])
    cell_probabilities = exact.normalize(true_answers)

    rng = np.random.default_rng(seed)
    success_rates = []
    for sample_size in people:
        counts = rng.multinomial(sample_size, cell_probabilities, (studies, 2, len(priors)))
        log_measured = (counts * log_measured_answers).sum(axis=-1)
        log_grid = np.tensordot(counts, log_grid_answers.T, 1) + grid_log_weights
        log_independent = logsumexp(log_grid, axis=-1)
        log_bayes_factor = (log_measured - log_independent).sum(axis=-1)  # (study, truth)
        log_support_for_truth = log_bayes_factor * [1, -1]
        success_rates.append((log_support_for_truth > np.log(DECISIVE_BAYES_FACTOR)).mean(axis=0))
    return np.array(success_rates)
