"""What a model is, and the predictions of the paper's four models.

A prediction function gives the probability of endorsing A, E, I and O in one domain. Parameters
arrive as arrays that end in two axes of length one, so that one call evaluates many values and
returns an array of shape (..., syllogism, 4). The base-rate models also accept PyTensor variables.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from beliefbias import logic
from beliefbias.strength import exact

type Value = float | np.ndarray


@dataclass(frozen=True)
class Items:
    """Some syllogisms about one domain, and that domain's prior if it was measured."""

    syllogisms: tuple[str, ...]
    prior: tuple[float, ...] = ()


@dataclass(frozen=True)
class Model:
    """A prediction function with its free parameters.

    Attributes
    ----------
    predict
        Takes `Items`, then ``n`` and each free parameter by keyword.
    shared
        Keys of `PARAMETERS` that have one value for all domains. Without ``n``, n is fixed.
    per_domain
        Keys of `PARAMETERS` that have a value for each domain.
    needs_prior
        Whether `predict` reads the measured prior.
    max_objects
        The largest n that `predict` can compute quickly.
    """

    predict: Callable[..., np.ndarray]
    shared: tuple[str, ...]
    per_domain: tuple[str, ...] = ()
    needs_prior: bool = True
    max_objects: int = 15


@dataclass(frozen=True)
class Parameter:
    """A parameter's meaning, and its prior as a quantile function (by default, Uniform(0, 1))."""

    description: str
    quantile: Callable[[np.ndarray], np.ndarray] = lambda u: u
    is_discrete: bool = False


PARAMETERS = {
    "phi": Parameter("share of guesses, Uniform(0, 1)"),
    "theta": Parameter("base rate, Uniform(0, 1)"),
    "theta_a": Parameter("base rate of A, Uniform(0, 1)"),
    "theta_b": Parameter("base rate of B, Uniform(0, 1)"),
    "theta_c": Parameter("base rate of C, Uniform(0, 1)"),
    "n": Parameter(
        "objects imagined, uniform on 3 to 10", lambda u: 3 + np.floor(8 * u), is_discrete=True
    ),
    "alpha": Parameter("decisiveness, Uniform(0, 10)", lambda u: 10 * u),
    "omega": Parameter("preference for all over some and none over not all, Uniform(0, 1)"),
    "gamma": Parameter(
        "sharpening of the prior, uniform on 0.5, 1, ... 3",
        lambda u: np.ceil(6 * u) / 2,
        is_discrete=True,
    ),
    # By stick-breaking, these two give Dirichlet(1) weights to the three kinds of guess.
    "belief": Parameter(
        "share of guesses that follow belief, Beta(1, 2)", lambda u: 1 - np.sqrt(1 - u)
    ),
    "echo": Parameter("share of the other guesses that echo a premise, Uniform(0, 1)"),
}


def compute_log_likelihood(probabilities: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Compute the paper's log-likelihood, in which each endorsement is one categorical draw."""
    return np.tensordot(np.log(probabilities + 1e-300), counts)


def mix_guesses(reasoning: np.ndarray, phi: Value, guess: Value = 1 / 4) -> np.ndarray:
    """Return the response probabilities of someone who guesses with probability `phi`."""
    return (1 - phi) * reasoning + phi * guess


@lru_cache(maxsize=64)
def _tabulate_by_term_sizes(syllogisms: tuple[str, ...], n: int) -> tuple[np.ndarray, np.ndarray]:
    """Merge the situations that have the same numbers of As, Bs and Cs, and so the same P(s)."""
    situations, multiplicities = exact.enumerate_situations(n)
    term_sizes, group_index = np.unique(
        situations @ exact.PROPERTIES.T, axis=0, return_inverse=True
    )
    conclusions = logic.build_conclusions()
    table = np.zeros((len(term_sizes), len(syllogisms), len(conclusions)))
    for index, code in enumerate(syllogisms):  # all 64 at once would take 350 MB at n = 15
        arguments = exact.tabulate_arguments(situations, [logic.get_premises(code)], conclusions)
        np.add.at(table[:, index], group_index.ravel(), multiplicities[:, None] * arguments[:, 0])
    return term_sizes.T[:, None, :], table


def compute_base_rate_strength(
    syllogisms: tuple[str, ...], n: int, a: Value, b: Value, c: Value
) -> np.ndarray:
    """Compute argument strength for independent properties with the base rates `a`, `b`, `c`."""
    term_sizes, table = _tabulate_by_term_sizes(syllogisms, n)
    log_probability = sum(
        size * np.log(rate) + (n - size) * np.log(1 - rate)
        for size, rate in zip(term_sizes, (a, b, c), strict=True)
    )
    return exact.compute_strength(np.exp(log_probability)[..., 0, :], table)


def predict_one_base_rate(items: Items, n: int, phi: Value, theta: Value) -> np.ndarray:
    """Predict from one base rate for all three properties."""
    return predict_independent(items, n, phi, theta, theta, theta)


def predict_independent(
    items: Items, n: int, phi: Value, theta_a: Value, theta_b: Value, theta_c: Value
) -> np.ndarray:
    """Predict from a base rate for each property."""
    strength = compute_base_rate_strength(items.syllogisms, n, theta_a, theta_b, theta_c)
    return mix_guesses(strength, phi)


@lru_cache(maxsize=256)
def _compute_measured_strength(items: Items, n: int) -> np.ndarray:
    return exact.argument_strength(items.prior, items.syllogisms, n)


def predict_empirical(items: Items, n: int, phi: Value) -> np.ndarray:
    """Predict from the measured prior."""
    return mix_guesses(_compute_measured_strength(items, n), phi)
