"""Cross-validation and the comparison of models."""

import json

import numpy as np
import pytest

from beliefbias import datasets, strength
from beliefbias.strength import (
    comparison,
    quadrature,
)
from beliefbias.strength.catalog import CHOSEN

AEIO = list("AEIO")


DATA = datasets.endorsements()


@pytest.fixture(scope="module")
def compared():
    return strength.compare()


def test_the_listener_matches_the_earlier_exploration():
    fit = strength.fit(model="listener", objects=5)
    held_out = comparison.compute_held_out_r(fit, comparison.cross_validate(fit))
    assert [fit.r, held_out] == pytest.approx([0.930, 0.915], abs=2e-3)


@pytest.mark.parametrize(
    ("model", "level", "held_out"),
    [
        ("independent", "syllogism", "EA3"),
        ("cautious-mood", "syllogism", "AA1"),
        ("listener", "domain", "knife"),
    ],
)
def test_a_fold_is_a_fresh_fit_to_the_rest(model, level, held_out):
    evidence, predicted = comparison.cross_validate(strength.fit(model=model), level)[held_out]
    fresh = strength.fit(DATA[DATA[level] != held_out], model=model)
    assert evidence == pytest.approx(fresh.log_evidence, abs=0.1)
    np.testing.assert_allclose(predicted, fresh.predict(predicted), atol=5e-3)


def test_dividing_out_a_few_answers_is_a_fresh_fit_to_the_rest():
    fit = strength.fit(model="independent")
    one_each = [
        quadrature.Observations(items, np.ones_like(counts) * (counts > 20))
        for items, counts in fit.data.split_by_domain().values()
    ]
    fresh = strength.fit(
        DATA.assign(**{q: DATA[q] - (DATA[q] > 20) for q in AEIO}), model="independent"
    )
    assert fit.posterior.remove_observations(one_each).log_evidence == pytest.approx(
        fresh.log_evidence, abs=0.01
    )
    assert fit.posterior.remove_observations(list(fit.data.split_by_domain().values())) is None


def test_selection_happens_inside_each_fold(compared):
    scores = compared.scores
    assert scores.log_evidence[list(strength.CANDIDATES)].idxmax() == CHOSEN
    without_crackers = DATA[DATA.domain != "cracker"]
    best = max(
        strength.CANDIDATES, key=lambda m: strength.fit(without_crackers, model=m).log_evidence
    )
    assert compared.choices["domain"]["cracker"] == best != CHOSEN
    assert scores.r_held_out["selected"] != scores.r_held_out[CHOSEN]
    assert scores.parameters[list(strength.CANDIDATES)].max() <= 6
    models = json.loads(json.dumps(compared.to_dict(), allow_nan=False))["models"]
    assert models["independent"]["r_new_domain"] is None


def test_the_controls_match_the_reference(compared):
    scores = compared.scores.loc[["empirical", "literal", "literal-guesses", "selected"]]
    assert list(scores.r_held_out) == pytest.approx([0.867, 0.875, 0.902, 0.885], abs=1e-3)
    assert list(scores.log_evidence[:3]) == pytest.approx([-2054.4, -2042.0, -2017.3], abs=0.1)


def test_the_endorsement_models_are_scored_but_never_ranked_by_evidence(compared):
    models = json.loads(json.dumps(compared.to_dict(), allow_nan=False))["models"]
    for name in ("endorsement", "endorsement-selected"):
        scores = models[name]
        assert scores["r_held_out"] == pytest.approx(0.945, abs=1e-3)
        assert scores["r_held_out_lower"] < scores["r_held_out"] < scores["r_held_out_upper"] < 1
        assert scores["log_evidence"] is None
    shares_table, answers_table = compared.tables().values()
    assert list(answers_table.index) == ["endorsement", "endorsement-selected"]
    assert "log_evidence" in shares_table and "log_evidence" not in answers_table


def test_counts_without_trials_leave_out_only_the_endorsement_models():
    result = strength.compare(DATA.drop(columns="trials"), models=["empirical", "endorsement"])
    assert list(result.scores.index) == ["empirical"]
    (note,) = [note for note in result.notes() if note.startswith("Not fitted: endorsement.")]
    assert "number of trials" in note


def test_compare_names_the_models_that_it_could_not_fit():
    result = strength.compare(DATA[DATA.syllogism == "AI1"].assign(domain="teapot"))
    assert list(result.scores.index) == ["abstract", "within-iid", "independent"]
    assert result.scores.r_held_out.isna().all()
    assert any(note.startswith("Not fitted: empirical, literal") for note in result.notes())
