"""The truth of quantified sentences in situations, and the validity of syllogisms.

An object's type says which of the properties A, B and C it has. A situation is an array of eight
counts: how many objects it has of each type.
"""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from beliefbias.errors import InputError

QUANTIFIERS = ("A", "E", "I", "O")
FIGURES = {"1": ("BA", "CB"), "2": ("AB", "CB"), "3": ("BA", "BC"), "4": ("AB", "BC")}
SYLLOGISMS = tuple(p + q + figure for figure, p, q in product(FIGURES, QUANTIFIERS, QUANTIFIERS))

TYPES = ("000", "001", "010", "011", "100", "101", "110", "111")
HAS = {
    "A": np.array([0, 0, 0, 0, 1, 1, 1, 1], dtype=bool),
    "B": np.array([0, 0, 1, 1, 0, 0, 1, 1], dtype=bool),
    "C": np.array([0, 1, 0, 1, 0, 1, 0, 1], dtype=bool),
}
# A, E, I and O depend only on which types are present, so these 256 situations stand for all
# others. Row s holds the bits of s.
TYPE_SETS = (np.arange(256)[:, None] >> np.arange(8)) & 1

TEMPLATES = {
    "A": "All {} are {}",
    "E": "No {} are {}",
    "I": "Some {} are {}",
    "O": "Some {} are not {}",
    "S": "Some but not all {} are {}",
    "M": "Most {} are {}",
    "F": "Few {} are {}",
}


class Sentence(NamedTuple):
    """A quantified sentence, such as ``Sentence("E", "oaks", "jubs")``."""

    quantifier: str
    subject: str
    predicate: str

    def __str__(self) -> str:
        return TEMPLATES[self.quantifier].format(self.subject, self.predicate)

    def rename_terms(self, names: Mapping[str, str]) -> Sentence:
        """Return the sentence with each term that is a key of `names` replaced by its value."""
        subject = names.get(self.subject, self.subject)
        predicate = names.get(self.predicate, self.predicate)
        return Sentence(self.quantifier, subject, predicate)


type Premises = tuple[Sentence, Sentence]


def evaluate_sentence(sentence: Sentence, situations: np.ndarray) -> np.ndarray:
    """Evaluate a sentence about A, B and C.

    Parameters
    ----------
    sentence
        A sentence whose quantifier is a key of `TEMPLATES`.
    situations
        Counts of each type, with shape (..., 8).

    Returns
    -------
    numpy.ndarray
        Its truth in each situation.
    """
    subject = HAS[sentence.subject]
    predicate = HAS[sentence.predicate]
    examples = situations @ (subject & predicate)
    exceptions = situations @ (subject & ~predicate)
    truth = {
        "A": exceptions == 0,
        "E": examples == 0,
        "I": examples > 0,
        "O": exceptions > 0,
        "S": (examples > 0) & (exceptions > 0),
        "M": examples > exceptions,
        "F": examples < exceptions,
    }
    return truth[sentence.quantifier]


def has_nonempty_terms(situations: np.ndarray) -> np.ndarray:
    """Return whether each situation has at least one A, one B and one C."""
    return np.all([situations @ has_property > 0 for has_property in HAS.values()], axis=0)


def build_premises(code: str) -> Premises:
    """Build the premises of two quantifiers and a figure, such as ``"MF2"``, without validation."""
    first_terms, second_terms = FIGURES[code[2]]
    return Sentence(code[0], *first_terms), Sentence(code[1], *second_terms)


def build_conclusions(
    quantifiers: Iterable[str] = QUANTIFIERS, direction: str = "CA"
) -> list[Sentence]:
    """Build a conclusion for each quantifier. `direction` is its subject, then its predicate."""
    return [Sentence(quantifier, *direction) for quantifier in quantifiers]


def get_premises(syllogism: str) -> Premises:
    """Return the premises of one of the 64 syllogisms.

    Parameters
    ----------
    syllogism
        A code such as ``"AI1"``.

    Returns
    -------
    tuple of Sentence
        The premise about A, then the premise about C.

    Raises
    ------
    InputError
        If the code is not in `SYLLOGISMS`.
    """
    if syllogism not in SYLLOGISMS:
        raise InputError(
            f"{syllogism[:40]!r} is not a syllogism. Give two of the letters A, E, I, O and a "
            "figure from 1 to 4, such as AI1."
        )
    return build_premises(syllogism)


def encode_premises(first: Sentence, second: Sentence) -> str:
    """Return the code of two premises about A, B and C, given in either order."""
    if "A" not in (first.subject, first.predicate):
        first, second = second, first
    terms = (first.subject + first.predicate, second.subject + second.predicate)
    figure = next(figure for figure in FIGURES if FIGURES[figure] == terms)
    return first.quantifier + second.quantifier + figure


def satisfies_premises(syllogism: str, situations: np.ndarray) -> np.ndarray:
    """Return whether both premises are true, and no term is empty, in each situation."""
    first, second = get_premises(syllogism)
    both_true = evaluate_sentence(first, situations) & evaluate_sentence(second, situations)
    return both_true & has_nonempty_terms(situations)


def valid_conclusions(
    syllogism: str, direction: str = "CA", situations: np.ndarray = TYPE_SETS
) -> list[str]:
    """List the conclusions that are true in every situation that the premises allow.

    Parameters
    ----------
    syllogism
        A code such as ``"AI1"``.
    direction
        The conclusion's subject and predicate: ``"CA"`` or ``"AC"``.
    situations
        The situations to consider. The default stands for all of them.

    Returns
    -------
    list of str
        The quantifiers of the valid conclusions.

    Examples
    --------
    >>> valid_conclusions("AA1")
    ['A', 'I']
    """
    allowed = situations[satisfies_premises(syllogism, situations)]
    return [
        conclusion.quantifier
        for conclusion in build_conclusions(direction=direction)
        if evaluate_sentence(conclusion, allowed).all()
    ]
