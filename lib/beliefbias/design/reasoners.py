"""Simulated reasoners in whom the locus of belief is known, answering in three response formats.

Arrays have the shape (..., validity, believability, response). Validity is (valid, invalid) and
believability is (believable, unbelievable), as in the ternary tree. Responses run from the
strongest acceptance to the strongest rejection.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from beliefbias import logic
from beliefbias.strength.exact import argument_strength

TRAIT_COUNT = 4
PROBIT_SD = 0.5
# The shares of high, medium and low confidence.
REASONED_CONFIDENCE = np.array([0.6, 0.3, 0.1])
GUESSED_CONFIDENCE = np.full(3, 1 / 3)
# A signal detector's five criteria, from the highest, relative to the middle one.
CRITERION_OFFSETS = np.array([0.7, 0.25, 0.0, -0.25, -0.7])
ACCURACY_SD = 0.4
CRITERION_SD = 0.3

type Pair = tuple[float, float]  # believable, unbelievable


class Responses(NamedTuple):
    """Probabilities or counts in each format: yes/no, yes/dont_know/no, and six ratings."""

    binary: np.ndarray
    ternary: np.ndarray
    ratings: np.ndarray


class Reasoner(Protocol):
    """A population of reasoners."""

    def compute_probabilities(self, traits: np.ndarray) -> Responses:
        """Compute each person's probabilities from standard normal traits, (..., TRAIT_COUNT)."""
        ...


def _vary_probability(median: ArrayLike, trait: np.ndarray) -> np.ndarray:
    """Return (..., believability) probabilities. A trait moves both believabilities alike."""
    return ndtr(ndtri(np.broadcast_to(median, 2)) + PROBIT_SD * trait[..., None])


def _add_guesses(yes: np.ndarray, no: np.ndarray, n: np.ndarray, g: np.ndarray) -> Responses:
    """Complete the probabilities of a reasoned `yes` and `no` with the tree's response stage."""
    n = n[..., None, :]
    g = g[..., None, :]
    uncertain = 1 - yes - no
    guessed_yes = uncertain * g
    guessed_no = uncertain * (1 - g)
    binary = [yes + guessed_yes, no + guessed_no]
    ternary = [yes + (1 - n) * guessed_yes, uncertain * n, no + (1 - n) * guessed_no]
    accepting = yes[..., None] * REASONED_CONFIDENCE + guessed_yes[..., None] * GUESSED_CONFIDENCE
    rejecting = no[..., None] * REASONED_CONFIDENCE + guessed_no[..., None] * GUESSED_CONFIDENCE
    ratings = np.concatenate([accepting, rejecting[..., ::-1]], axis=-1)
    return Responses(np.stack(binary, axis=-1), np.stack(ternary, axis=-1), ratings)


@dataclass(frozen=True)
class ThresholdReasoner:
    """Finds the correct answer or else guesses, as in the ternary tree.

    Attributes
    ----------
    r_v, r_i, n, g
        The median person's parameters, for believable and unbelievable conclusions.
    """

    r_v: Pair = (0.37, 0.37)
    r_i: Pair = (0.17, 0.17)
    n: Pair = (0.2, 0.2)
    g: Pair = (0.55, 0.55)

    def compute_probabilities(self, traits: np.ndarray) -> Responses:
        """Compute each person's probabilities from standard normal traits."""
        r_v = _vary_probability(self.r_v, traits[..., 0])
        r_i = _vary_probability(self.r_i, traits[..., 1])
        n = _vary_probability(self.n, traits[..., 2])
        g = _vary_probability(self.g, traits[..., 3])
        zeros = np.zeros_like(r_v)
        return _add_guesses(np.stack([r_v, zeros], axis=-2), np.stack([zeros, r_i], axis=-2), n, g)


@dataclass(frozen=True)
class SignalDetector:
    """Compares a normal signal of unit variance with criteria. Ratings 3 and 4 are `dont_know`.

    Attributes
    ----------
    accuracy
        The mean person's distance between the valid and invalid distributions.
    criterion
        The mean person's middle criterion, measured from the distributions' midpoint.
    """

    accuracy: Pair = (0.7, 0.7)
    criterion: Pair = (-0.3, -0.3)

    def compute_probabilities(self, traits: np.ndarray) -> Responses:
        """Compute each person's probabilities from standard normal traits."""
        accuracy = np.array(self.accuracy) + ACCURACY_SD * traits[..., 0, None]
        criterion = np.array(self.criterion) + CRITERION_SD * traits[..., 1, None]
        distances = np.stack([accuracy / 2 - criterion, -accuracy / 2 - criterion], axis=-2)
        above = ndtr(distances[..., None] - CRITERION_OFFSETS)
        formats = [above[..., [2]], above[..., [1, 3]], above]
        return Responses(*(np.diff(rates, prepend=0, append=1) for rates in formats))


def _compute_truth_probability(structure: str, is_believable: bool) -> float:
    """Compute P(conclusion | premises) for "some trees are not oaks", or for its converse."""
    _, subject, predicate = logic.build_sentences(structure)[2]
    category, member = (subject, predicate) if is_believable else (predicate, subject)
    is_tree = logic.HAS[category]
    is_oak = logic.HAS[member]
    # Half of all things are trees, half of those are oaks, and almost no other thing is an oak.
    prior = np.select([is_tree, is_oak], [0.25, 0.01], default=0.49)
    strengths = argument_strength(prior, structure[:3], direction=subject + predicate)
    # Two conclusions are true in each situation, so a strength is half of a probability.
    return min(2 * strengths[list(logic.QUANTIFIERS).index("O")], 1.0)


@dataclass(frozen=True)
class BayesianReasoner:
    """Tessler's reasoner on Winiger et al.'s structures. Belief enters only through the prior.

    Attributes
    ----------
    phi
        The median person's probability of guessing. A guess ignores believability.
    n
        The median person's probability of `dont_know` in place of a guess.
    situation_count
        The situations that are sampled given the premises. The answer is yes if the conclusion
        is true in all of them.
    """

    phi: float = 0.5
    n: float = 0.2
    situation_count: int = 1

    def compute_acceptance(self) -> np.ndarray:
        """Compute P(yes | reasoning), (validity, believability), averaged over the structures."""
        truth_probabilities = np.array(
            [
                [_compute_truth_probability(structure, belief) for belief in (True, False)]
                for structure in logic.STRUCTURES
            ]
        )
        acceptance = truth_probabilities**self.situation_count
        is_valid = np.array([logic.is_valid(structure) for structure in logic.STRUCTURES])
        return np.stack([acceptance[is_valid].mean(axis=0), acceptance[~is_valid].mean(axis=0)])

    def compute_probabilities(self, traits: np.ndarray) -> Responses:
        """Compute each person's probabilities from standard normal traits."""
        reasoned = 1 - _vary_probability(self.phi, traits[..., 0])[..., None, :]
        n = _vary_probability(self.n, traits[..., 2])
        g = _vary_probability(0.5, traits[..., 3])
        acceptance = self.compute_acceptance()
        return _add_guesses(reasoned * acceptance, reasoned * (1 - acceptance), n, g)


def simulate_responses(
    reasoner: Reasoner,
    people: int,
    trials_per_cell: int,
    study_count: int,
    seed: int | np.random.Generator | None = None,
) -> Responses:
    """Simulate studies in which the same people answer in each format.

    Parameters
    ----------
    reasoner
        The population.
    people, trials_per_cell
        The people in a study, and each one's trials of each of the four kinds of problem.
    study_count
        The number of studies.
    seed
        Repeats the simulation.

    Returns
    -------
    Responses
        Counts, (studies, people, validity, believability, response).
    """
    rng = np.random.default_rng(seed)
    traits = rng.standard_normal((study_count, people, TRAIT_COUNT))
    probabilities = reasoner.compute_probabilities(traits)
    return Responses(*(rng.multinomial(trials_per_cell, p) for p in probabilities))
