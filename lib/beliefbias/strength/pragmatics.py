"""Pragmatic reasoners with real content. `catalog.CANDIDATES` lists the ten that are fitted.

Every candidate uses Experiment 1's priors, the paper's likelihood and the priors in
`models.PARAMETERS`, and has at most six parameters, n included.

The candidates are exploratory. An earlier exploration of the same endorsements, over several dozen
variants, suggested the listener and the mixture of guesses. `predict_literal` is their control.

Two non-empty terms stand in one of three relations: all, some but not all, or none. The functions
here pass on probabilities of those relations, with shape (..., syllogism, 3).
"""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import cache, lru_cache, partial
from itertools import product

import numpy as np

from beliefbias import logic
from beliefbias.errors import InputError
from beliefbias.logic import FIGURES, QUANTIFIERS, SYLLOGISMS, TYPE_SETS
from beliefbias.strength import endorsement, exact
from beliefbias.strength.exact import normalize
from beliefbias.strength.models import Items, Value, mix_guesses

RELATIONS = "ASE"  # as quantifiers of `logic`
IS_UNIVERSAL = np.array([True, True, False, False])
# The probabilities of concluding A, E, I and O (columns) from each relation (rows).
STRONG_CONCLUSIONS = np.array([[1, 0, 0, 0], [0, 0, 1 / 2, 1 / 2], [0, 1, 0, 0]])
WEAK_CONCLUSIONS = np.array([[0, 0, 1, 0], [0, 0, 1 / 2, 1 / 2], [0, 0, 0, 1]])


class Reading(Enum):
    """The relations (columns) that each of the quantifiers A, E, I and O (rows) allows."""

    LITERAL = ((1, 0, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1))
    STRICT = ((1, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 0))  # I and O mean "some but not all"
    IGNORED = ((1, 1, 1), (1, 1, 1), (1, 1, 1), (1, 1, 1))

    @property
    def matrix(self) -> np.ndarray:
        """The same as an array."""
        return np.array(self.value)


@cache
def _tabulate_relations() -> np.ndarray:
    """Tabulate the arguments whose premises and conclusions each state one relation."""
    premises = [
        logic.build_premises(first + second + figure)
        for figure, first, second in product(FIGURES, RELATIONS, RELATIONS)
    ]
    table = exact.tabulate_arguments(TYPE_SETS, premises, logic.build_conclusions(RELATIONS))
    return table.reshape(len(TYPE_SETS), len(FIGURES), 3, 3, 3)


@lru_cache(maxsize=4096)
def _compute_joint_by_figure(prior: tuple[float, ...], n: int, gamma: float) -> np.ndarray:
    log_probabilities = exact.compute_set_log_probabilities(np.array(prior) ** gamma, n)
    return exact.compute_joint(np.exp(log_probabilities), _tabulate_relations())


def _compute_joint(items: Items, n: int, gamma: float) -> np.ndarray:
    """Compute P(first premise's relation, second's, C-A relation) for each syllogism."""
    figure_indices = [int(code[2]) - 1 for code in items.syllogisms]
    return _compute_joint_by_figure(items.prior, n, gamma)[figure_indices]


def _map_distinct(
    compute: Callable[[int, float], np.ndarray], n: Value, gamma: Value = 1.0
) -> np.ndarray:
    """Broadcast ``compute(n, gamma)``, calling it once for each distinct pair of values."""
    # np.unique is much faster on complex numbers than on rows.
    pairs = np.atleast_2d(n + 1j * gamma)[..., 0, 0]
    distinct_pairs, inverse = np.unique(pairs, return_inverse=True)
    results = np.array([compute(int(pair.real), pair.imag) for pair in distinct_pairs])
    return results[inverse.reshape(pairs.shape)]


def _get_quantifier_indices(items: Items, premise_index: int) -> np.ndarray:
    return np.array([QUANTIFIERS.index(code[premise_index]) for code in items.syllogisms])


@lru_cache(maxsize=4096)
def _condition_on_premises(items: Items, reading: Reading, n: int, gamma: float) -> np.ndarray:
    first = reading.matrix[_get_quantifier_indices(items, 0)]
    second = reading.matrix[_get_quantifier_indices(items, 1)]
    joint = np.einsum("sijk,si,sj->sk", _compute_joint(items, n, gamma), first, second)
    if not joint.any(axis=-1).all():
        raise InputError(
            f"On a {reading.name.lower()} reading, the premises are impossible under this prior. "
            "Give more types a weight above 0, use more objects, or try another model."
        )
    return normalize(joint)


def compute_relation_posterior(
    items: Items, reading: Reading, n: Value, gamma: Value = 1.0
) -> np.ndarray:
    """Compute P(relation of C to A | premises), with the prior raised to the power `gamma`."""
    return _map_distinct(partial(_condition_on_premises, items, reading), n, gamma)


def compute_relation_prior(items: Items, n: Value, gamma: Value = 1.0) -> np.ndarray:
    """Compute P(relation of C to A), given only that no term is empty."""
    return compute_relation_posterior(items, Reading.IGNORED, n, gamma)


def compute_listener_posterior(items: Items, n: Value, alpha: Value) -> np.ndarray:
    """Compute P(relation of C to A | premises) for an informative speaker.

    The speaker picks a true pair of premises in proportion to ``P(pair is true) ** -alpha``.
    """
    literal = Reading.LITERAL.matrix
    is_true = np.kron(literal, literal)  # (pair of quantifiers, pair of relations)
    stated_pairs = 4 * _get_quantifier_indices(items, 0) + _get_quantifier_indices(items, 1)

    def compute_pair_joint(n: int, gamma: float) -> np.ndarray:
        return _compute_joint(items, n, gamma).reshape(-1, 9, 3)

    def compute_truth_probability(n: int, gamma: float) -> np.ndarray:
        return compute_pair_joint(n, gamma).sum(axis=-1) @ is_true.T

    joint = _map_distinct(compute_pair_joint, n)
    informativeness = np.maximum(_map_distinct(compute_truth_probability, n), 1e-30) ** -alpha
    # The stated pair's own informativeness is the same in every situation, so it cancels.
    speaker = is_true[stated_pairs] / (informativeness @ is_true)
    return normalize(np.einsum("...r,...rk->...k", speaker, joint))


def choose_conclusion(relations: np.ndarray, omega: Value = 1 / 2) -> np.ndarray:
    """Say "all" or "none", when true, with probability `omega`; else "some" or "not all"."""
    weak = np.tensordot(relations, WEAK_CONCLUSIONS, 1)
    return weak + omega * np.tensordot(relations, STRONG_CONCLUSIONS - WEAK_CONCLUSIONS, 1)


def compute_guesses(
    items: Items, believed: np.ndarray, belief: Value, echo: Value, omega: Value | None = None
) -> np.ndarray:
    """Follow belief, echo the less informative premise, or pick at random.

    An echo repeats that premise's quantifier. Given `omega`, it instead carries the premise's
    relation over to C and A and concludes from that, so "some" may yield "not all".
    """
    weaker = [endorsement.find_echo(code) for code in items.syllogisms]
    weaker_indices = [QUANTIFIERS.index(quantifier) for quantifier in weaker]
    if omega is None:
        echoed = np.eye(4)[weaker_indices]
    else:
        echoed = choose_conclusion(Reading.STRICT.matrix[weaker_indices], omega)
    return belief * believed + (1 - belief) * (echo * echoed + (1 - echo) / 4)


def compute_pragmatic_strength(
    literal: np.ndarray, believed: np.ndarray, alpha: Value
) -> np.ndarray:
    """Apply Tessler and Goodman's reasoner to strengths of shape (..., 16 pairs, conclusion)."""
    reasoner = normalize(literal**alpha)
    experimenter = reasoner / np.maximum(reasoner.sum(axis=-2, keepdims=True), 1e-300)
    return normalize(experimenter * believed)


def compute_belief(prior: tuple[float, ...], n: Value) -> np.ndarray:
    """Compute the strengths of A, E, I and O with no premises, with shape (..., 1, 4)."""
    any_syllogism = Items(SYLLOGISMS[:1], prior)
    return choose_conclusion(compute_relation_prior(any_syllogism, n))


def predict_literal(items: Items, n: Value, phi: Value, belief: Value, echo: Value) -> np.ndarray:
    """The paper's reasoner with the candidates' guesses, and no pragmatics."""
    reasoned = choose_conclusion(compute_relation_posterior(items, Reading.LITERAL, n))
    believed = choose_conclusion(compute_relation_prior(items, n))
    guessed = compute_guesses(items, believed, belief, echo)
    return mix_guesses(reasoned, phi, guessed)


def predict_rsa(items: Items, n: Value, phi: Value, alpha: Value) -> np.ndarray:
    """The 2014 reasoner given measured priors: the extension that the paper itself points to."""
    figures = {code[2] for code in items.syllogisms}
    alternatives = replace(items, syllogisms=tuple(s for s in SYLLOGISMS if s[2] in figures))

    def compute_literal_by_figure(n: int, gamma: float) -> np.ndarray:
        relations = compute_relation_posterior(alternatives, Reading.LITERAL, n, gamma)
        return choose_conclusion(relations).reshape(-1, 16, 4)

    literal = _map_distinct(compute_literal_by_figure, n)
    believed = compute_belief(items.prior, n)[..., None, :, :]
    pragmatic = compute_pragmatic_strength(literal, believed, np.expand_dims(alpha, -1))
    indices = [alternatives.syllogisms.index(code) for code in items.syllogisms]
    figure_indices, pair_indices = np.divmod(indices, 16)
    return mix_guesses(pragmatic[..., figure_indices, pair_indices, :], phi)


def predict_scalar(items: Items, n: Value, phi: Value, omega: Value) -> np.ndarray:
    """The smallest change that gives all over some: prefer the stronger of two true conclusions."""
    relations = compute_relation_posterior(items, Reading.LITERAL, n)
    return mix_guesses(choose_conclusion(relations, omega), phi)


def predict_listener(
    items: Items,
    n: Value,
    phi: Value,
    alpha: Value,
    belief: Value,
    echo: Value,
    omega: Value = 1 / 2,
) -> np.ndarray:
    """Ask why the speaker chose these premises. Without omega, the earlier exploration's best."""
    reasoned = choose_conclusion(compute_listener_posterior(items, n, alpha), omega)
    believed = choose_conclusion(compute_relation_prior(items, n), omega)
    guessed = compute_guesses(items, believed, belief, echo)
    return mix_guesses(reasoned, phi, guessed)


def predict_gricean(
    items: Items,
    n: Value,
    phi: Value,
    omega: Value,
    belief: Value,
    echo: Value,
    gamma: Value = 1.0,
    mood: bool = False,
) -> np.ndarray:
    """Hear "some" as "some but not all": much as a decisive listener does, with no alpha.

    The spare parameter can be gamma, since averaged slider ratings are probably flatter than the
    beliefs behind them.
    """
    reasoned = choose_conclusion(compute_relation_posterior(items, Reading.STRICT, n, gamma), omega)
    believed = choose_conclusion(compute_relation_prior(items, n, gamma), omega)
    guessed = compute_guesses(items, believed, belief, echo, omega if mood else None)
    return mix_guesses(reasoned, phi, guessed)


def predict_cautious(
    items: Items,
    n: Value,
    phi: Value,
    alpha: Value,
    omega: Value,
    belief: Value,
    echo: Value,
    mood: bool = False,
) -> np.ndarray:
    """Say the strongest thing that you are sure of: the task asks what follows, not what may."""

    def choose_cautiously(relations: np.ndarray) -> np.ndarray:
        preference = np.where(IS_UNIVERSAL, omega, 1 - omega)
        return normalize(choose_conclusion(relations) ** alpha * preference)

    reasoned = choose_cautiously(compute_relation_posterior(items, Reading.STRICT, n))
    believed = choose_cautiously(compute_relation_prior(items, n))
    guessed = compute_guesses(items, believed, belief, echo, omega if mood else None)
    return mix_guesses(reasoned, phi, guessed)
