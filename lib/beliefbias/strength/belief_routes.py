"""Where belief acts in the endorsement model, on Tessler's endorsements. This is exploratory.

A domain's prior enters by two routes. *Reasoning* is the probability of the conclusion given the
premises. *Response* is the predictor ``belief``, which ignores them. To close a route, give it the
mean of the domains' priors.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import pandas as pd

from beliefbias.strength import jackknife, logistic
from beliefbias.strength.data import Data, compute_correlation, compute_shares, read_data
from beliefbias.strength.endorsement import compute_logistic
from beliefbias.strength.regression import build_binomials, predict_held_out, tabulate_answers

type Reading = Literal["strict", "literal"]

SIMULATED_GUESSING_RATE = 0.5


def _tabulate_routes(data: Data, reading: Reading) -> pd.DataFrame:
    """Add each route's value under the mean prior, and the domain's difference from that value."""
    mean_priors = data.priors.assign(**data.priors.mean())
    neutral = tabulate_answers(replace(data, priors=mean_priors))
    answers = tabulate_answers(data)
    for route, predictor in {"reasoning": reading, "response": "belief"}.items():
        answers[f"{route}_open"] = answers[predictor]
        answers[f"{route}_closed"] = neutral[predictor]
        answers[f"{route}_difference"] = answers[predictor] - neutral[predictor]
    return answers


def compare_routes(reading: Reading = "strict") -> pd.DataFrame:
    """Score the endorsement model with both, either and neither of the routes open.

    Parameters
    ----------
    reading
        The predictor that stands for reasoning.

    Returns
    -------
    pandas.DataFrame
        For each variant, ``log_bayes_factor`` against "neither", ``r`` and ``r_held_out``.
    """
    data = read_data()
    answers = _tabulate_routes(data, reading)
    observed = compute_shares(data.counts)
    variants = {
        "both": ["reasoning_open", "atmosphere", "response_open"],
        "reasoning": ["reasoning_open", "atmosphere", "response_closed"],
        "response": ["reasoning_closed", "atmosphere", "response_open"],
        "neither": ["reasoning_closed", "atmosphere", "response_closed"],
    }
    rows = {}
    for name, predictors in variants.items():
        binomials = build_binomials(answers, predictors)
        (weights,), _, (log_evidence,) = logistic.find_modes(binomials)
        rates = pd.Series(compute_logistic(binomials.design @ weights), answers.index)
        held_out, _ = predict_held_out(answers, predictors)
        rows[name] = {
            "log_bayes_factor": log_evidence,
            "r": compute_correlation(observed, compute_shares(rates.unstack())),
            "r_held_out": compute_correlation(observed, held_out),
        }
    scores = pd.DataFrame.from_dict(rows, orient="index").rename_axis("belief acts on")
    scores["log_bayes_factor"] -= scores.loc["neither", "log_bayes_factor"]
    return scores


def _compute_reasoning_share(answers: pd.DataFrame, predictors: Sequence[str]) -> float:
    """Compute the reasoning term's part of the variance of the fitted log odds over domains.

    `predictors` ends with the two routes, and their covariance is divided equally between them.
    """
    (weights,) = logistic.find_modes(build_binomials(answers, predictors)).weights
    terms = answers[list(predictors[-2:])] * weights[-2:]
    deviations = terms - terms.groupby(["syllogism", "conclusion"]).transform("mean")
    reasoning, response = deviations.to_numpy().T
    total = reasoning + response
    return float(reasoning @ total / (total @ total))


def _simulate_answers(answers: pd.DataFrame, reasoning: str, guessing: str) -> pd.DataFrame:
    """Replace the answers by the expected ones of a person who either reasons or guesses."""
    rate = SIMULATED_GUESSING_RATE
    probabilities = (1 - rate) * answers[reasoning] + rate * answers[guessing]
    return answers.assign(follows=answers["trials"] * probabilities)


def split_effect() -> pd.DataFrame:
    """Estimate how much of the difference between domains goes through reasoning.

    The endorsement model's own weights are set mostly by the differences between syllogisms and
    conclusions. With "separate weights", the differences between domains get two weights of their
    own, so that either route can be 0. Two controls give that analysis the expected answers of
    simulated people who guess on half of the trials, and whose belief takes one known route.

    Returns
    -------
    pandas.DataFrame
        For each analysis, ``reasoning_share``, its 95% jackknife interval over syllogisms
        (``lower``, ``upper``), and whether the answers are ``simulated``. A share can lie outside
        [0, 1], if the routes have opposite signs.
    """
    data = read_data()
    strict = _tabulate_routes(data, "strict")
    literal = _tabulate_routes(data, "literal")
    reasoning_only = _simulate_answers(strict, "reasoning_open", "response_closed")
    guessing_only = _simulate_answers(strict, "reasoning_closed", "response_open")
    tied = ["atmosphere", "reasoning_open", "response_open"]
    separate = ["atmosphere", "reasoning_closed", "response_closed"]
    separate += ["reasoning_difference", "response_difference"]
    analyses = [
        ("endorsement model", strict, tied, False),
        ("separate weights", strict, separate, False),
        ("separate weights, literal reading", literal, separate, False),
        ("simulated: belief in reasoning only", reasoning_only, separate, True),
        ("simulated: belief in guessing only", guessing_only, separate, True),
    ]
    rows = {}
    for name, answers, predictors, is_simulated in analyses:
        compute_share = partial(_compute_reasoning_share, predictors=predictors)
        lower, upper = jackknife.compute_interval(compute_share, answers)
        rows[name] = {
            "reasoning_share": compute_share(answers),
            "lower": lower,
            "upper": upper,
            "simulated": is_simulated,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("analysis")
