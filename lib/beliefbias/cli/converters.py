"""Convert the text of an argument to its value. Each function is a `type` for argparse."""

import math
from argparse import ArgumentTypeError


def parse_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"expected a finite number, got {text!r}")
    return value


def parse_numbers(text: str) -> list[float]:
    return [parse_number(item) for item in text.split(",")]


def parse_integers(text: str) -> list[int]:
    try:
        return [int(item) for item in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"expected comma-separated integers, got {text!r}") from None


def parse_scale(text: str) -> tuple[int, int]:
    try:
        surely_invalid, surely_valid = map(int, text.split(","))
    except ValueError:
        raise ArgumentTypeError(
            f"expected the codes for surely invalid and surely valid, as in 1,6, got {text!r}"
        ) from None
    return surely_invalid, surely_valid


def parse_rename(text: str) -> tuple[str, str]:
    # The user's name may itself contain "=", and the package's names never do.
    source_name, separator, target_name = text.rpartition("=")
    if not separator:
        raise ArgumentTypeError(f"expected YOURS=OURS, got {text!r}")
    return source_name, target_name


def parse_prior(text: str) -> tuple[str, str]:
    # A name may contain "=", in a level of a predictor, and a distribution never does.
    name, _, distribution = text.rpartition("=")
    if not name.strip():
        raise ArgumentTypeError(f"expected NAME=SPEC, as in 'slope=normal(0, 1)', got {text!r}")
    return name.strip(), distribution


def parse_within(text: str) -> tuple[str, tuple[str, str]]:
    name, _, parameter_list = text.rpartition("=")
    parameters = [parameter.strip() for parameter in parameter_list.split(",")]
    if not name.strip() or len(parameters) != 2:
        raise ArgumentTypeError(f"expected a name and two parameters, as in d=D1,D2, got {text!r}")
    first, second = parameters
    return name.strip(), (first, second)
