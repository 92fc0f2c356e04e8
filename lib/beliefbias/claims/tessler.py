"""The claims of Tessler (2015)."""

from functools import partial

import numpy as np
import pandas as pd

from beliefbias import datasets, logic, strength
from beliefbias.claims.claim import Claim
from beliefbias.strength.data import compute_correlation, read_data

MEASURES = ("frequency", "plausibility")
PUBLISHED_R = {"abstract": 0.81, "within-iid": 0.86, "independent": 0.90, "empirical": 0.87}

build_claim = partial(Claim, "Tessler (2015)")


def _predict_cells(priors: pd.DataFrame, cells: pd.Index) -> pd.DataFrame:
    rows = [strength.argument_strength(priors.loc[domain], code) for code, domain in cells]
    return pd.DataFrame(rows, cells)


def compute_model_claims() -> list[Claim]:
    """Recompute what the paper says of the model itself."""
    situations = logic.TYPE_SETS[logic.has_nonempty_terms(logic.TYPE_SETS)]
    truths = [
        logic.evaluate_sentence(sentence, situations) for sentence in logic.build_conclusions()
    ]
    relation_count = np.unique(truths, axis=1).shape[1]

    _, none_strength, _, _ = strength.argument_strength(datasets.priors(), "AA1").T
    return [
        build_claim("Ways in which C can relate to A", 3, relation_count, digits=0),
        build_claim("AA1: valid conclusions", 2, len(logic.valid_conclusions("AA1")), digits=0),
        build_claim("AA1: strength of 'none'", 0, none_strength.max()),
    ]


def compute_prior_claims() -> list[Claim]:
    """Recompute Experiment 1."""
    cells = read_data().counts.index
    predictions = [_predict_cells(datasets.priors(measure), cells) for measure in MEASURES]
    agreement = build_claim(
        "Two measures: r of predictions",
        0.95,
        compute_correlation(*predictions),
        note="We found no reason why the two measures' predictions agree better than published.",
    )
    return [*_compute_sample_claims(), *_compute_reliability_claims(), agreement]


def _compute_sample_claims() -> list[Claim]:
    means = datasets.load("prior_means").set_index(["measure", "domain"])
    people_by_domain = means.pop("participants").loc["both"]
    six_domains = pd.DataFrame({measure: means.loc[measure].stack() for measure in MEASURES})
    note = (
        "The paper describes 70 people and four domains. Its data file has 71 and six. We "
        "correlate the two measures over all six; over the four, both values are slightly lower."
    )
    claims = [
        build_claim("Experiment 1: people", 70, people_by_domain.max(), digits=0, note=note),
        build_claim("Experiment 1: domains", 4, len(people_by_domain), digits=0, note=note),
    ]
    for method, published in {"pearson": 0.78, "spearman": 0.85}.items():
        r = six_domains.corr(method).iloc[0, 1]
        claims.append(build_claim(f"Two measures: {method.title()} r", published, r, note=note))
    return claims


def _compute_reliability_claims() -> list[Claim]:
    split_half_r = datasets.load("split_half")["r_four"]
    reliability = 2 * split_half_r / (1 + split_half_r)  # Spearman and Brown's correction
    note = (
        "The paper does not say how it computed the split-half interval. Ours has the "
        "Spearman–Brown correction, over the four domains."
    )
    claims = []
    for limit, level, published in (("lower", 0.025, 0.95), ("upper", 0.975, 0.98)):
        # The rank of a quantile is binomial. We take the paper's resampling error to equal ours.
        level_sd = np.sqrt(level * (1 - level) / len(reliability))
        below, recomputed, above = reliability.quantile([level - level_sd, level, level + level_sd])
        error = np.sqrt(2) * (above - below) / 2
        label = f"Split-half reliability: {limit} limit"
        claims.append(build_claim(label, published, recomputed, error=error, note=note))
    return claims


def compute_fit_claims() -> list[Claim]:
    """Recompute Experiment 2 and the four models."""
    fits = {name: strength.fit(model=name) for name in PUBLISHED_R}
    empirical = fits["empirical"]
    participant_count = datasets.endorsements()["trials"].sum() / 4
    claims = [
        build_claim("Experiment 2: people", 254, participant_count, digits=0),
        build_claim("Experiment 2: data points", 128, empirical.observed.size, digits=0),
    ]
    for name, fit in fits.items():
        claims.append(build_claim(f"r of the {name} model", PUBLISHED_R[name], fit.r))
    note = (
        "The paper puts φ 'near' 0.25 in all four models. We give the farthest, and take 'near' to "
        "mean within two posterior sds."
    )
    phis = pd.DataFrame({name: fit.parameters.loc["phi"] for name, fit in fits.items()}).T
    farthest = phis.loc[(phis["mean"] - 0.25).abs().idxmax()]
    lowest_prediction = empirical.predicted.min(axis=None)
    return [
        *claims,
        build_claim(
            "Guessing parameter φ", 0.25, farthest["mean"], error=farthest["sd"], note=note
        ),
        build_claim("Lowest prediction of the empirical model", 0.07, lowest_prediction),
    ]
