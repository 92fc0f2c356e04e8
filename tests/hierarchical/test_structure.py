"""Formulas and priors become the right terms, and bad ones are refused before any sampling."""

import numpy as np
import pytest
from hierarchical_samples import simulate_crossed_trials, specify_trials

from beliefbias.errors import InputError
from beliefbias.hierarchical.formulas import list_formula_columns
from beliefbias.hierarchical.methods import describe_priors
from beliefbias.hierarchical.validation import validate_specification

TRIALS = simulate_crossed_trials(12, 8)
TRIALS = TRIALS.assign(constant=1.0, months=12 * TRIALS["age"], lab="one", id=TRIALS["participant"])


def list_sd_names(specification):
    factors = specification.factors
    return [factor.format_sd_name(effect) for factor in factors for effect in factor.effects]


def test_formula_for_one_parameter_overrides_the_general_one():
    formulas = ["age * condition + (condition|participant) + (1|item)", "g ~ 1 + (1|participant)"]
    specification = specify_trials(TRIALS, formulas=formulas)
    term_names = [term.name for term in specification.terms]
    assert term_names == [
        "D:Intercept",
        "g:Intercept",
        "D:age",
        "D:condition[b]",
        "D:age:condition[b]",
    ]
    expected_sds = ["D:1|item", "D:1|participant", "D:condition[b]|participant", "g:1|participant"]
    assert list_sd_names(specification) == expected_sds
    age = (TRIALS["age"] - TRIALS["age"].mean()) / TRIALS["age"].std()
    code = np.where(TRIALS["condition"] == "b", 1, -1)
    expected = np.column_stack([age, code, age * code])
    assert specification.evaluate_terms(TRIALS)[:, 2:] == pytest.approx(expected)


def test_three_levels_are_sum_coded_whatever_the_row_order():
    for trials in (TRIALS, TRIALS[::-1]):
        specification = specify_trials(trials, formulas=["D ~ site"])
        assert [term.name for term in specification.terms[2:]] == ["D:site[s1]", "D:site[s2]"]
        codes = specification.evaluate_terms(TRIALS.drop_duplicates("site"))[:, 2:]
        assert codes.tolist() == [[-1, -1], [1, 0], [0, 1]]


def test_nested_factors_and_an_own_name_for_the_participant():
    nested = specify_trials(TRIALS, formulas=["1 + (1|site/participant)"])
    assert [factor.name for factor in nested.factors] == ["site", "site:participant"]
    aliased = specify_trials(TRIALS, formulas=["D ~ (1|id)"])
    assert list_sd_names(aliased) == ["D:1|id", "g:1|id"]


def test_columns_are_split_into_predictors_and_identifiers():
    columns = list_formula_columns(["`my x` + C(block) + (y|id)", "g ~ factor(dose) + (1|a:b)"])
    assert columns == (["my x", "y"], ["id", "block", "a", "b", "dose"])


def test_most_specific_prior_wins_and_is_described():
    priors = {
        "slope": "normal(0, 2)",
        "age": "Student_t(3, 0, 1)",
        "g:age": "cauchy(0,1)",
        "sd": "exponential(2)",
        "D:1|item": "HalfNormal(0.3)",
        "correlation": "lkj(2)",
    }
    formulas = ["age + site + (1|participant) + (1|item)"]
    assert describe_priors(specify_trials(TRIALS, formulas=formulas, priors=priors)) == (
        "Normal(0, 1) for intercepts; Student-t(3, 0, 1) for D:age; Student-t(1, 0, 1) for g:age; "
        "Normal(0, 2) for the other slopes; half-Normal(0, 0.3) for D:1|item; "
        "Exponential(2) for the other sds; LKJ(2) for correlations"
    )


@pytest.mark.parametrize(
    "options, message",
    [
        ({"formulas": ["constant"]}, "constant is constant"),
        ({"formulas": ["age + months"]}, "D:age, D:months are collinear"),
        ({"formulas": ["(1|lab)"]}, "lab has only one level"),
        ({"formulas": ["(age|participant)"]}, "age is constant within each level of participant"),
        ({"formulas": ["(1|participant) + (1|id)"]}, "divide the data in the same way"),
        ({"formulas": ["0 + condition"]}, "has no intercept"),
        ({"formulas": ["age + (1|item"]}, "cannot be parsed"),
        ({"formulas": ["h ~ age"]}, "names 'h', but the free parameters are D, g"),
        ({"formulas": ["age", "site"]}, "Only one formula may lack a left side"),
        ({"formulas": ["g ~ age", "g ~ site"]}, "Two formulas have g"),
        ({"formulas": ["*".join("abcdefghijklmnopqrstuvwxyz")]}, "may have at most"),
        ({"priors": {"D:agee": "normal(0, 1)"}}, "no prior named 'D:agee'"),
        ({"priors": {"sd": "normal(1, 1)"}}, "the location must be in"),
        ({"priors": {"intercept": "normal(0, -1)"}}, r"sd must be in \[0.01, 100\], got '-1'"),
        ({"priors": {"intercept": "exponential(1)"}}, "must be one of normal"),
        ({"within": {"d": ("D", "D")}}, "each used once"),
        ({"delta_sd": 250}, r"delta_sd must be in \[0.01, 100\], got 250"),
    ],
)
def test_invalid_models_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        validate_specification(specify_trials(TRIALS, **options), 4000)


@pytest.mark.parametrize(
    "template", ["open({!r}, 'w')", "{{open({!r}, 'w')}}", "C(open({!r}, 'w'))"]
)
def test_formula_is_never_run(template, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="the only function is C"):
        specify_trials(TRIALS, formulas=[template.format("marker")])
    assert not list(tmp_path.iterdir())
