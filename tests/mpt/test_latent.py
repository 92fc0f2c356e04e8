"""The latent-trait fit, against a long Stan run, a published fit and simulated truths."""

import json
from dataclasses import replace
from pathlib import Path

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import pytest
from hierarchical_samples import PAIR_TREE, TWO_CONDITION_TREE

from beliefbias import datasets, mpt, sampling
from beliefbias.errors import ConvergenceError, InputError
from beliefbias.hierarchical.trace import compute_person_predictors
from beliefbias.mpt import ternary
from beliefbias.plots import fits as fit_plots
from beliefbias.plots import mpt as plots

SAVED_DIRECTORY = Path(__file__).parents[1] / "saved"
TRUTH = dict(r_vb=0.4, r_vu=0.4, r_ib=0.2, r_iu=0.2, n_b=0.2, n_u=0.2, g_b=0.7, g_u=0.4)
PYTHON_MODE = {"mode": pytensor.compile.Mode(linker="py", optimizer="fast_compile")}


def test_reference_posterior_and_bayes_factors(reference):
    fit = ternary.fit(reference / "ternary_simulated.csv", seed=1)
    stan = pd.read_csv(reference / "ternary_posterior.csv", index_col="parameter")
    summary = fit.parameters.loc[stan.index]
    combined_errors = np.hypot(summary["mcse"], stan["mcse"])
    assert ((summary["mean"] - stan["mean"]).abs() < 4.5 * combined_errors).all()
    assert list(summary["sd"]) == pytest.approx(list(stan["sd"]), rel=0.2)
    expected_factors = {
        "r_v": (0.45, 0.03),
        "r_i": (0.41, 0.03),
        "n": (0.18, 0.04),
        "g": (900, 0.1),
    }
    for name, (expected, log_error) in expected_factors.items():
        row = fit.bayes_factors.loc[name]
        assert abs(np.log(row["bf10"] / expected)) < 4 * np.hypot(row["log_error"], log_error)
        assert row["log_error"] <= 0.25
        assert not row["is_bound"]
    assert 0.3 < fit.checks["p"]["T1"] < 0.7


def test_few_units_with_thousands_of_trials_match_the_reference_quickly():
    counts = ternary.tally_ratings(datasets.rating_counts())
    fit = mpt.fit_latent(ternary.TREE, counts, within=ternary.PAIRS, test=(), seed=1)
    means = fit.parameters["mean"][["delta_r_v", "delta_r_i", "delta_n", "delta_g"]]
    assert list(means) == pytest.approx([0.19, -0.18, 0.0, 0.67], abs=0.025)
    assert fit.trace["sample_stats"].attrs["kept_every"] <= 3


def test_arnold_et_al_population_means(mpt_sources):
    tree = mpt.read_tree(mpt_sources / "2htsm.eqn").restrict(["D1=D2=D3", "d1=d2", "a=g"])
    counts = pd.read_csv(mpt_sources / "arnold2013.csv").query("group == 'retrieval'")
    means = mpt.fit_latent(tree, counts, seed=1).parameters["mean"]
    published = {
        "a": (0.714, 0.056),
        "b": (0.523, 0.036),
        "d1": (0.378, 0.095),
        "D1": (0.329, 0.041),
    }
    for name, (mean, sd) in published.items():
        assert abs(means[f"population_{name}"] - mean) < sd


@pytest.fixture(scope="module")
def fit():
    """Two groups with unequal numbers of trials, in two conditions that share g."""
    groups = []
    for arm, g, trials in (("<b>x</b>", 0.7, 30), ("$a_b", 0.4, 20)):
        values = {"D1": 0.7, "D2": 0.4, "g": g}
        counts = mpt.simulate(TWO_CONDITION_TREE, values, 20, trials, sd=0.3, seed=trials)
        groups.append(counts.assign(arm=arm))
    counts = pd.concat(groups, ignore_index=True)
    counts["participant"] = ["007", "7", "NA", *(f"p{index}" for index in range(37))]
    options = {"within": {"D": ("D1", "D2")}, "group": "arm", "label": "Simulated data"}
    return mpt.fit_latent(TWO_CONDITION_TREE, counts, seed=1, **options)


def test_differences_within_people_and_between_groups(fit):
    truths = {
        "difference_D": 0.3,
        "difference_g[<b>x</b> - $a_b]": 0.3,
        "difference_D1[<b>x</b> - $a_b]": 0,
    }
    for name, truth in truths.items():
        row = fit.parameters.loc[name]
        assert abs(row["mean"] - truth) < 3 * row["sd"] < 0.2
    assert fit.bayes_factors["bf10"]["D"] > 1e4
    assert fit.bayes_factors["bf10"]["D1[<b>x</b> - $a_b]"] < 1


def test_people_are_labelled_and_follow_their_own_answers(fit):
    assert list(fit.person_draws()["participant"].values[:3]) == ["007", "7", "NA"]
    counts = fit.counts
    own_estimates = (counts["hit1"] - counts["fa1"]) / (counts["hit1"] + counts["miss1"])
    assert fit.people()["mean"].xs("D1", level="parameter").corr(own_estimates) > 0.8
    assert list(replace(fit, per_person=True).to_dict()["people"])[:3] == ["007", "7", "NA"]


def test_prior_predictive_has_the_stated_priors(fit):
    prior = pm.sample_prior_predictive(
        1500, model=fit.model, random_seed=1, compile_kwargs=PYTHON_MODE
    )
    sds = prior["prior"]["effect"].std(["chain", "draw"]).values
    assert sds == pytest.approx([1, 1, 0.84, 0.84, 0.84, 0.84], rel=0.08)
    assert float(prior["prior"]["sigma"].mean()) == pytest.approx(np.sqrt(2 / np.pi), abs=0.03)
    assert float(prior["prior"]["correlation"][..., 0, 1].var()) == pytest.approx(1 / 4, abs=0.03)
    trials = prior["prior_predictive"]["counts"].values @ fit.tree.same_tree
    assert (trials == fit.counts.to_numpy() @ fit.tree.same_tree).all()


def test_pymc_and_arviz_work_on_the_model_and_the_trace(fit):
    trace = fit.trace.isel(draw=slice(0, 250))
    options = {"model": fit.model, "progressbar": False, "compile_kwargs": PYTHON_MODE}
    pm.compute_log_likelihood(trace, **options)
    assert trace["log_likelihood"]["counts"].dims == ("chain", "draw", "participant")
    pm.sample_posterior_predictive(trace, extend_inferencedata=True, random_seed=1, **options)
    predicted = trace["posterior_predictive"]["counts"].mean(["chain", "draw"])
    assert np.corrcoef(predicted.values.ravel(), fit.counts.to_numpy().ravel())[0, 1] > 0.97
    assert "sigma ~ HalfNormal" in " ".join(fit.model.str_repr().split())
    assert "sigma -> counts" in pm.model_to_graphviz(fit.model).source
    az.plot_trace(fit.trace, var_names=["effect", "sigma", "correlation"])
    az.plot_dist(fit.trace, var_names=["effect"])
    az.plot_energy(fit.trace)
    az.plot_ppc_rootogram(trace)
    assert len(plt.get_fignums()) >= 4
    plt.close("all")


def test_sampling_the_generative_model_gives_the_same_posterior(fit):
    trace = sampling.sample(fit.model, chains=2, draws=600, seed=1)
    draws = trace["posterior"]["effect"].values
    summary = sampling.summarize_draws(
        {k: draws[..., i] for i, k in enumerate(fit.coefficients.index)}
    )
    combined_errors = np.hypot(summary["mcse"], fit.coefficients["mcse"])
    assert ((summary["mean"] - fit.coefficients["mean"]).abs() < 4.5 * combined_errors).all()


def test_saved_fit_opens_whole(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    loaded = mpt.load(tmp_path / "fit.nc")
    assert loaded.to_dict() == fit.to_dict()
    assert loaded.tree == fit.tree
    assert loaded.methods() == fit.methods()
    pd.testing.assert_frame_equal(loaded.people(), fit.people())
    pd.testing.assert_frame_equal(loaded.predictive(prior=True), fit.predictive(prior=True))
    assert "posterior" in az.from_netcdf(tmp_path / "fit.nc")
    captions = [figure.caption for figure in fit_plots.render_figures(loaded).diagnostics]
    assert [caption.split()[0] for caption in captions] == ["Bayes", "Observed"]
    (tmp_path / "truncated.nc").write_bytes((tmp_path / "fit.nc").read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be opened"):
        mpt.load(tmp_path / "truncated.nc")


def test_one_tree_and_one_free_parameter():
    tree = PAIR_TREE.restrict("q=0.5")
    fit = mpt.fit_latent(tree, mpt.simulate(tree, {"p": 0.6}, 6, 30, seed=2), seed=2)
    assert list(fit.parameters.index) == ["p", "population_p", "centre_p", "sigma_p"]
    assert np.isfinite(fit.checks).all(axis=None)
    assert fit.checks["p"].between(0.01, 0.99).all()
    assert [label.get_text() for label in plots.estimates(fit).get_yticklabels()] == ["p"]


def test_unconverged_fit_gives_no_result():
    with pytest.raises(ConvergenceError, match="did not converge"):
        ternary.fit(ternary.simulate(TRUTH, 30, seed=1), draws=15, seed=1)


def test_ternary_fit_compares_groups():
    groups = [
        ternary.simulate(TRUTH | {"n_b": n, "n_u": n}, 15, 40, seed=1).assign(cond=name)
        for name, n in (("unsure", 0.6), ("sure", 0.1))
    ]
    trials = pd.concat(groups, ignore_index=True)
    trials["participant"] += trials["cond"]
    trials["trial"] = range(len(trials))
    fit = ternary.fit(trials, group="cond", test=(), seed=1)
    assert fit.parameters["lower"]["difference_n_b[unsure - sure]"] > 0.2


@pytest.mark.parametrize(
    "query, message",
    [
        ("response != 'dont_know'", "cannot separate g_b, g_u, r_ib"),
        ("participant == 'sim1'", "only one participant"),
        ("validity == 'valid' or believability == 'believable'", "no answers in invalid_unbel"),
    ],
)
def test_uninformative_data_are_refused(query, message):
    trials = ternary.simulate(TRUTH, 30, 40, seed=1).query(query)
    with pytest.raises(InputError, match=message):
        ternary.fit(trials)


def test_order_restriction_is_refused():
    counts = mpt.simulate(TWO_CONDITION_TREE, {"D1": 0.6, "D2": 0.4, "g": 0.5}, 3, 9)
    with pytest.raises(InputError, match="cannot honour"):
        mpt.fit_latent(TWO_CONDITION_TREE.restrict("D2<D1"), counts)


def test_unknown_keyword_names_the_function_that_was_called():
    with pytest.raises(TypeError, match="fit_latent"):
        mpt.fit_latent(PAIR_TREE, "absent.csv", unknown=1)
    with pytest.raises(TypeError, match=r"ternary\.fit"):
        ternary.fit("absent.csv", unknown=1)


@pytest.mark.parametrize(
    "rating_count, expected", [(5, "nnDyy"), (6, "nnDDyy"), (7, "nnnDyyy"), (4, "nDDy")]
)
def test_ratings_map_symmetrically(rating_count, expected):
    letters = {"no": "n", "dont_know": "D", "yes": "y"}
    assert "".join(letters[a] for a in ternary.map_ratings(rating_count).values()) == expected


def test_format_1_opens_whole(tmp_path):
    """The file is a fit to five simulated people, and must never be written again."""
    fit = mpt.load(SAVED_DIRECTORY / "format-1.nc")
    stored = json.loads((SAVED_DIRECTORY / "format-1.json").read_text())
    assert fit.tree == TWO_CONDITION_TREE.restrict("g=0.5")
    assert fit.within == {"D": ["D1", "D2"]}
    assert fit.counts.shape == (5, 8)
    assert fit.people().shape == (10, 3)
    assert fit.parameters["mean"].to_dict() == pytest.approx(stored["means"])
    assert fit.bayes_factors["bf10"]["D"] == pytest.approx(stored["bf10"])
    assert fit.checks["p"]["T2"] == stored["t2"]
    assert "seed 1" in fit.methods()
    person = compute_person_predictors(fit.specification, fit.trace)["person"]
    np.testing.assert_allclose(person, fit.trace["thinned"]["person"], atol=1e-5)
    fit.save(tmp_path / "again.nc")
    assert mpt.load(tmp_path / "again.nc").to_dict() == fit.to_dict()
