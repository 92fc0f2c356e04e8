"""Fits of the models of argument strength."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from beliefbias import datasets, strength
from beliefbias.errors import ConvergenceError, InputError
from beliefbias.strength import (
    fitting,
    quadrature,
)
from beliefbias.strength.data import PRIOR_COLUMNS, read_data

AEIO = list("AEIO")


DATA = datasets.endorsements()


# r, phi, log evidence and base rates, from independent code.
REFERENCE = {
    "abstract": (0.8149, 0.2714, -2099.311, [0.465]),
    "within-iid": (0.8614, 0.2713, -2070.427, [0.319, 0.659, 0.580, 0.250]),
    "independent": (
        *(0.8987, 0.2842, -2053.189),
        [0.081, 0.732, 0.521, 0.640, 0.411, 0.809, 0.452, 0.641, 0.712, 0.056, 0.576, 0.411],
    ),
    "empirical": (0.8700, 0.2737, -2054.364, []),
}


def scale_counts(factor, data=DATA):
    return data.assign(**{column: data[column] * factor for column in ["trials", *AEIO]})


@pytest.mark.parametrize("model", REFERENCE)
def test_reference_values(model):
    fit, (r, phi, evidence, rates) = strength.fit(model=model), REFERENCE[model]
    assert fit.r == pytest.approx(r, abs=1e-4)
    assert fit.log_evidence == pytest.approx(evidence, abs=1e-3)
    assert fit.to_dict()["parameters"]["phi"]["mean"] == pytest.approx(phi, abs=1e-4)
    assert list(fit.parameters["mean"][1:]) == pytest.approx(rates, abs=1e-3)


def test_the_number_of_objects():
    actual = [strength.fit(objects=n).r for n in (3, 4, 5, 6, 8)]
    assert actual == pytest.approx([0.849, 0.870, 0.882, 0.888, 0.890], abs=5e-4)


@pytest.mark.parametrize("model", REFERENCE)
@pytest.mark.parametrize("correct_count", [3, 100_000])
def test_everyone_correct_has_a_closed_form(model, correct_count):
    # Every answer to AA1 has probability (2 - phi) / 4, whatever the prior.
    data = pd.DataFrame(
        [["AA1", "knife", correct_count, 0, correct_count, 0]],
        columns=["syllogism", "domain", *AEIO],
    )
    k, fit = 2 * correct_count, strength.fit(data, model=model)
    expected = np.log(2 / (k + 1) * (1 - 0.5 ** (k + 1))) - k * np.log(2)
    assert fit.log_evidence == pytest.approx(expected, abs=5e-3)
    upper = 2 * (1 - (0.025 + 0.975 * 0.5 ** (k + 1)) ** (1 / (k + 1)))
    assert fit.parameters.upper["phi"] == pytest.approx(upper, rel=0.05)


def test_a_very_large_study_against_laplaces_approximation():
    rates, codes = [0.3, 0.6, 0.45], ["AI1", "OA1", "EA3", "AA2", "IE1", "AO2", "AA1"]

    def predict_shares(x):
        phi, *base_rates = x
        strengths = strength.argument_strength(strength.base_rate_prior(*base_rates), codes)
        return (1 - phi) * strengths + phi / 4

    counts = np.random.default_rng(1).multinomial(200_000, predict_shares([0.2, *rates]))
    fit = strength.fit(
        pd.DataFrame(counts, columns=AEIO).assign(syllogism=codes, domain="teapot"),
        model="independent",
    )
    best = optimize.minimize(
        lambda x: -(counts * np.log(predict_shares(x))).sum(),
        [0.2, *rates],
        method="Nelder-Mead",
        options={"xatol": 1e-7},
    )
    jacobian = optimize.approx_fprime(best.x, lambda x: predict_shares(x).ravel(), 1e-7)
    cov = np.linalg.inv(200_000 * jacobian.T @ (jacobian / predict_shares(best.x).reshape(-1, 1)))
    assert fit.log_evidence == pytest.approx(
        np.linalg.slogdet(2 * np.pi * cov)[1] / 2 - best.fun, abs=0.05
    )
    np.testing.assert_allclose(fit.parameters["mean"], best.x, atol=3e-4)
    np.testing.assert_allclose(fit.parameters["sd"], np.sqrt(np.diag(cov)), rtol=0.05)


def test_six_parameters_against_draws_from_the_prior():
    data, size = DATA[DATA.domain == "knife"], 60_000
    rng = np.random.default_rng(1)
    guesses = stats.dirichlet([1, 1, 1]).rvs(size, rng)
    draws = {"n": rng.integers(3, 11, size), "alpha": rng.uniform(0, 10, size)}
    draws |= {"phi": rng.random(size), "omega": rng.random(size), "belief": guesses[:, 0]}
    draws["echo"] = guesses[:, 1] / guesses[:, 1:].sum(1)
    fit = strength.fit(data.assign(**{q: data[q] // 5 for q in AEIO}), model="cautious-mood")
    items, counts = fit.data.split_by_domain()["knife"]
    p = fit.model.predict(items, **{k: v[:, None, None] for k, v in draws.items()})
    likelihood = (counts * np.log(p)).sum((1, 2))
    assert fit.log_evidence == pytest.approx(special.logsumexp(likelihood) - np.log(size), abs=0.05)
    np.testing.assert_allclose(
        fit.predicted, np.tensordot(special.softmax(likelihood), p, 1), atol=3e-3
    )


def test_an_inaccurate_integral_is_not_a_result(monkeypatch):
    monkeypatch.setattr(quadrature, "MAX_NODES", quadrature.MIN_NODES)
    with pytest.raises(ConvergenceError):
        strength.fit(scale_counts(1000), model="abstract")


def test_trials_and_counts_give_the_same_fit():
    patterns = datasets.patterns()
    trials = patterns.loc[patterns.index.repeat(patterns.trials)].sample(frac=1, random_state=1)
    assert strength.fit(trials).log_evidence == pytest.approx(
        strength.fit(model="empirical").log_evidence
    )


def test_each_persons_ratings_are_normalised_before_averaging():
    people = np.array([[800, 0, 0, 0, 0, 0, 0, 0], [1] * 8])
    ratings = pd.DataFrame(people, columns=PRIOR_COLUMNS).assign(
        participant=["a", "b"], domain="Teapot"
    )
    assert list(read_data(priors=ratings).priors.loc["teapot"]) == [9 / 16] + [1 / 16] * 7


def test_each_renamed_column_goes_to_its_own_table():
    endorsements = DATA.rename(columns={"syllogism": "zq", "domain": "zd"})
    ratings = datasets.priors().reset_index().assign(participant="a").rename(columns={"p111": "zp"})
    fit = strength.fit(
        endorsements, ratings, columns={"zq": "syllogism", "zd": "domain", "zp": "p111"}
    )
    assert fit.log_evidence == pytest.approx(REFERENCE["empirical"][2], abs=1e-3)
    with pytest.raises(InputError, match="need a file"):
        strength.fit(columns={"zq": "syllogism"})


def test_data_that_cannot_be_fitted_are_explained():
    with pytest.raises(InputError, match="no prior for the domain 'teapot'"):
        strength.fit(DATA.assign(domain="teapot"))
    with pytest.raises(InputError, match="nothing was endorsed"):
        strength.fit(DATA.assign(A=0, E=0, I=0, O=0))
    with pytest.raises(InputError, match="'knife'.*impossible"):
        priors = datasets.priors()
        priors.loc["knife"] = [1, 0, 0, 0, 0, 0, 0, 1]
        strength.fit(priors=priors)
    with pytest.raises(InputError, match="objects must be an integer from 1 to 15"):
        strength.fit(model="independent", objects=1000)
    with pytest.raises(InputError, match="at most 2,000,000 endorsements"):
        strength.fit(scale_counts(10_000), model="independent")


def test_flat_answers_have_no_correlation_and_empty_cells_are_counted():
    flat = DATA.assign(A=5, E=5, I=5, O=5)
    flat.loc[0, AEIO] = 0
    fit = strength.fit(flat)
    assert json.loads(json.dumps(fit.to_dict(), allow_nan=False))["r"] is None
    assert any("Left out 1 of 32" in note for note in fit.notes())


def test_the_parameters_that_judge_uses_are_current():
    shipped = datasets.load("strength_parameters")
    pd.testing.assert_frame_equal(fitting.fit_judge_parameters(), shipped, atol=2e-3)
