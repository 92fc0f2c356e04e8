"""The numbers of Winiger, Singmann and Kellen (2018). Most need responses that we lack."""

from __future__ import annotations  # `inspect.signature` would evaluate `LatentFit`

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from beliefbias import logic
from beliefbias.claims.claim import Claim

if TYPE_CHECKING:
    from beliefbias.mpt import LatentFit

PAPER = "Winiger et al. (2018)"
# Table 1: each example's structure, and whether the paper calls it valid. The paper does not list
# its 20 structures: `logic.STRUCTURES` follows the experiment files in SamuelWiniger/syllog2016.
EXAMPLES = [("EI2_O1", True), ("EI2_O1", True), ("EI2_O2", False), ("EI2_O2", False)]
# Table 2 as printed: BF01 where the evidence favours no difference, else BF10.
TABLE_2 = {
    "narrow": {
        "r_v": ("BF01", 1.4),
        "r_i": ("BF10", 1.2),
        "n": ("BF01", 2.1),
        "g": ("BF10", 232.0),
    },
    "medium": {"r_v": ("BF01", 1.5), "r_i": ("BF01", 1.3), "n": ("BF01", 3.1), "g": ("BF10", 70.3)},
    "wide": {"r_v": ("BF01", 2.0), "r_i": ("BF01", 1.6), "n": ("BF01", 4.5), "g": ("BF10", 16.1)},
}
T1 = {"narrow": 0.51, "medium": 0.50, "wide": 0.48}
GUESSES = {"g_b": 0.7, "g_u": 0.4}


class Estimate(NamedTuple):
    """A recomputed value with its Monte Carlo error."""

    value: float
    error: float = 0.0


def tabulate_bayes_factors() -> pd.DataFrame:
    """Return the published Table 2 as BF10, with a row for each prior and a column per effect."""
    rows = {
        width: {name: value if kind == "BF10" else 1 / value for name, (kind, value) in row.items()}
        for width, row in TABLE_2.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("prior")


def compute_claims(fits: Mapping[str, LatentFit] | None = None) -> list[Claim]:
    """List the paper's claims, and recompute those that can be.

    Parameters
    ----------
    fits
        Fits to the authors' own responses, keyed ``narrow``, ``medium`` and ``wide`` by prior.

    Returns
    -------
    list of Claim
        Without `fits`, only the claim about Table 1 is rerun.
    """
    correct_count = sum(logic.is_valid(structure) == valid for structure, valid in EXAMPLES)
    label = "Table 1: examples labelled correctly"
    claims = [Claim(PAPER, label, len(EXAMPLES), correct_count, digits=0)]

    estimate = Estimate(len(fits["medium"].counts)) if fits else None
    claims.append(_build_claim("Participants analysed", 354, 0, estimate))
    for width, row in TABLE_2.items():
        for name, (kind, published) in row.items():
            estimate = _get_bayes_factor(fits[width], name, kind) if fits else None
            claims.append(_build_claim(f"{kind} for {name}, {width} prior", published, 1, estimate))
    for width, published in T1.items():
        estimate = Estimate(*fits[width].checks.loc["T1", ["p", "mcse"]]) if fits else None
        claims.append(_build_claim(f"T1 p-value, {width} prior", published, 2, estimate))
    for name, published in GUESSES.items():
        estimate = (
            Estimate(*fits["medium"].parameters.loc[name, ["mean", "mcse"]]) if fits else None
        )
        claims.append(_build_claim(f"Guessing yes, {name}", published, 1, estimate))
    return claims


def _get_bayes_factor(fit: LatentFit, name: str, kind: str) -> Estimate:
    row = fit.bayes_factors.loc[name]
    value = row["bf10"] if kind == "BF10" else 1 / row["bf10"]
    return Estimate(value, value * row["log_error"])


def _build_claim(label: str, published: float, digits: int, estimate: Estimate | None) -> Claim:
    if estimate is None:
        note = "We lack Winiger et al.'s responses, so their results are not rerun."
        return Claim(PAPER, label, published, None, digits, note=note)
    # Their chains had Monte Carlo error too, taken to be as large as ours.
    return Claim(PAPER, label, published, estimate.value, digits, estimate.error * 2**0.5)
