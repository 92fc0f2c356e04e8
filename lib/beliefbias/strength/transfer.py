"""Predict Brand and Ragni's (2023) study from fits to Tessler's, with nothing refitted."""

import pandas as pd

from beliefbias import datasets
from beliefbias.logic import QUANTIFIERS
from beliefbias.strength import endorsement, exact
from beliefbias.strength.fitting import fit
from beliefbias.strength.models import mix_guesses


def predict_brand(base_rate: float = 0.25) -> pd.DataFrame:
    """Predict the rates of endorsing C-A conclusions, for the syllogisms that Tessler did not use.

    Parameters
    ----------
    base_rate
        The probability of each property. The default was fixed before these data were scored.

    Returns
    -------
    pandas.DataFrame
        Indexed by syllogism and conclusion: ``trials``, ``follows``, their ratio ``observed``, the
        predictions of the ``endorsement`` and ``empirical`` models, and every predictor.
    """
    weights = fit(model="endorsement").parameters["mode"].to_dict()
    phi = fit(model="empirical").parameters.loc["phi", "mean"]
    prior = exact.base_rate_prior(base_rate)
    study = datasets.load("brand_endorsements").set_index("syllogism")
    study = study.drop(index=datasets.endorsements()["syllogism"].unique())

    tables = {}
    for syllogism, counts in study.iterrows():
        predictors = endorsement.compute_predictors(prior, syllogism)
        endorsed = counts[[f"{quantifier}_CA" for quantifier in QUANTIFIERS]].to_numpy()
        columns = {
            "trials": counts["trials"],
            "follows": endorsed,
            "observed": endorsed / counts["trials"],
            "endorsement": endorsement.predict_endorsement(weights, predictors),
            # Two conclusions are true in any situation, so a rate is twice a share.
            "empirical": 2 * mix_guesses(exact.argument_strength(prior, syllogism), phi),
        }
        tables[syllogism] = pd.DataFrame(columns | predictors, index=QUANTIFIERS)
    return pd.concat(tables, names=["syllogism", "conclusion"])
