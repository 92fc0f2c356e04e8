"""Exact argument strength."""

import subprocess
import sys
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from enumeration import PRIOR, enumerate_strength, enumerate_worlds

from beliefbias import datasets, logic
from beliefbias.strength import (
    argument_strength,
)


@pytest.mark.parametrize("nonempty", [True, False])
def test_all_64_against_plain_enumeration(nonempty):
    situations = list(enumerate_worlds(PRIOR, 3, nonempty))
    expected = [enumerate_strength(situations, code) for code in logic.SYLLOGISMS]
    actual = argument_strength(PRIOR, objects=3, nonempty=nonempty)
    np.testing.assert_allclose(actual, expected, atol=1e-13)


def compute_by_inclusion_exclusion(prior, code, n):
    """Exact in whole numbers, where cancellation costs nothing."""
    set_weights = [sum(p for t, p in enumerate(prior) if s >> t & 1) ** n for s in range(256)]
    for t, s in product(range(8), range(256)):
        if s >> t & 1:
            set_weights[s] -= set_weights[s ^ 1 << t]
    allowed = logic.satisfies_premises(code, logic.TYPE_SETS)
    truths = [logic.evaluate_sentence(logic.Sentence(q, "C", "A"), logic.TYPE_SETS) for q in "AEIO"]
    totals = [sum(set_weights[s] for s in np.flatnonzero(allowed & t)) for t in truths]
    return [float(Fraction(total, sum(totals))) for total in totals]


@pytest.mark.parametrize(
    ("prior", "n"),
    [
        ([226, 86, 33, 31, 86, 116, 110, 312], 1000),
        ([10**12, 10**8, 10**8, 10**4, 10**8, 10**4, 10**4, 1], 1000),
        ([10**200, 1, 3, 10**100, 2, 5, 1, 7], 6),
    ],
)
def test_many_objects_and_very_rare_types(prior, n):
    codes = ["EA1", "AI1", "OO3", "AA4"]
    expected = [compute_by_inclusion_exclusion(prior, code, n) for code in codes]
    np.testing.assert_allclose(argument_strength(prior, codes, n), expected, rtol=1e-9, atol=1e-200)


def test_the_reference_value_for_lightbulbs():
    actual = argument_strength(datasets.priors().loc["lightbulb"], "AI1")
    np.testing.assert_allclose(actual, [0.356299, 0, 0.5, 0.143701], atol=5e-7)


def test_the_authors_saved_predictions(sources):
    path = sources / "tessler2015" / "exp12_n4Marginal_r0_empirical_10000a_combined.csv"
    saved, priors = pd.read_csv(path, index_col="phi"), datasets.priors()
    saved = saved.filter(regex="^[AEIO]{2}[1-4]_")
    assert saved.shape[1] == 128
    for column, values in saved.items():
        code, domain, word = column.split("_")
        recomputed = argument_strength(priors.loc[domain], code)[
            ["all", "none", "some", "not all"].index(word)
        ]
        np.testing.assert_allclose(
            (1 - saved.index) * recomputed + saved.index / 4, values, atol=1e-12
        )


def test_the_erratum_and_empty_terms():
    # With one object, the printed "all C are A" is true of types 101 and 111 alone.
    actual = argument_strength(np.arange(1, 9), "OO1", 1, erratum=True, nonempty=False)
    assert actual[0] == pytest.approx(6 / (1 + 2 + 3 + 5 + 6) / 2)
    data, priors = datasets.endorsements(), datasets.priors()
    recomputed = [
        argument_strength(priors.loc[d], s, nonempty=False)
        for s, d in zip(data.syllogism, data.domain, strict=True)
    ]
    shares = data[list("AEIO")].div(data[list("AEIO")].sum(axis=1), axis=0)
    assert np.corrcoef(np.ravel(recomputed), np.ravel(shares))[0, 1] == pytest.approx(
        0.754, abs=5e-4
    )


def test_random_priors_respect_the_logic():
    actual = argument_strength(np.random.default_rng(2).dirichlet(np.full(8, 0.3), 20), objects=6)
    np.testing.assert_allclose(actual[..., :2] + actual[..., :1:-1], 0.5)
    valid = np.array([[q in logic.valid_conclusions(s) for q in "AEIO"] for s in logic.SYLLOGISMS])
    np.testing.assert_allclose(actual[:, valid], 0.5)


def test_the_core_imports_no_other_numerical_library():
    script = (
        "import sys, beliefbias.strength.exact;"
        "print({'pandas', 'scipy', 'pymc', 'lemminflect'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
