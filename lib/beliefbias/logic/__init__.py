"""Syllogisms: what their sentences mean, and which are valid.

The English parser starts at `beliefbias.logic.argument`, which this package does not import.
"""

from beliefbias.logic.semantics import (
    FIGURES,
    HAS,
    QUANTIFIERS,
    SYLLOGISMS,
    TYPE_SETS,
    TYPES,
    Premises,
    Sentence,
    build_conclusions,
    build_premises,
    encode_premises,
    evaluate_sentence,
    get_premises,
    has_nonempty_terms,
    satisfies_premises,
    valid_conclusions,
)
from beliefbias.logic.structures import STRUCTURES, build_sentences, is_valid

__all__ = [
    "FIGURES",
    "HAS",
    "QUANTIFIERS",
    "STRUCTURES",
    "SYLLOGISMS",
    "TYPES",
    "TYPE_SETS",
    "Premises",
    "Sentence",
    "build_conclusions",
    "build_premises",
    "build_sentences",
    "encode_premises",
    "evaluate_sentence",
    "get_premises",
    "has_nonempty_terms",
    "is_valid",
    "satisfies_premises",
    "valid_conclusions",
]
