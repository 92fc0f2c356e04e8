"""The rule behind each status, and Tessler's claims against independent reference values."""

import json
import subprocess
import sys

import numpy as np
import pytest

from beliefbias import claims, datasets
from beliefbias.claims import Checklist, Claim, Relation
from beliefbias.errors import InputError


@pytest.fixture(scope="module")
def checklist():
    return claims.reproduce()


@pytest.mark.parametrize(
    ("published", "recomputed", "options", "status"),
    [
        (0.81, 0.8149, {}, "reproduced"),
        (0.81, 0.8151, {}, "differs"),
        (0.81, 0.8049, {}, "differs"),
        (70, 71, {"digits": 0}, "differs"),
        (0.25, 0.274, {"error": 0.01}, "reproduced"),
        (0.25, 0.276, {"error": 0.01}, "differs"),
        (1, 1.01, {"relation": Relation.ABOVE}, "reproduced"),
        (1, 0.999, {"relation": Relation.ABOVE}, "differs"),
        (1.04, 1.01, {"relation": Relation.BELOW}, "reproduced"),
        (1.04, 1.04, {"relation": Relation.BELOW}, "differs"),
        (0.5, float("nan"), {}, "differs"),
        (232, None, {}, "not rerun"),
    ],
)
def test_status(published, recomputed, options, status):
    assert Claim("paper", "claim", published, recomputed, **options).status == status


def test_without_sampling_error_reproduced_means_rounds_to_the_published_value():
    rng = np.random.default_rng(0)
    for recomputed, digits in zip(rng.normal(0.5, 0.01, 500), rng.integers(1, 4, 500), strict=True):
        claim = Claim("paper", "claim", 0.5, recomputed, digits)
        assert (claim.status == "reproduced") == (round(recomputed, digits) == 0.5)


def test_a_checklist_counts_and_explains():
    checklist = Checklist(
        [
            Claim("one", "a", 0.5, 0.501),
            Claim("one", "b", 0.5, 0.6, note="why"),
            Claim("two", "c", 0.5, None, note="why"),
        ]
    )
    assert checklist.count_statuses().to_numpy().tolist() == [[1, 1, 0], [0, 0, 1]]
    assert list(checklist.to_frame().loc["a"]) == ["0.50", "0.501", "±0.005", "reproduced"]
    assert list(checklist.tables()) == ["one", "two", "Summary"]
    assert checklist.notes() == ["why"]


@pytest.mark.parametrize(
    ("claim", "reference", "status"),
    [
        ("Two measures: Pearson r", 0.778, "reproduced"),
        ("Two measures: Spearman r", 0.852, "reproduced"),
        ("Split-half reliability: lower limit", 0.954, "reproduced"),
        ("Split-half reliability: upper limit", 0.989, "differs"),
        ("Two measures: r of predictions", 0.987, "differs"),
        ("r of the abstract model", 0.8149, "reproduced"),
        ("r of the within-iid model", 0.8614, "reproduced"),
        ("r of the independent model", 0.8987, "reproduced"),
        ("r of the empirical model", 0.8700, "reproduced"),
        ("Guessing parameter φ", 0.2842, "reproduced"),
        ("r of the literal reasoner", 0.6386, "reproduced"),
        ("r of the pragmatic reasoner", 0.7686, "reproduced"),
        ("r of the belief-alignment model", 0.8155, "reproduced"),
        ("Modal responses matched: pragmatic reasoner", 43, "reproduced"),
    ],
)
def test_recomputed_values_match_the_reference(checklist, claim, reference, status):
    (actual,) = [c for c in checklist.claims if c.claim == claim]
    assert actual.recomputed == pytest.approx(reference, abs=1e-3)
    assert actual.status == status


def test_each_of_tesslers_correlations_has_one_row(checklist):
    published = [c.published for c in checklist.select("Tessler (2015)").claims]
    assert [published.count(value) for value in (0.78, 0.85, 0.87, 0.25)] == [1, 1, 1, 1]


def test_every_shortfall_has_a_reason(checklist):
    assert [c.claim for c in checklist.claims if c.status != "reproduced" and not c.note] == []
    assert checklist.to_frame().index.is_unique


def test_json_holds_plain_values(checklist):
    entries = json.loads(json.dumps(checklist.to_dict(), allow_nan=False))["claims"]
    assert all({"claim", "published", "ours", "status"} <= set(entry) for entry in entries)
    assert all((entry["ours"] is None) == (entry["status"] == "not rerun") for entry in entries)


def test_a_status_follows_the_data(monkeypatch):
    altered = datasets.endorsements().assign(A=5)
    monkeypatch.setattr(datasets, "endorsements", lambda: altered)
    assert (
        claims.reproduce("fits").to_frame().loc["r of the empirical model", "status"] == "differs"
    )


def test_an_unknown_chapter_lists_the_known():
    with pytest.raises(InputError, match="ontology"):
        claims.reproduce("preface")


def test_reproducing_needs_no_sampler():
    code = "import sys; from beliefbias import claims; claims.reproduce(); "
    code += "print(sorted({'pymc', 'arviz', 'numba'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
