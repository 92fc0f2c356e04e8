"""The sentences that open each output."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import samples

from beliefbias import mpt, report, sdt, strength
from beliefbias.design.power import Power
from beliefbias.hierarchical.findings import format_bayes_factor
from beliefbias.mpt.ternary_finding import describe_belief_effects

SAVED_FIT = Path(__file__).parents[1] / "saved/format-1.nc"
MEDIANS = {"g_b": 0.78, "g_u": 0.41, "r_vb": 0.2, "r_vu": 0.5}
PERCENTAGE_NOTE = (
    " The percentages are the typical person's, for believable against unbelievable conclusions."
)


def get_opening_paragraph(result):
    paragraph, _, _ = report.format_text(result).partition("\n\n")
    return " ".join(paragraph.split())


@pytest.mark.parametrize(
    ("bayes_factors", "expected"),
    [
        (
            {"r_v": 0.9, "r_i": 2.9, "g": 11.2},
            "Belief changed guessing (78% against 41% yes; Bayes factor 11). The data cannot tell "
            "whether it changed reasoning (Bayes factors 0.9 and 2.9)." + PERCENTAGE_NOTE,
        ),
        (
            {"r_v": 1e9, "r_i": 0.3},
            "Belief changed reasoning on valid problems (20% against 50%; Bayes factor over "
            "1,000). The data suggest that it did not change reasoning on invalid problems (Bayes "
            "factor 0.3)." + PERCENTAGE_NOTE,
        ),
        (
            {"n": 0.34, "g": 1},
            "The data cannot tell whether belief changed guessing (Bayes factor 1) or how readily "
            "people say “I don't know” (Bayes factor 0.34).",
        ),
    ],
)
def test_ternary_finding_follows_the_bayes_factors(bayes_factors, expected):
    fit = SimpleNamespace(
        bayes_factors=pd.DataFrame({"bf10": bayes_factors}),
        predict_parameter=lambda name: np.array(MEDIANS[name]),
        specification=SimpleNamespace(terms=()),
    )
    assert " ".join(describe_belief_effects(fit)) == expected


@pytest.mark.parametrize(
    ("value", "expected"), [(345, "340"), (999, "1,000"), (0.0123, "0.012"), (0, "under 0.001")]
)
def test_a_bayes_factor_has_two_digits_and_no_exponent(value, expected):
    assert format_bayes_factor(value) == expected


def test_a_saved_fit_of_format_1_has_a_finding():
    # format-1.json has the means 0.671 and 0.364, and the Bayes factor 4.55.
    expected = "The data show a difference between D1 and D2 (67% against 36%; Bayes factor 4.6)."
    assert get_opening_paragraph(mpt.load(SAVED_FIT)).endswith(expected)


@pytest.mark.parametrize(
    ("restrictions", "expected"),
    [
        (["Dn=Do"], "so it is untested. It estimates Dn = 50% and g = 60%."),
        (["Dn=Do", "g=0.6"], "The data are consistent with the tree (p = 1.00)."),
        (["Dn=Do", "g=0.1"], "The tree misses the data (p < 0.001)"),
        ([], "The data cannot determine Dn, Do and g."),
    ],
)
def test_maximum_likelihood_finding_states_the_fit(restrictions, expected):
    tree = mpt.parse_tree(samples.MODEL).restrict(restrictions)
    counts = pd.DataFrame([{"Hit": 80, "Miss": 20, "FA": 30, "CR": 70}])
    assert expected in get_opening_paragraph(mpt.fit_ml(tree, counts))


@pytest.mark.parametrize(
    ("shuffled_believability", "expected"),
    [
        ("neither", "The data show no clear effect"),
        ("believable", "People were less accurate"),
        ("unbelievable", "People were more accurate"),
    ],
)
def test_signal_detection_finding_has_the_direction_of_the_effect(shuffled_believability, expected):
    trials = samples.build_trials(repeats=8, ratings=True)
    is_shuffled = trials["believability"] == shuffled_believability
    responses = trials.loc[is_shuffled, "response"].tolist()
    trials.loc[is_shuffled, "response"] = np.random.default_rng(0).permutation(responses)
    assert get_opening_paragraph(sdt.fit(trials)).startswith(expected)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["AI1"], "The premises prove 'Some C are A'. The highest strength, 0.50, goes to 'Some C"),
        (["II1"], "None of the four conclusions follows"),
        (["All B are A", "Some C are B", "Some C are A"], "'Some C are A' follows"),
        (["All B are A", "Some C are B", "All C are A"], "'All C are A' does not follow"),
    ],
)
def test_judgement_opens_with_its_verdict(texts, expected):
    assert get_opening_paragraph(strength.judge(*texts)).startswith(expected)


def test_power_finding_gives_the_sample_size():
    cells = {"difference": 0.2, "people": [100, 400], "trials": 8, "power": [0.7, 0.9], "failed": 0}
    result = Power(pd.DataFrame(cells), effect="g", method="lrt", sd=0.5, seed=1)
    assert "takes about 200 people with 8 trials each" in get_opening_paragraph(result)
