"""The endorsement model: its predictors, its fits, and its test on another study."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from enumeration import MEANINGS, PRIOR, are_premises_true, enumerate_worlds
from scipy import special, stats

from beliefbias import datasets, logic, strength
from beliefbias.errors import InputError
from beliefbias.strength import belief_routes, endorsement, jackknife, logistic, regression
from beliefbias.strength.data import compute_correlation, compute_shares, read_data

AEIO = list("AEIO")
COUNTS = datasets.endorsements()
PATTERNS = datasets.patterns()
TRIALS = PATTERNS.loc[PATTERNS.index.repeat(PATTERNS["trials"])].drop(columns="trials")


@pytest.fixture(scope="module")
def fit():
    return strength.fit(model="endorsement")


@pytest.mark.parametrize("direction", ["CA", "AC"])
def test_probabilities_match_an_enumeration_of_situations(direction):
    worlds = list(enumerate_worlds(PRIOR, 3))
    probabilities = np.array([probability for probability, _ in worlds])
    subject, predicate = direction
    is_true = np.array([[MEANINGS[q](s[subject], s[predicate]) for q in AEIO] for _, s in worlds])
    for code in logic.SYLLOGISMS:
        predictors = endorsement.compute_predictors(PRIOR, code, 3, direction)
        strict_code = code.replace("I", "S").replace("O", "S")
        for name, premises in {"literal": code, "strict": strict_code}.items():
            weights = probabilities * [are_premises_true(premises, sets) for _, sets in worlds]
            np.testing.assert_allclose(predictors[name], weights @ is_true / weights.sum())
    np.testing.assert_allclose(predictors["belief"], probabilities @ is_true / probabilities.sum())


@pytest.mark.parametrize(
    ("code", "atmosphere", "echo"),
    [("AA1", "A", "A"), ("EA3", "E", "E"), ("AI1", "I", "I"), ("IE1", "O", "E"), ("AO2", "O", "O")],
)
def test_atmosphere_and_echo(code, atmosphere, echo):
    predictors = endorsement.compute_predictors(PRIOR, code)
    assert list(predictors["atmosphere"]) == [q == atmosphere for q in AEIO]
    assert list(predictors["echo"]) == [q == echo for q in AEIO]


def test_many_objects_do_not_underflow():
    predictors = endorsement.compute_predictors(datasets.priors().loc["lightbulb"], "EA1", 1000)
    assert list(predictors["strict"]) == pytest.approx([0, 1, 0, 1])


def test_premises_that_are_impossible_only_when_strict_are_explained():
    with pytest.raises(InputError, match="Some but not all C are B' are impossible"):
        endorsement.compute_predictors([1, 0, 0, 0, 0, 0, 0, 1], "AI1")


def test_the_core_imports_only_numpy():
    script = (
        "import sys, beliefbias.strength.endorsement;"
        "print({'pandas', 'scipy'} & set(sys.modules));"
        "beliefbias.strength.compare(models=['endorsement-selected']);"
        "print('pymc' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["set()", "False"]


def test_weights_match_the_reference(fit):
    assert list(fit.weights.values()) == pytest.approx([-2.302, 2.129, 1.242, 1.007], abs=1e-3)
    fields = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert (fields["trials"], fields["endorsements"]) == (1016, 1707)
    assert fields["predictors"] == ["strict", "atmosphere", "belief"]


@pytest.mark.parametrize(
    ("predictors", "expected"),
    [
        (["literal"], [0.872, 0.869, 0.868, 0.787]),
        (["literal", "atmosphere"], [0.916, 0.913, 0.912, 0.860]),
        (["literal", "atmosphere", "belief"], [0.934, 0.928, 0.931, 0.877]),
        (["strict", "echo", "belief"], [0.927, 0.914, 0.923, 0.832]),
        (["strict", "atmosphere"], [0.941, 0.938, 0.938, 0.865]),
        (["strict", "atmosphere", "belief"], [0.949, 0.945, 0.946, 0.878]),
    ],
)
def test_correlations_match_the_reference(fit, predictors, expected):
    variant = regression.fit_endorsements(fit.data, predictors)
    actual = [variant.r]
    for level in ("syllogism", "domain"):
        predicted, _ = regression.predict_held_out(fit.answers, predictors, level)
        actual.append(compute_correlation(fit.observed, predicted))
    sliders = datasets.slider_means().set_index(["syllogism", "domain"])[AEIO]
    actual.append(compute_correlation(compute_shares(sliders), variant.predicted))
    assert actual == pytest.approx(expected, abs=6e-4)


def test_a_fold_selects_and_fits_without_the_held_out_answers(fit):
    predicted, choices = regression.predict_held_out(fit.answers, None)
    for code in fit.answers.index.unique("syllogism"):
        fresh = strength.fit(COUNTS[COUNTS["syllogism"] != code], model="endorsement-selected")
        expected = compute_shares(regression.predict_rates(fit.answers, fresh.weights))
        assert choices[code] == fresh.predictors
        np.testing.assert_allclose(predicted.loc[code], expected.loc[code], atol=1e-6)


def test_a_skewed_posterior_matches_draws_from_the_prior():
    # These answers are perfectly separated, so only the prior bounds the weights.
    table = pd.DataFrame([["AI1", "knife", 3, 0, 0, 3, 0]], columns=COUNTS.columns)
    small_fit = strength.fit(table, model="endorsement")
    design = np.column_stack([np.ones(4), small_fit.answers[small_fit.predictors]])
    draws = np.random.default_rng(1).normal(0, 3, (400_000, 4))
    likelihood = stats.binom.pmf([0, 0, 3, 0], 3, special.expit(draws @ design.T)).prod(axis=1)
    limits = np.quantile(draws, [0.025, 0.975], axis=0, weights=likelihood, method="inverted_cdf")
    assert small_fit.log_evidence == pytest.approx(np.log(likelihood.mean()), abs=0.03)
    means = np.average(draws, axis=0, weights=likelihood)
    np.testing.assert_allclose(small_fit.parameters["mean"], means, atol=0.06)
    np.testing.assert_allclose(small_fit.parameters[["lower", "upper"]].T, limits, atol=0.2)


def test_laplace_evidence_of_a_subset_matches_its_integral(fit):
    binomials = regression.build_binomials(fit.answers, [*fit.predictors, "echo"])
    modes = logistic.find_modes(binomials, np.array([[True, True, True, True, False]]))
    assert modes.log_evidences[0] == pytest.approx(fit.log_evidence, abs=0.02)


@pytest.mark.parametrize("trial_count", [1, 10**6])
@pytest.mark.parametrize("marks", [(1, 0, 1, 0), (1, 1, 1, 1)])
def test_unanimous_answers_have_finite_weights(trial_count, marks):
    table = pd.DataFrame([["AA1", "knife", trial_count, *np.multiply(marks, trial_count)]])
    unanimous = strength.fit(table.set_axis(COUNTS.columns, axis=1), model="endorsement-selected")
    assert np.isfinite(unanimous.parameters).all(axis=None)
    assert list(unanimous.predicted_rates.iloc[0] > 0.5) == list(marks)


@pytest.mark.parametrize(
    "table",
    [
        TRIALS,
        TRIALS.assign(trials=1),
        TRIALS.assign(participant=range(len(TRIALS)), trials=4),
        TRIALS.replace({0: "", 1: "x"}),
        pd.concat([COUNTS.assign(trials=0, A=0, E=0, I=0, O=0)[:1], COUNTS]),
    ],
    ids=["marks", "trials of 1", "trials per person", "tick boxes", "a row with no trials"],
)
def test_every_layout_gives_the_same_weights(fit, table):
    assert strength.fit(table, model="endorsement").weights == pytest.approx(fit.weights)


@pytest.mark.parametrize(
    "table",
    [COUNTS.drop(columns="trials"), COUNTS.assign(trials=COUNTS["trials"][1:]), PATTERNS],
    ids=["no column", "a blank", "frequencies beside marks"],
)
def test_unknown_trial_counts_are_refused(table):
    with pytest.raises(InputError, match="need the number of trials.*'n': 'trials'"):
        strength.fit(table, model="endorsement")


def test_a_renamed_column_of_trials(fit):
    table = COUNTS.rename(columns={"trials": "n"})
    renamed = strength.fit(table, model="endorsement", columns={"n": "trials"})
    assert renamed.weights == pytest.approx(fit.weights)


def test_a_cell_with_no_endorsement_is_evidence_that_nothing_follows():
    table = COUNTS.copy()
    table.loc[0, AEIO] = 0
    with_cell = strength.fit(table, model="endorsement")
    without_cell = strength.fit(table[1:], model="endorsement")
    assert with_cell.predicted_rates.iloc[1:].mean(axis=None) < (
        without_cell.predicted_rates.mean(axis=None) - 0.005
    )
    assert (len(with_cell.observed_rates), len(with_cell.observed)) == (32, 31)


@pytest.mark.parametrize("predictors", [["mood"], ["strict", "strict"], "strict"])
def test_invalid_predictors_are_refused(predictors):
    with pytest.raises(InputError, match="distinct names from literal"):
        regression.fit_endorsements(read_data(), predictors)


def test_the_jackknife_of_a_mean_is_the_t_interval():
    values = np.random.default_rng(1).normal(size=8)
    table = pd.DataFrame({"x": values}, pd.Index(logic.SYLLOGISMS[:8], name="syllogism"))
    actual = jackknife.compute_interval(lambda rows: rows["x"].mean(), table)
    assert actual == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
    assert np.isnan(jackknife.compute_interval(len, table[:2])).all()


@pytest.mark.parametrize(("base_rate", "expected"), [(0.25, [0.798, 0.603]), (0.5, [0.825, 0.681])])
def test_frozen_weights_on_brand_and_ragni_match_the_reference(base_rate, expected):
    table = strength.transfer.predict_brand(base_rate)
    assert len(table) == 224
    actual = table[["endorsement", "empirical"]].corrwith(table["observed"])
    assert list(actual) == pytest.approx(expected, abs=6e-4)


def test_both_routes_open_is_the_endorsement_model():
    scores = belief_routes.compare_routes()
    assert list(scores.loc["both", ["r", "r_held_out"]]) == pytest.approx([0.949, 0.945], abs=6e-4)
    mean_priors = datasets.priors().assign(**datasets.priors().mean())
    assert scores.loc["neither", "r"] == pytest.approx(
        strength.fit(priors=mean_priors, model="endorsement").r
    )


def test_the_split_recovers_the_simulated_routes():
    shares = belief_routes.split_effect()["reasoning_share"]
    assert shares["simulated: belief in reasoning only"] == pytest.approx(1, abs=0.2)
    assert shares["simulated: belief in guessing only"] == pytest.approx(0, abs=0.2)
