"""Normalize column names and labels, and quote them in messages."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# How R, jsPsych, PsychoPy, SPSS and Excel write a missing value, after `normalize_name`.
MISSING_VALUES = frozenset({"", "na", "n_a", "nan", "null", "undefined", "none", "[]", ".", "-"})
_APOSTROPHES = str.maketrans("", "", "'’‘`´")
_DASHES = str.maketrans("−–—‐", "----")


def is_number(text: str) -> bool:
    """Whether `text` is a finite number with either decimal mark."""
    try:
        return "_" not in text and math.isfinite(float(text.replace(",", ".")))
    except ValueError:
        return False


def _is_plain_word(text: str) -> bool:
    """A fast path for a column of many distinct identifiers."""
    return text.isascii() and text.isalnum() and text[0].isalpha()


@lru_cache(maxsize=2**15)
def normalize_label(text: str) -> str:
    """Remove case, padding, quotes and word separators, but keep signs such as +, - and ?.

    Numbers get one spelling, so that 1, 1.0 and 1,00 are equal.
    """
    if _is_plain_word(text):
        return text.lower()
    text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES))
    text = text.translate(_DASHES).casefold().strip()
    text = text.strip(' "“”[]()') or text
    if is_number(text):
        return f"{float(text.replace(',', '.')):.15g}"
    text = text.strip(" .,;:_") or text
    return re.sub(r"(?<=\w)[\s_.,/-]+(?=\w)", "_", text)


@lru_cache(maxsize=2**15)
def normalize_name(text: str) -> str:
    """As `normalize_label`, but without any punctuation unless `text` has nothing else."""
    label = normalize_label(text)
    if _is_plain_word(label) or is_number(label):
        return label
    return re.sub(r"[\W_]+", "_", label).strip("_") or label


def normalize_domain(text: str) -> str:
    """Return the spelling by which a domain is matched between files and options."""
    return unicodedata.normalize("NFKC", text).strip().lower().rstrip(".")


def is_missing(text: str) -> bool:
    """Whether `text` is one of the codes for a missing value."""
    return normalize_name(text) in MISSING_VALUES


def format_values(values: Iterable[object], limit: int = 12) -> str:
    """Quote values for a message.

    Parameters
    ----------
    values
        The values, each of which is cut to 40 characters.
    limit
        How many to show. The rest are counted.

    Returns
    -------
    str
        Text such as ``'a', 'b' and 3 more``.
    """
    quoted = [repr(str(value)[:40]) for value in values]
    text = ", ".join(quoted[:limit])
    if len(quoted) > limit:
        text += f" and {len(quoted) - limit} more"
    return text
