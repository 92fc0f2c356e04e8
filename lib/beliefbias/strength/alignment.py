"""The belief-alignment reasoner of Tessler, Tenenbaum and Goodman (2022).

With L(s | u) for a listener's belief in the state s after hearing u,

    P(c | premises)  ∝  w(c) · exp(−α · KL(L(s | premises) ‖ L(s | c))).
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize
from scipy.special import softmax

from beliefbias import datasets, logic
from beliefbias.errors import ConvergenceError
from beliefbias.logic import QUANTIFIERS, SYLLOGISMS, TYPE_SETS, Sentence
from beliefbias.strength.exact import normalize

# A state says which types exist, apart from 000. Terms may be empty.
STATES = TYPE_SETS[TYPE_SETS[:, 0] == 0]
DIRECTIONS = ("CA", "AC")
RESPONSES = [*(f"{q}_{direction}" for direction in DIRECTIONS for q in QUANTIFIERS), "NVC"]
# In these figures only one end term is a premise's subject, and people prefer to start with it.
PREFERRED_DIRECTIONS = {"1": "CA", "4": "AC"}


class Parameters(NamedTuple):
    """Decisiveness, the weight of a state in which a sentence is false, and the figure bias."""

    alpha: float
    phi: float
    beta: float


# The ranges of the paper's uniform priors, with 0 excluded.
BOUNDS = [(1e-3, 10), (1e-6, 0.1), (1, 5)]


def _evaluate_sentence(sentence: Sentence) -> np.ndarray:
    """Evaluate in each state. "All" needs its subject to exist, and "not all" is its negation."""
    if sentence.quantifier == "O":
        return ~_evaluate_sentence(sentence._replace(quantifier="A"))
    is_true = logic.evaluate_sentence(sentence, STATES)
    if sentence.quantifier == "A":
        return is_true & (STATES @ logic.HAS[sentence.subject] > 0)
    return is_true


def _tabulate_conclusions() -> np.ndarray:
    rows: list[np.ndarray] = []
    for direction in DIRECTIONS:
        rows += map(_evaluate_sentence, logic.build_conclusions(direction=direction))
    nothing_follows = np.ones(len(STATES), dtype=bool)
    return np.array([*rows, nothing_follows])


def _tabulate_preferences() -> np.ndarray:
    directions = np.array([response[2:] for response in RESPONSES])
    return np.array([directions == PREFERRED_DIRECTIONS.get(code[2]) for code in SYLLOGISMS])


# Shapes: (syllogism, premise, state), (response, state) and (syllogism, response).
PREMISE_IS_TRUE = np.array(
    [list(map(_evaluate_sentence, logic.get_premises(code))) for code in SYLLOGISMS]
)
CONCLUSION_IS_TRUE = _tabulate_conclusions()
IS_PREFERRED = _tabulate_preferences()


def predict_choices(alpha: float, phi: float, beta: float) -> np.ndarray:
    """Compute the probabilities of the nine responses to each of the 64 syllogisms."""
    reasoner = normalize(np.where(PREMISE_IS_TRUE, 1, phi).prod(axis=1))
    listener = normalize(np.where(CONCLUSION_IS_TRUE, 1, phi))
    # The KL divergence, plus the reasoner's entropy, which is the same for every response.
    cross_entropy = -reasoner @ np.log(listener).T
    return softmax(np.log(beta) * IS_PREFERRED - alpha * cross_entropy, axis=1)


def load_counts() -> pd.DataFrame:
    """Load Ragni et al.'s counts of `RESPONSES`, in the order of `logic.SYLLOGISMS`."""
    return datasets.load("ragni_choices").set_index("syllogism").loc[list(SYLLOGISMS), RESPONSES]


def fit_parameters(counts: np.ndarray) -> Parameters:
    """Maximize the likelihood of `counts`, with shape (64, 9), or raise `ConvergenceError`."""

    def compute_loss(log_parameters: np.ndarray) -> float:
        probabilities = predict_choices(*np.exp(log_parameters))
        return -(counts * np.log(probabilities)).sum() / counts.sum()

    start = np.log([1, 0.05, 2])
    result = optimize.minimize(
        compute_loss, start, method="SLSQP", jac="3-point", bounds=np.log(BOUNDS), tol=1e-13
    )
    if not result.success:
        raise ConvergenceError(f"The likelihood's maximum was not found: {result.message}")
    return Parameters(*np.exp(result.x).tolist())
