"""The claims of Tessler, Tenenbaum and Goodman (2022) about their belief-alignment model."""

from functools import partial

import pandas as pd

from beliefbias.claims.claim import Claim
from beliefbias.strength import alignment
from beliefbias.strength.data import compute_correlation, compute_shares

build_claim = partial(
    Claim,
    "Tessler et al. (2022)",
    note="Tessler et al.'s values are from their manuscript, which prints two decimals (0.82 is "
    "0.8154 in their files). They average over a posterior, and we maximize the likelihood.",
)


def compute_claims() -> list[Claim]:
    """Fit the model to Ragni et al.'s choices, and score it."""
    counts = alignment.load_counts()
    observed = compute_shares(counts)
    parameters = alignment.fit_parameters(counts.to_numpy())
    predicted = pd.DataFrame(alignment.predict_choices(*parameters), counts.index, counts.columns)
    r = compute_correlation(observed, predicted)
    nothing_follows_r = compute_correlation(observed[["NVC"]], predicted[["NVC"]])
    return [
        build_claim("r of the belief-alignment model", 0.82, r),
        build_claim("r for 'nothing follows' alone", 0.64, nothing_follows_r),
    ]
