"""Intervals and tests for people who differ. benchmarks/levels.py has the larger grid."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import ndtr, ndtri

from beliefbias import clustering, mpt

COIN = mpt.parse_tree("coin heads p\ncoin tails 1-p")
TWO_COINS = mpt.parse_tree("x x1 a\nx x0 1-a\ny y1 b\ny y0 1-b")
RECOGNITION = mpt.parse_tree(
    "old hit d + (1-d)*g\nold miss (1-d)*(1-g)\nnew alarm (1-d)*g\nnew reject 1-(1-d)*g"
)
PAIRS = mpt.parse_tree("pair two u^2\npair one 2*u*(1-u)\npair none (1-u)^2")


def test_a_proportion_gets_the_t_interval_of_people():
    counts = mpt.simulate(COIN, {"p": 0.5}, people=40, trials=100, sd=0.5, seed=1)
    expected = stats.ttest_1samp(counts.heads / 100, 0).confidence_interval()
    limits = mpt.fit_ml(COIN, counts).parameters.loc["p", ["lower", "upper"]]
    assert list(limits) == pytest.approx(expected, abs=1e-3)


def test_an_equality_gets_the_paired_t_test():
    values = {"a": 0.48, "b": 0.52}
    counts = mpt.simulate(TWO_COINS, values, 25, 100, sd=0.5, correlation=0.6, seed=1)
    p = mpt.fit_ml(TWO_COINS.restrict("a=b"), counts).statistics["p"]
    assert p == pytest.approx(stats.ttest_rel(counts.x1, counts.y1).pvalue, rel=0.03)


def test_estimates_and_g_squared_are_those_of_the_totals():
    counts = mpt.simulate(PAIRS, {"u": 0.3}, people=100, trials=30, sd=0.7, seed=1)
    fit = mpt.fit_ml(PAIRS, counts)
    totals_fit = mpt.fit_ml(PAIRS, counts.sum().to_frame().T)
    assert fit.parameters.estimate.u == totals_fit.parameters.estimate.u
    assert fit.statistics["g2"] == totals_fit.statistics["g2"] > 50
    assert totals_fit.heterogeneity is None


def test_people_who_are_alike_get_the_multinomial_interval():
    rows = pd.DataFrame({"participant": list("abcdef"), "heads": [7, 7, 6, 7, 8, 7]})
    fit = mpt.fit_ml(COIN, rows.assign(tails=20 - rows.heads))
    totals_fit = mpt.fit_ml(COIN, pd.DataFrame({"heads": [42], "tails": [78]}))
    pd.testing.assert_frame_equal(fit.parameters, totals_fit.parameters)


def test_the_homogeneity_test_adds_each_trees_contingency_test():
    counts = np.array([[9, 3, 0, 0], [4, 8, 5, 5], [2, 20, 9, 1], [6, 6, 3, 12]])
    tests = [stats.chi2_contingency(part) for part in (counts[:, :2], counts[1:, 2:])]
    result = clustering.compute_homogeneity_test(counts, TWO_COINS.same_tree)
    assert result["chi2"] == pytest.approx(sum(test.statistic for test in tests))
    assert result["df"] == 5


def test_the_published_test_of_differences_between_people(mpt_sources):
    tree = mpt.read_tree(mpt_sources / "2htsm.eqn").restrict(["D1=D2=D3", "d1=d2", "a=g"])
    counts = pd.read_csv(mpt_sources / "arnold2013.csv").query("group == 'encoding'")
    test = mpt.fit_ml(tree, counts).to_dict()["heterogeneity"]
    assert (test["chi2"], test["df"]) == (pytest.approx(325.1, abs=0.05), 138)


@pytest.mark.parametrize(("people", "sd"), [(20, 0), (40, 0.7)])
def test_intervals_cover_the_population_mean(people, sd):
    medians = {"d": 0.6, "g": 0.3}
    means = ndtr(ndtri(RECOGNITION.pack_values(medians)) / np.hypot(1, sd))
    is_covered = []
    for seed in range(100):
        counts = mpt.simulate(RECOGNITION, medians, people, 50, sd=sd, seed=seed)
        limits = mpt.fit_ml(RECOGNITION, counts).parameters
        is_covered.append((limits.lower < means) & (means < limits.upper))
    assert 0.9 <= np.mean(is_covered) <= 0.985


def test_a_tree_that_holds_for_everyone_is_not_rejected_for_pooling():
    """The mean of u² is not the square of the mean, so the totals alone reject every time."""
    studies = [mpt.simulate(PAIRS, {"u": 0.4}, 100, 30, sd=0.6, seed=seed) for seed in range(60)]
    statistics = pd.DataFrame([mpt.fit_ml(PAIRS, counts).statistics for counts in studies])
    assert (statistics.g2 > 3.84).all()
    assert (statistics.p < 0.05).mean() <= 0.1


def test_a_tree_that_holds_for_nobody_is_rejected():
    clustered = mpt.parse_tree(
        "pair two c/2 + (1-c)*u^2\npair one 2*(1-c)*u*(1-u)\npair none c/2 + (1-c)*(1-u)^2"
    )
    counts = mpt.simulate(clustered, {"c": 0.2, "u": 0.4}, 100, 30, sd=0.6, seed=1)
    assert mpt.fit_ml(PAIRS, counts).statistics["p"] < 0.001


def test_allowing_for_differences_never_lowers_the_p_value():
    tree = RECOGNITION.restrict("g=0.4")
    for seed in range(10):
        counts = mpt.simulate(RECOGNITION, {"d": 0.6, "g": 0.4}, 40, 30, correlation=0.5, seed=seed)
        statistics = mpt.fit_ml(tree, counts).statistics
        assert statistics["p"] >= stats.chi2.sf(statistics["g2"], 1) - 1e-12
