"""Rejection sampling of studies, against person-level simulation and a known truth."""

import numpy as np
import pandas as pd
import pytest

from beliefbias import mpt
from beliefbias.claims import winiger
from beliefbias.design import consistency
from beliefbias.design.studies import BASELINE
from beliefbias.mpt.ternary import TREE


def test_pooled_counts_have_the_mean_of_people_who_differ():
    truth = pd.DataFrame(BASELINE, range(500))
    pooled = consistency.simulate_pooled_counts(truth, sd=1, seed=1)
    people = mpt.simulate(TREE, BASELINE, 50_000, 2, sd=1, seed=1)
    assert (pooled.sum(axis=1) == 354 * 8).all()
    assert (pooled.mean() / 708).to_numpy() == pytest.approx(people.mean() / 2, abs=0.007)


def test_selection_is_two_sided_and_ignores_absent_effects():
    factors = pd.DataFrame({"g": [30, 40, 130, 150], "n": [1, 100, 0.01, 1]})
    studies = consistency.Studies(factors, factors, factors)
    assert list(studies.select(pd.Series({"g": 70}), tolerance=2).truth.index) == [1, 2]
    assert list(studies.select(pd.Series({"g": 70, "n": 1}), tolerance=3).counts.index) == [0, 3]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, True),
        ({"valid_believable_yes": 390}, False),
        ({"valid_believable_yes": 560}, False),
        ({"invalid_believable_dont_know": 90}, False),
    ],
)
def test_the_description_needs_an_interaction_and_level_dont_know_rates(changes, expected):
    counts = [500, 50, 158, 400, 50, 258, 350, 60, 298, 200, 60, 448]
    row = dict(zip(TREE.labels, counts, strict=True)) | changes
    assert consistency.matches_description(pd.DataFrame([row])).item() is expected


def test_the_kept_studies_follow_the_target():
    studies = consistency.simulate_candidates(150_000, {"g_b": 0.8, "g_u": 0.3}, seed=1)
    assert consistency.matches_description(studies.counts).all()
    assert studies.truth[["g_b", "g_u"]].mean().to_list() == pytest.approx([0.8, 0.3], abs=0.03)
    difference = (studies.truth["r_vb"] - studies.truth["r_vu"]).abs()
    null_like = studies.select(pd.Series({"r_v": 0.3})).truth.index
    effect_like = studies.select(pd.Series({"r_v": 300})).truth.index
    assert difference[null_like].mean() < 0.12
    assert difference[effect_like].mean() > 0.25


def test_the_published_table_is_converted_to_bf10():
    published = winiger.tabulate_bayes_factors()
    assert np.allclose(published.loc["narrow"], [1 / 1.4, 1.2, 1 / 2.1, 232])
