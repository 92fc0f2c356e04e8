"""The claims of Tessler and Goodman (2014)."""

from functools import partial

import pandas as pd

from beliefbias.claims.claim import Claim
from beliefbias.strength import abstract
from beliefbias.strength.data import compute_correlation

build_claim = partial(Claim, "Tessler and Goodman (2014)")


def compute_claims() -> list[Claim]:
    """Score the three reasoners at the published parameter values."""
    observed = abstract.load_observed_shares()
    reasoners = abstract.predict_reasoners(n=5, theta=0.25, alpha=4.75)
    draft_note = (
        "Tessler and Goodman's values are from a draft of their paper. A model matches the modal "
        "response when that is its one best conclusion: a tie is a miss."
    )
    claims = []
    for name, predicted, published_r, published_matches in (
        ("prior alone", reasoners.prior, 0.36, 29),
        ("literal reasoner", reasoners.literal, 0.64, 37),
        ("pragmatic reasoner", reasoners.pragmatic, 0.77, 43),
    ):
        r = compute_correlation(observed, pd.DataFrame(predicted, observed.index))
        matches = abstract.count_modal_matches(observed.to_numpy(), predicted)
        claims += [
            build_claim(f"r of the {name}", published_r, r, note=draft_note),
            build_claim(f"Modal responses matched: {name}", published_matches, matches, digits=0),
        ]
    return claims
