"""Prior distributions, their defaults, and the text by which a user sets one."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from beliefbias.errors import InputError

MIN_SCALE = 0.01
MAX_SCALE = 100


@dataclass(frozen=True)
class StudentT:
    """Student's t, which is normal for infinite `df`. On an sd, it is truncated at zero."""

    location: float
    scale: float
    df: float = math.inf

    def compute_log_density(self, x: np.ndarray | float) -> np.ndarray:
        """Return the normalized log density of the untruncated distribution at `x`."""
        square = np.square((x - self.location) / self.scale)
        if math.isinf(self.df):
            return -square / 2 - np.log(self.scale * np.sqrt(2 * np.pi))
        log_constant = gammaln((self.df + 1) / 2) - gammaln(self.df / 2)
        log_constant -= np.log(self.scale * np.sqrt(self.df * np.pi))
        return log_constant - (self.df + 1) / 2 * np.log1p(square / self.df)

    def __str__(self) -> str:
        if math.isinf(self.df):
            return f"Normal({self.location:g}, {self.scale:g})"
        return f"Student-t({self.df:g}, {self.location:g}, {self.scale:g})"


@dataclass(frozen=True)
class Gamma:
    """A gamma prior on an sd. With a shape of 1 it is exponential."""

    shape: float
    rate: float

    def __str__(self) -> str:
        if self.shape == 1:
            return f"Exponential({self.rate:g})"
        return f"Gamma({self.shape:g}, {self.rate:g})"


@dataclass(frozen=True)
class LKJ:
    """The LKJ prior on a correlation matrix. With an `eta` of 1 it is uniform."""

    eta: float

    def __str__(self) -> str:
        return f"LKJ({self.eta:g})"


type SdPrior = StudentT | Gamma

INTERCEPT_PRIOR = StudentT(0, 1)
SLOPE_PRIOR = StudentT(0, 0.5)
SD_PRIOR = StudentT(0, 1)
CORRELATION_PRIOR = LKJ(1)

# For each role, the signatures that a user may write. An argument named 0 must be zero.
COEFFICIENT_FAMILIES: dict[str, Callable[..., StudentT]] = {
    "normal(mean, sd)": StudentT,
    "student_t(df, mean, scale)": lambda df, mean, scale: StudentT(mean, scale, df),
    "cauchy(mean, scale)": lambda mean, scale: StudentT(mean, scale, 1),
}
SD_FAMILIES: dict[str, Callable[..., SdPrior]] = {
    "half_normal(sd)": lambda sd: StudentT(0, sd),
    "half_student_t(df, scale)": lambda df, scale: StudentT(0, scale, df),
    "half_cauchy(scale)": lambda scale: StudentT(0, scale, 1),
    "normal(0, sd)": StudentT,
    "student_t(df, 0, scale)": lambda df, mean, scale: StudentT(mean, scale, df),
    "cauchy(0, scale)": lambda mean, scale: StudentT(mean, scale, 1),
    "exponential(rate)": lambda rate: Gamma(1, rate),
    "gamma(shape, rate)": Gamma,
}
CORRELATION_FAMILIES: dict[str, Callable[..., LKJ]] = {"lkj(eta)": LKJ}


def format_sd_prior(prior: SdPrior) -> str:
    """Return the name of a prior as it applies to an sd."""
    return f"half-{prior}" if isinstance(prior, StudentT) else str(prior)


def _split_call(text: str) -> tuple[str, list[str]]:
    """Return the family's name without case or separators, and the arguments."""
    name, _, arguments = text.strip().removesuffix(")").partition("(")
    return re.sub(r"[\s_-]", "", name.lower()), [part.strip() for part in arguments.split(",")]


def parse_prior[P](name: str, text: str, families: Mapping[str, Callable[..., P]]) -> P:
    """Parse a prior such as ``normal(0, 0.5)``. The text is never evaluated.

    Parameters
    ----------
    name
        What the prior is for, as error messages name it.
    text
        The prior.
    families
        The constructors that are allowed, by signature.
    """
    family, arguments = _split_call(text)
    for signature, constructor in families.items():
        expected_family, argument_names = _split_call(signature)
        if family == expected_family and len(arguments) == len(argument_names):
            pairs = zip(argument_names, arguments, strict=True)
            return constructor(*(_parse_argument(name, *pair) for pair in pairs))
    raise InputError(f"The prior of {name} must be one of {', '.join(families)}, got {text!r}.")


def _parse_argument(prior_name: str, argument_name: str, text: str) -> float:
    limits = {"mean": (-MAX_SCALE, MAX_SCALE), "0": (0, 0)}
    lower, upper = limits.get(argument_name, (MIN_SCALE, MAX_SCALE))
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not lower <= value <= upper:
        label = "the location" if argument_name == "0" else argument_name
        raise InputError(
            f"In the prior of {prior_name}, {label} must be in [{lower}, {upper}], got {text!r}."
        )
    return value


class PriorSelector:
    """Finds each quantity's prior among a user's, and records the names that could be set."""

    def __init__(self, priors: Mapping[str, str]) -> None:
        self.priors = priors
        self.known_names: dict[str, None] = {}

    def select_prior[P](
        self, names: Sequence[str], families: Mapping[str, Callable[..., P]], default: P
    ) -> P:
        """Return the prior of the first of `names` that the user set, or else `default`."""
        self.known_names |= dict.fromkeys(reversed(names))
        parsed = [
            parse_prior(name, self.priors[name], families) for name in names if name in self.priors
        ]
        return parsed[0] if parsed else default

    def check_names(self) -> None:
        """Raise InputError if the user set a prior for something that the model lacks."""
        for name in self.priors:
            if name not in self.known_names:
                raise InputError(
                    f"The model has no prior named {name!r}. "
                    f"Its names are {', '.join(self.known_names)}."
                )
