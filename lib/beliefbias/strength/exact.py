"""Argument strength: how probable each conclusion is, given a prior and two premises.

For situations s, premises u and conclusions c,

    strength(c | u)  ∝  Σ_s  P(s) · [u is true in s] · P(c | s),

where P(c | s) is uniform over the conclusions that are true in s. `tabulate_arguments` gives the
last two factors, and `compute_strength` the sum. Every model in the package is built on them.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations_with_replacement
from math import factorial

import numpy as np
from numpy.typing import ArrayLike

from beliefbias import logic
from beliefbias.errors import InputError
from beliefbias.logic import HAS, SYLLOGISMS, TYPE_SETS, Sentence

MAX_OBJECTS = 10_000
DEFAULT_OBJECTS = 4
PROPERTIES = np.array(list(HAS.values()))  # (property, type)


def normalize(weights: np.ndarray) -> np.ndarray:
    """Scale the last axis to sum to one."""
    return weights / weights.sum(axis=-1, keepdims=True)


def base_rate_prior(
    a: ArrayLike, b: ArrayLike | None = None, c: ArrayLike | None = None
) -> np.ndarray:
    """Compute the prior over types in which A, B and C are independent.

    Parameters
    ----------
    a, b, c
        The probability of each property. `b` and `c` default to `a`. Arrays broadcast.

    Returns
    -------
    numpy.ndarray
        The probabilities of the types 000 to 111, with shape (..., 8).

    Raises
    ------
    InputError
        If a base rate is outside [0, 1].
    """
    b = a if b is None else b
    c = a if c is None else c
    rates = np.stack(np.broadcast_arrays(a, b, c), axis=-1)[..., None]
    in_range = (rates >= 0) & (rates <= 1)
    if not in_range.all():
        raise InputError(f"A base rate must be in [0, 1], got {rates[~in_range][0]:g}.")
    return np.where(PROPERTIES, rates, 1 - rates).prod(axis=-2)


def validate_prior(prior: ArrayLike) -> np.ndarray:
    """Return the weights of the eight types as probabilities, or raise `InputError`."""
    weights = np.atleast_1d(np.asarray(prior, dtype=float))
    if weights.shape[-1] != 8:
        raise InputError(
            f"prior must have 8 weights, for types 000 to 111, got {weights.shape[-1]}."
        )
    is_valid = np.isfinite(weights) & (weights >= 0)
    if not is_valid.all():
        raise InputError(f"prior must be finite and not negative, got {weights[~is_valid][0]:g}.")
    if not weights.any(axis=-1).all():
        raise InputError("prior must have a weight above 0, got 0 for all 8 types.")
    return normalize(weights / weights.max(axis=-1, keepdims=True))  # the sum could overflow


def validate_object_count(objects: int, limit: int = MAX_OBJECTS) -> int:
    """Return `objects` as an integer from 1 to `limit`, or raise `InputError`."""
    if not (1 <= objects <= limit and objects == int(objects)):
        raise InputError(f"objects must be an integer from 1 to {limit:,}, got {objects}.")
    return int(objects)


def compute_set_log_probabilities(prior: ArrayLike, objects: int) -> np.ndarray:
    """Compute log P(s) for each of `logic.TYPE_SETS`: that exactly those types are present.

    The recursion adds one object at a time. Unlike inclusion-exclusion, it never subtracts, so
    it keeps its precision for rare types.
    """
    with np.errstate(divide="ignore"):
        log_prior = np.log(validate_prior(prior))
    log_draw = np.where(TYPE_SETS, log_prior[..., None, :], -np.inf)  # (..., set, type)
    set_without_type = np.arange(256)[:, None] & ~(1 << np.arange(8))
    log_probability = np.where(TYPE_SETS.any(axis=1), -np.inf, 0.0)  # with no objects
    for _ in range(validate_object_count(objects)):
        # The newest object has one of the set's types, which was either present already or not.
        present = log_probability[..., None]
        absent = log_probability[..., set_without_type]
        log_probability = np.logaddexp.reduce(np.logaddexp(present, absent) + log_draw, axis=-1)
    return log_probability


@cache
def enumerate_situations(objects: int) -> tuple[np.ndarray, np.ndarray]:
    """List every array of type counts that sums to `objects`, with its multinomial coefficient."""
    object_types = np.array(list(combinations_with_replacement(range(8), objects)))
    situations = (object_types[..., None] == np.arange(8)).sum(axis=1)
    factorials = np.array([factorial(count) for count in range(objects + 1)], dtype=float)
    return situations, factorials[objects] / factorials[situations].prod(axis=1)


def evaluate_as_printed(sentence: Sentence, situations: np.ndarray) -> np.ndarray:
    """Evaluate with the paper's erratum: "all A are B" means that every object is A and B."""
    other_objects = situations @ ~(HAS[sentence.subject] & HAS[sentence.predicate])
    match sentence.quantifier:
        case "A":
            return other_objects == 0
        case "O":
            return other_objects > 0
    return logic.evaluate_sentence(sentence, situations)


def tabulate_arguments(
    situations: np.ndarray,
    premises: Sequence[Sequence[Sentence]],
    conclusions: Sequence[Sentence],
    nonempty: bool = True,
    evaluate: Callable[[Sentence, np.ndarray], np.ndarray] = logic.evaluate_sentence,
) -> np.ndarray:
    """Tabulate [u is true in s] · P(c | s).

    Parameters
    ----------
    situations
        Counts of each type, with shape (situation, 8).
    premises
        The premises u of each argument: usually a pair, or none for the prior.
    conclusions
        The conclusions c. At least one must be true in each situation.
    nonempty
        Whether the premises are false when a term is empty.
    evaluate
        The truth of a sentence in each situation.

    Returns
    -------
    numpy.ndarray
        A table with shape (situation, premises, conclusion).
    """
    allowed = np.ones((len(situations), len(premises)), dtype=bool)
    for index, sentences in enumerate(premises):
        for sentence in sentences:
            allowed[:, index] &= evaluate(sentence, situations)
    if nonempty:
        allowed &= logic.has_nonempty_terms(situations)[:, None]
    is_true = np.column_stack([evaluate(conclusion, situations) for conclusion in conclusions])
    return allowed[:, :, None] * normalize(is_true)[:, None, :]


def compute_joint(probabilities: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Sum a table from `tabulate_arguments` over situations, weighted by P(s): P(u, c)."""
    joint = probabilities @ table.reshape(len(table), -1)
    return joint.reshape((*probabilities.shape[:-1], *table.shape[1:]))


def compute_strength(probabilities: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Compute P(c | u) from P(s), with shape (..., situation), and a `tabulate_arguments` table."""
    return normalize(compute_joint(probabilities, table))


def argument_strength(
    prior: ArrayLike,
    syllogisms: str | Sequence[str] = SYLLOGISMS,
    objects: int = DEFAULT_OBJECTS,
    *,
    direction: str = "CA",
    nonempty: bool = True,
    erratum: bool = False,
) -> np.ndarray:
    """Compute the exact strengths of the conclusions A, E, I and O.

    Parameters
    ----------
    prior
        Weights of the types 000 to 111, with shape (..., 8).
    syllogisms
        A code such as ``"AI1"``, or a sequence of codes.
    objects
        The number of objects in a situation.
    direction
        The conclusion's subject and predicate: ``"CA"`` or ``"AC"``.
    nonempty
        Whether each of A, B and C must have a member.
    erratum
        Read "all A are B" as the paper prints it: every object is both A and B.

    Returns
    -------
    numpy.ndarray
        Strengths with shape (..., syllogism, 4), or (..., 4) for a single code.

    Raises
    ------
    InputError
        If an argument is out of range, or the premises have probability 0.

    Examples
    --------
    >>> argument_strength(base_rate_prior(0.25), "AA1").tolist()
    [0.5, 0.0, 0.5, 0.0]
    """
    codes = [syllogisms] if isinstance(syllogisms, str) else list(syllogisms)
    premises = [logic.get_premises(code) for code in codes]
    conclusions = logic.build_conclusions(direction=direction)
    evaluate = evaluate_as_printed if erratum else logic.evaluate_sentence
    tables = tabulate_arguments(TYPE_SETS, premises, conclusions, nonempty, evaluate)
    log_probability = compute_set_log_probabilities(prior, objects)

    strengths = []
    for code, table in zip(codes, tables.swapaxes(0, 1), strict=True):
        # Rescale by the most probable allowed situation, since P(u) can underflow.
        log_posterior = np.where(table.any(axis=1), log_probability, -np.inf)
        log_scale = log_posterior.max(axis=-1, keepdims=True)
        if np.isinf(log_scale).any():
            raise InputError(_describe_impossible_premises(code, objects))
        strengths.append(compute_strength(np.exp(log_posterior - log_scale), table))
    return strengths[0] if isinstance(syllogisms, str) else np.stack(strengths, axis=-2)


def _describe_impossible_premises(code: str, objects: int) -> str:
    message = (
        f"The premises of {code} are impossible under this prior, given that there is at least "
        "one A, one B and one C. Give more types a weight above 0"
    )
    if objects < len(logic.TYPES):
        return f"{message}, or use more than {objects} objects."
    return f"{message}."
