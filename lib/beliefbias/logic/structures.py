"""Structures: two premises with one conclusion, written like ``"EI2_O1"``.

The last digit is the conclusion's direction. O1 is "some C are not A", O2 "some A are not C".
"""

import re

from beliefbias.errors import InputError
from beliefbias.logic.semantics import Sentence, get_premises, valid_conclusions

DIRECTIONS = {"1": "CA", "2": "AC"}
# The structures that Winiger et al. used.
STRUCTURES = (
    *("EI2_O1", "EI3_O1", "EI4_O1", "IE4_O2", "IE2_O2", "OA2_O2", "AO2_O1", "OA3_O1", "AO3_O2"),
    *("EI2_O2", "EI3_O2", "EI4_O2", "IE4_O1", "IE2_O1", "OE2_O2", "EO2_O1", "OE3_O1", "EO3_O2"),
    *("OA4_O2", "AO1_O1"),
)


def build_sentences(structure: str, **words: str) -> tuple[Sentence, ...]:
    """Build the sentences of a structure.

    Parameters
    ----------
    structure
        A code such as ``"EI2_O1"``.
    **words
        Words to replace the terms ``A``, ``B`` and ``C``.

    Returns
    -------
    tuple of Sentence
        The two premises and the conclusion.

    Raises
    ------
    InputError
        If the code is malformed.
    """
    match = re.fullmatch(r"(\w{3})_([AEIO])([12])", structure)
    if not match:
        raise InputError(f"{structure[:40]!r} is not a structure. Write it like EI2_O1.")
    syllogism, quantifier, direction = match.groups()
    sentences = [*get_premises(syllogism), Sentence(quantifier, *DIRECTIONS[direction])]
    return tuple(sentence.rename_terms(words) for sentence in sentences)


def is_valid(structure: str) -> bool:
    """Return whether the conclusion of a structure such as ``"EI2_O1"`` follows."""
    conclusion = build_sentences(structure)[2]
    direction = conclusion.subject + conclusion.predicate
    return conclusion.quantifier in valid_conclusions(structure[:3], direction)
