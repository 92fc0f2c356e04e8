"""The endorsement model: the probability of answering "follows" to each conclusion.

For a conclusion c,

    P(follows c) = logistic(b₀ + b₁·strict(c) + b₂·atmosphere(c) + b₃·belief(c)).

The model is exploratory: its predictors were chosen on Tessler's endorsements, after more than
fifty variants had been tried. `compute_predictors` also gives the four that were not chosen.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from beliefbias import logic
from beliefbias.errors import InputError
from beliefbias.logic import QUANTIFIERS, TYPE_SETS, Sentence
from beliefbias.strength import exact

ALL_PREDICTORS = ("literal", "strict", "atmosphere", "belief", "echo", "valid", "universal")
PREDICTORS = ("strict", "atmosphere", "belief")
BY_INFORMATIVENESS = "AIEO"  # most informative first


@cache
def _tabulate_argument(premises: tuple[Sentence, ...], direction: str) -> np.ndarray:
    conclusions = logic.build_conclusions(direction=direction)
    return exact.tabulate_arguments(TYPE_SETS, [premises], conclusions)[:, 0]


def compute_truth_probabilities(
    log_prior: np.ndarray, premises: Sequence[Sentence], direction: str = "CA"
) -> np.ndarray:
    """Compute P(c is true | premises, no term is empty) for c in A, E, I and O.

    `log_prior` is log P(s) for each of `logic.TYPE_SETS`.
    """
    table = _tabulate_argument(tuple(premises), direction)
    is_allowed = table.any(axis=1) & np.isfinite(log_prior)
    if not is_allowed.any():
        raise InputError(
            f"The premises '{'; '.join(map(str, premises))}' are impossible under this prior, "
            "given that there is at least one A, one B and one C. Give more types a weight above "
            "0, or use more objects."
        )
    log_posterior = np.where(is_allowed, log_prior, -np.inf)
    weights = np.exp(log_posterior - log_posterior.max())
    # Exactly two of the four conclusions are true in any situation.
    return 2 * exact.compute_strength(weights, table)


def read_strictly(premise: Sentence) -> Sentence:
    """Read "some" and "not all" as "some but not all"."""
    if premise.quantifier in "IO":
        return premise._replace(quantifier="S")
    return premise


def find_atmosphere(syllogism: str) -> str:
    """Return the quantifier that is negative if either premise is, and particular if either is."""
    is_negative = "E" in syllogism or "O" in syllogism
    is_particular = "I" in syllogism or "O" in syllogism
    if is_particular:
        return "O" if is_negative else "I"
    return "E" if is_negative else "A"


def find_echo(syllogism: str) -> str:
    """Return the quantifier of the less informative premise."""
    return max(syllogism[:2], key=BY_INFORMATIVENESS.index)


def _encode_quantifiers(quantifiers: Sequence[str]) -> np.ndarray:
    return np.array([quantifier in quantifiers for quantifier in QUANTIFIERS], dtype=float)


def compute_predictors(
    prior: ArrayLike, syllogism: str, objects: int = exact.DEFAULT_OBJECTS, direction: str = "CA"
) -> dict[str, np.ndarray]:
    """Compute each of `ALL_PREDICTORS` for the conclusions A, E, I and O.

    Parameters
    ----------
    prior
        Weights of the types 000 to 111.
    syllogism
        A code such as ``"AI1"``.
    objects
        The number of objects in a situation.
    direction
        The conclusion's subject and predicate: ``"CA"`` or ``"AC"``.

    Returns
    -------
    dict of numpy.ndarray
        Four values for each predictor. ``literal``, ``strict`` and ``belief`` are the probability
        that the conclusion is true given the premises, their strict reading, and no premises. The
        other predictors are 0 or 1.

    Raises
    ------
    InputError
        If an argument is out of range, or the strict premises have probability 0.
    """
    premises = logic.get_premises(syllogism)
    strict_premises = [read_strictly(premise) for premise in premises]
    log_prior = exact.compute_set_log_probabilities(prior, objects)
    return {
        "literal": compute_truth_probabilities(log_prior, premises, direction),
        "strict": compute_truth_probabilities(log_prior, strict_premises, direction),
        "atmosphere": _encode_quantifiers(find_atmosphere(syllogism)),
        "belief": compute_truth_probabilities(log_prior, [], direction),
        "echo": _encode_quantifiers(find_echo(syllogism)),
        "valid": _encode_quantifiers(logic.valid_conclusions(syllogism, direction)),
        "universal": _encode_quantifiers("AE"),
    }


def compute_logistic(log_odds: np.ndarray) -> np.ndarray:
    """Compute 1 / (1 + exp(-log_odds)) without overflow."""
    return np.exp(-np.logaddexp(0, -log_odds))


def predict_endorsement(
    weights: Mapping[str, float], predictors: Mapping[str, np.ndarray]
) -> np.ndarray:
    """Compute the probability of answering "follows".

    Parameters
    ----------
    weights
        The ``intercept``, and a weight for each predictor that the model uses.
    predictors
        The values of the predictors, as from `compute_predictors`.

    Returns
    -------
    numpy.ndarray
        A probability for each conclusion. They need not sum to 1.
    """
    log_odds = np.full(len(predictors["literal"]), weights["intercept"])
    for name in ALL_PREDICTORS:
        if name in weights:
            log_odds = log_odds + weights[name] * predictors[name]
    return compute_logistic(log_odds)
