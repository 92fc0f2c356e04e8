"""Power, against single fits, the noncentral chi-square, and another executor."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from beliefbias import mpt
from beliefbias.design.power import power
from beliefbias.design.studies import (
    build_true_values,
    compute_likelihood_ratio_tests,
    simulate_studies,
)
from beliefbias.errors import InputError
from beliefbias.mpt.ternary import TREE


def compute_g_squared_rise(counts, *restrictions):
    table = pd.DataFrame([counts], columns=TREE.labels)
    null_fit = mpt.fit_ml(TREE.restrict(restrictions), table)
    return null_fit.statistics["g2"] - mpt.fit_ml(TREE, table).statistics["g2"]


@pytest.mark.parametrize("people", [20, 300])
def test_the_batch_of_tests_matches_single_fits(people):
    counts = simulate_studies(build_true_values("r", 0.1), people, 8, 4, seed=1)
    pooled = counts.sum(axis=1)
    expected = [compute_g_squared_rise(row, "r_vb=r_vu", "r_ib=r_iu") for row in pooled]
    assert compute_likelihood_ratio_tests(counts, "r").g_squared == pytest.approx(
        expected, abs=1e-4
    )


def test_power_without_individual_differences_is_the_textbook_one():
    with ThreadPoolExecutor(1) as pool:
        table = power("g", 0.15, 500, sd=0, simulations=1000, seed=1, executor=pool).table
    expected_counts = (100_000 * TREE.predict(build_true_values("g", 0.15))).round().to_numpy()
    noncentrality = compute_g_squared_rise(expected_counts, "g_b=g_u") / 100
    expected = [0.05, stats.ncx2.sf(stats.chi2.ppf(0.95, 1), 1, noncentrality)]
    assert ((table.power - expected).abs() < 3 * table.error).all()


@pytest.mark.parametrize("effect", ["g", "n", "r"])
@pytest.mark.parametrize("people", [20, 100])
def test_false_alarms_stay_near_five_percent_when_people_differ(effect, people):
    with ThreadPoolExecutor(1) as pool:
        plan = power(effect, 0, people, 200, sd=0.7, simulations=1000, seed=1, executor=pool)
    assert 0.02 < plan.table.power[0] < 0.08


def test_one_seed_gives_one_answer_on_any_executor_and_grid():
    distributed = pytest.importorskip("distributed")
    settings = {"effect": "r_v", "difference": 0.3, "simulations": 120, "seed": 5}
    local = power(people=[40, 80], **settings)
    with (
        distributed.LocalCluster(1, host="127.0.0.1", dashboard_address=None) as cluster,
        distributed.Client(cluster) as client,
    ):
        remote = power(people=80, executor=client.get_executor(), **settings)
    pd.testing.assert_frame_equal(
        local.table.query("people == 80").reset_index(drop=True), remote.table
    )
    assert local.needed().people[0] == "over 80"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"effect": "x"}, "effect must be one of r_v, r_i, n, g, r, got 'x'"),
        ({"method": "x"}, "method must be one of lrt, bayes, got 'x'"),
        ({"effect": "r_i", "difference": 0.4}, "difference must be in (-0.34, 0.34)"),
        ({"difference": np.nan}, "difference must be in (-0.90, 0.90)"),
        ({"trials": 6}, "trials must be a multiple of 4 in [4, 100,000], got 6"),
        ({"people": 10**6}, "people must be an integer in [2, 50,000], got 1000000"),
        ({"people": 20.5}, "people must be an integer in [2, 50,000], got 20.5"),
        ({"simulations": 10**9}, "simulations times the 12 combinations must be in"),
        ({"sd": -1}, "sd must be in [0, 10], got -1"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        power(**settings)
