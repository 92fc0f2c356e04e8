"""Fits with formulas, against simulated truths, ArviZ and two published analyses."""

import json
from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytest
from hierarchical_samples import THRESHOLD_TREE, simulate_crossed_trials
from scipy.special import ndtr

from beliefbias import hierarchical, mpt
from beliefbias.errors import InputError

FORMULAS = ["D ~ age + (1|participant) + (1|item)", "g ~ condition + (1|participant) + (1|item)"]
TRIALS = simulate_crossed_trials(40, 32)
PYTHON_MODE = {"mode": pytensor.compile.Mode(linker="py", optimizer="fast_compile")}


@pytest.fixture(scope="module")
def fit():
    options = {"prior": {"slope": "student_t(4, 0, 1)", "sd|item": "exponential(1)"}, "loo": True}
    return mpt.fit_latent(THRESHOLD_TREE, TRIALS, formula=FORMULAS, seed=1, **options)


def test_crossed_fit_recovers_the_truth(fit):
    truths = {
        "D:age per unit": 0.05,
        "g:condition[b]": 0.5,
        "g[b]": ndtr(0.5),
        "difference_g[b - a]": ndtr(0.5) - ndtr(-0.5),
        "population_g[a]": ndtr(-0.5 / np.sqrt(1 + 2 * 0.4**2)),
        "sigma_D|item": 0.4,
        "sigma_g": 0.4,
    }
    for name, truth in truths.items():
        row = fit.parameters.loc[name]
        assert abs(row["mean"] - truth) < 3 * row["sd"] < 0.65, name
    assert fit.bayes_factors["bf10"].min() > 3
    assert list(fit.bayes_factors.index) == ["D:age", "g:condition[b]"]


def test_output_has_the_documented_keys(fit):
    fields = fit.to_dict()
    assert list(fields["coefficients"]) == ["D:Intercept", "g:Intercept", "D:age", "g:condition[b]"]
    columns = {"mean", "sd", "lower", "upper", "mcse", "ess_bulk", "r_hat"}
    assert set(fields["group_sds"]["D:1|item"]) == columns
    assert set(fields["loo"]) == {"elpd", "se", "p", "unit", "high_pareto_k"}
    assert len(fields["checks"]["people"]) == 40
    assert "Student-t(4, 0, 1) for slopes" in fit.methods()
    assert "Exponential(1) for" in fit.methods()


def test_derived_quantities_follow_from_the_coefficients(fit):
    years = 60 - TRIALS["age"].mean()
    expected = ndtr(fit.get_draws("D:Intercept") + years * fit.get_draws("D:age per unit"))
    np.testing.assert_allclose(fit.predict_parameter("D", age=60), expected)
    np.testing.assert_allclose(fit.predict_parameter("g", condition="a"), fit.get_draws("g[a]"))
    with pytest.raises(InputError, match="condition must be one of"):
        fit.predict_parameter("g", condition="c")


def test_loo_matches_arviz_on_the_generative_model(fit):
    trace = fit.trace.sel(draw=fit.trace["thinned"]["draw"].values)
    pm.compute_log_likelihood(trace, model=fit.model, progressbar=False, compile_kwargs=PYTHON_MODE)
    expected = az.loo(trace, pointwise=True, reff=1.0)
    np.testing.assert_allclose(fit.loo.pointwise["elpd"], expected.elpd_i, atol=1e-3)
    assert (fit.loo.se, fit.loo.p) == pytest.approx((expected.se, expected.p), rel=1e-3)


def test_comparison_pairs_trials_with_counts_and_refuses_other_data(fit):
    counts = pd.crosstab(TRIALS["participant"], TRIALS["response"])
    plain = mpt.fit_latent(THRESHOLD_TREE, counts, seed=1)
    table = hierarchical.compare_fits({"people only": plain, "crossed": fit})
    assert list(table.index) == ["crossed", "people only"]
    by_trial = plain.loo.pointwise.set_index(["participant", "category"])["elpd"]
    by_trial = by_trial[list(zip(TRIALS["participant"], TRIALS["response"], strict=True))]
    differences = by_trial.to_numpy() - fit.loo.pointwise["elpd"].to_numpy()
    row = table.loc["people only"]
    assert row["elpd_difference"] == pytest.approx(differences.sum())
    assert row["difference_se"] == pytest.approx(differences.std() * np.sqrt(len(differences)))
    assert row["elpd_difference"] < -3 * row["difference_se"]
    other_data = hierarchical.Loo(plain.loo.pointwise[1:], plain.loo.pareto_k_limit)
    with pytest.raises(InputError, match="scores other answers"):
        hierarchical.compare_fits({"crossed": fit, "other": other_data})


def test_person_check_finds_someone_who_swapped_the_keys():
    counts = mpt.simulate(THRESHOLD_TREE, {"D": 0.6, "g": 0.5}, 40, 30, sd=0.3, seed=1)
    counts.loc["sim7", ["hit", "miss", "fa", "cr"]] = [6, 24, 24, 6]
    p_values = mpt.fit_latent(THRESHOLD_TREE, counts, seed=1).person_checks
    assert p_values["sim7"] < 0.01 < p_values.drop("sim7").min()


def test_fit_with_formulas_saves_and_opens(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    loaded = mpt.load(tmp_path / "fit.nc")
    assert loaded.to_dict() == fit.to_dict()
    assert loaded.methods() == fit.methods()
    pd.testing.assert_frame_equal(loaded.people(), fit.people())


def test_format_2_opens_whole():
    """The file is a crossed fit to simulated trials, and must never be written again."""
    path = Path(__file__).parents[1] / "saved/format-2.nc"
    fit = mpt.load(path)
    stored = json.loads(path.with_suffix(".json").read_text())
    assert fit.parameters["mean"].to_dict() == pytest.approx(stored["means"])
    assert fit.bayes_factors["bf10"].to_dict() == pytest.approx(stored["bf10"])
    assert fit.loo.elpd == pytest.approx(stored["elpd"])


@pytest.mark.parametrize(
    "formula, change, message",
    [
        ("agee + (1|participant)", {}, "'agee'"),
        ("age + (1|participant)", {"age": TRIALS["age"].mask(TRIALS.index == 5)}, "column age"),
    ],
)
def test_bad_predictors_are_refused(formula, change, message):
    with pytest.raises(InputError, match=message):
        mpt.fit_latent(THRESHOLD_TREE, TRIALS.assign(**change), formula=formula)


def test_arnold_et_al_slope(mpt_sources):
    tree = mpt.read_tree(mpt_sources / "2htsm.eqn").restrict(["D1=D2=D3", "d1=d2", "a=g"])
    counts = pd.read_csv(mpt_sources / "arnold2013.csv").query("group == 'retrieval'")
    fit = mpt.fit_latent(tree, counts, formula="a ~ pc + (1|participant)", test=(), seed=1)
    assert 2.74 < fit.parameters["mean"]["a:pc per unit"] < 6.44


def test_singmann_et_al_crossed_fit(mpt_sources):
    fit = mpt.fit_latent(
        mpt.read_tree(mpt_sources / "u2htm.eqn"),
        mpt_sources / "skk13.csv",
        columns={"type": "tree", "resp": "response"},
        formula="race + (race|id) + (1|stim)",
        draws=400,
        test=(),
        seed=1,
    )
    published = {
        "Intercept": [(-0.55, 0.22), (0.14, 0.11), (-1.35, 0.17), (-0.38, 0.12)],
        "race[german]": [(0.37, 0.12), (0.01, 0.05), (-0.06, 0.04), (-0.13, 0.07)],
        "1|id": [(0.78, 0.18), (0.56, 0.09), (1.06, 0.15), (0.54, 0.09)],
        "1|stim": [(0.88, 0.14), (0.43, 0.06), (0.06, 0.04), (0.42, 0.06)],
    }
    means = pd.concat([fit.coefficients, fit.group_sds])["mean"]
    for term, row in published.items():
        for parameter, (mean, sd) in zip(("Dn", "Do", "g1", "g2"), row, strict=True):
            assert abs(means[f"{parameter}:{term}"] - mean) < sd / 2
    assert fit.loo.elpd == pytest.approx(-5678.4, abs=10)


def test_one_person_with_a_thousand_times_the_trials():
    counts = mpt.simulate(THRESHOLD_TREE, {"D": 0.6, "g": 0.5}, 40, 10, sd=0.4, seed=2)
    counts.loc["sim1", ["hit", "miss", "fa", "cr"]] = [9200, 800, 1200, 8800]
    people = mpt.fit_latent(THRESHOLD_TREE, counts, seed=1).people()["mean"]
    assert people["sim1"].to_dict() == pytest.approx({"D": 0.8, "g": 0.6}, abs=0.01)
