"""Rating scales, which are stated or unambiguous, and the direction of responses."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..options import format_advice
from .text import format_values

MAX_RATING_COUNT = 101
BELOW_CHANCE_Z = -3.0  # guessing falls below this in about 1 of 700 studies


@dataclass(frozen=True)
class Scale:
    """The codes for "surely invalid" and "surely valid". Each integer between is a rating."""

    invalid_code: int
    valid_code: int

    @property
    def codes(self) -> range:
        step = 1 if self.valid_code > self.invalid_code else -1
        return range(self.invalid_code, self.valid_code + step, step)


DEFAULT_SCALE = Scale(1, 6)


def parse_scale(scale: Sequence[int]) -> Scale:
    """Validate the `scale` option."""
    match scale:
        case (int() | np.integer(), int() | np.integer()):
            if 0 < abs(scale[0] - scale[1]) < MAX_RATING_COUNT:
                return Scale(int(scale[0]), int(scale[1]))
    raise InputError(
        'scale must be two different integers, the codes for "surely invalid" and "surely valid", '
        f"at most {MAX_RATING_COUNT - 1} apart, got {scale!r}."
    )


def infer_scale(codes: Collection[int], labelled_codes: Collection[int], name: str) -> Scale:
    """Return 1 to 6 if both ends and nothing beyond occur in the data or in `labels`."""
    known_codes = [*codes, *labelled_codes]
    lowest, highest = min(known_codes), max(known_codes)
    if Scale(lowest, highest) == DEFAULT_SCALE:
        return DEFAULT_SCALE
    message = (
        f"{name}, column response: the labels found, {format_values(sorted(codes))}, could be "
        "answers or ratings, and do not determine a scale."
    )
    strays = [code for code in codes if code not in range(-10, 11)]
    if len(strays) == 1:
        template = "If one means missing, add {option}."
        message += format_advice(template, "labels", {f"response:{strays[0]}": "skip"})
        known_codes = [code for code in known_codes if code not in strays] or [1]
        lowest, highest = min(known_codes), max(known_codes)
    example = (lowest, highest) if 0 < highest - lowest < MAX_RATING_COUNT else (1, 6)
    template = (
        'For ratings, state the codes for "surely invalid" and "surely valid", as in {option}.'
    )
    message += format_advice(template, "scale", example)
    if len(codes) <= 4:
        template = "For answers, say what each means, as in {option}."
        message += format_advice(template, "labels", {str(highest): "yes"})
    raise InputError(message)


def compute_accuracy_z(data: pd.DataFrame, scores: pd.Series) -> float:
    """Test whether valid problems get higher scores, by Mantel's (1963) stratified trend test.

    Stratifying by believability keeps belief bias out of the test in an unbalanced design.
    """
    excess = variance = 0.0
    is_valid = data["validity"] == "valid"
    for _, stratum in scores.groupby(data["believability"]):
        valid_scores = stratum[is_valid[stratum.index]]
        valid_count = len(valid_scores)
        invalid_count = len(stratum) - valid_count
        if valid_count and invalid_count:
            excess += valid_scores.sum() - valid_count * stratum.mean()
            variance += valid_count * invalid_count / len(stratum) * stratum.var()
    return excess / np.sqrt(variance) if variance > 0 else 0.0


def check_direction(data: pd.DataFrame, scale: Scale | None, name: str) -> None:
    """Reject responses whose accuracy is clearly below chance, which means reversed codes."""
    if scale is None:
        scores = data["response"].map({"no": 0, "dont_know": 1, "yes": 2})
    else:
        scores = data["response"]
    z = compute_accuracy_z(data, scores)
    if z >= BELOW_CHANCE_Z:
        return
    message = (
        f"{name}, column response: accuracy is clearly below chance (z = {z:.1f}), since invalid "
        "problems were accepted more than valid ones."
    )
    if scale is None:
        message += (
            " Check whether the labels for yes and no, or for valid and invalid, are swapped."
        )
    else:
        reversed_scale = (scale.valid_code, scale.invalid_code)
        message += format_advice("If the scale is reversed, use {option}.", "scale", reversed_scale)
        message += " Also check the labels for valid and invalid."
    raise InputError(message)
