"""`judge`, with its priors and models."""

import subprocess
import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from enumeration import PRIOR, enumerate_worlds
from scipy.special import expit

from beliefbias import datasets, logic
from beliefbias.errors import InputError
from beliefbias.strength import (
    argument_strength,
    judge,
)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": [1] * 7}, "must have 8 weights.*got 7"),
        ({"prior": [0] * 8}, "a weight above 0"),
        ({"prior": [-1] + [1] * 7}, "not negative, got -1"),
        ({"prior": [np.nan] * 8}, "finite.*got nan"),
        ({"base_rate": 25}, "base rate must be in .0, 1., got 25"),
        ({"base_rate": 0.2, "domain": "knife"}, "only one of"),
        ({"domain": "teapot"}, "teapot"),
        ({"objects": 0}, "from 1 to 10,000, got 0"),
        ({"objects": 10**9}, "from 1 to 10,000, got 1000000000"),
        ({"objects": 100, "model": "cautious"}, "from 1 to 15, got 100"),
        ({"model": "abstract"}, "fits its own base rates"),
        ({"model": "oracle"}, "model must be one of.*got 'oracle'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        judge("AI1", **options)


@pytest.mark.parametrize("options", [{"base_rate": 0}, {"base_rate": 1}, {"objects": 1}])
def test_impossible_premises_are_explained(options):
    with pytest.raises(InputError, match="impossible"):
        judge("EI1", **options)


@pytest.mark.parametrize("order", list(permutations("ABC")))
@pytest.mark.parametrize("step", [1, -1])
def test_terms_named_by_letter_keep_their_digit_in_the_prior(order, step):
    subject, middle, predicate = order
    premises = [f"Some {subject} are {middle}", f"All {middle} are {predicate}"]
    judgement = judge(*premises[::step], f"All {subject} are {predicate}", prior=PRIOR, objects=3)
    allowed = all_true = 0
    for probability, sets in enumerate_worlds(PRIOR, 3):
        is_allowed = bool(sets[subject] & sets[middle]) and sets[middle] <= sets[predicate]
        allowed += probability * is_allowed
        all_true += probability * is_allowed * (sets[subject] <= sets[predicate])
    assert judgement.strength["A"] == pytest.approx(all_true / allowed / 2)


def test_the_order_of_premises_about_letters_does_not_matter():
    prior = [1, 1, 1, 20, 1, 1, 1, 1]
    judgement = judge("Some C are B", "All B are A", "All C are A", prior=prior)
    assert judgement.strength["A"] == pytest.approx(0.275, abs=5e-4)
    mixed = judge("Some C are dogs", "All dogs are pets", "All C are pets", prior=prior)
    assert mixed.strength == judgement.strength


PUZZLE = [
    "All of the lightbulbs that are hot are bright.",
    "Some of the lightbulbs that are bright are not on.",
]


@pytest.mark.parametrize(
    ("texts", "domain", "code"),
    [
        (PUZZLE, "lightbulb", "OA1"),
        (PUZZLE[::-1], "Lightbulbs", "OA1"),
        (
            ["All hot lightbulbs are bright", "Some bright lightbulbs are not on"],
            "lightbulb",
            "OA1",
        ),
        (["All rusty knives are sharp", "Some knives that cut well are rusty"], "knife", "AI1"),
        (
            [
                "No soggy crackers are past their expiration date",
                "Some crackers that are past expiration date have lots of flavour",
            ],
            "cracker",
            "EI4",
        ),
        (
            ["All soft strawberries are in the freezer", "No warm strawberries are soft"],
            "strawberry",
            "AE1",
        ),
    ],
)
def test_a_domains_own_words(texts, domain, code):
    judgement = judge(*texts, domain=domain)
    assert judgement.syllogism == code
    assert judgement.strength == judge(code, domain=domain).strength


def test_another_property_as_the_middle_term():
    judgement = judge("Some hot are on", "All on are bright", domain="lightbulb")
    prior = datasets.priors().loc["lightbulb"]
    exchanged = [prior[f"p{b}{a}{c}"] for a, b, c in logic.TYPES]
    assert judgement.terms == {"A": "bright", "B": "on", "C": "hot"}
    assert list(judgement.strength.values()) == pytest.approx(argument_strength(exchanged, "AI1"))


def test_a_mix_of_the_domains_words_and_others_is_refused():
    with pytest.raises(InputError, match="Only some"):
        judge("All hot are bright", "Some bright are purple", domain="lightbulb")


def test_a_fitted_model_in_the_other_direction():
    options = {"domain": "knife", "model": "empirical"}
    texts = ["All rusty are sharp", "Some rusty knives cut well", "Some sharp knives cut well"]
    literal = np.array(list(judge(*texts, domain="knife").strength.values()))
    actual = list(judge(*texts, **options).strength.values())
    assert actual == pytest.approx((1 - 0.2737) * literal + 0.2737 / 4, abs=1e-3)


def test_the_endorsement_model_matches_the_reference():
    strict = np.array([0.504140, 0, 1, 0.495860])
    belief = np.array([0.609408, 0.045040, 0.954960, 0.390592])
    expected = expit(-2.302 + 2.129 * strict + 1.242 * np.array([0, 0, 1, 0]) + 1.007 * belief)
    fields = judge("AI1", domain="lightbulb", model="endorsement").to_dict()
    assert [fields["endorsement"][q] for q in "AEIO"] == pytest.approx(expected, abs=1e-3)
    assert list(fields["strength"].values()) == pytest.approx(expected / expected.sum(), abs=1e-3)
    assert judge("AI1").to_dict()["endorsement"] is None


def test_the_endorsement_model_in_the_other_direction():
    backward = judge("All B are A", "Some C are B", "All A are C", prior=PRIOR, model="endorsement")
    exchanged_prior = PRIOR.reshape(2, 2, 2).T.ravel()
    forward = judge("IA4", prior=exchanged_prior, model="endorsement")
    assert backward.direction == "AC"
    assert backward.endorsement == pytest.approx(forward.endorsement)


RATINGS = pd.DataFrame(
    [["a", "Teapot", 800, *[0] * 7], ["b", "teapot", *[1] * 8], ["a", "knife", *range(1, 9)]],
    columns=["participant", "domain", *(f"p{object_type}" for object_type in logic.TYPES)],
)


@pytest.mark.parametrize("model", [None, "endorsement", "literal-guesses"])
def test_a_users_own_domain_has_the_mean_of_normalized_ratings(model):
    actual = judge("AI1", priors=RATINGS, domain=" TEAPOT", model=model)
    expected = judge("AI1", prior=[9, 1, 1, 1, 1, 1, 1, 1], model=model)
    assert actual.strength == pytest.approx(expected.strength)


def test_a_users_ratings_replace_tesslers_and_one_domain_needs_no_name():
    expected = judge("AI1", prior=range(1, 9)).strength
    assert judge("AI1", priors=RATINGS, domain="knife").strength == pytest.approx(expected)
    renamed = RATINGS[2:].rename(columns={"p111": "zp"})
    assert judge("AI1", priors=renamed, columns={"zp": "p111"}).strength == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "'knife', 'teapot'. Choose one"),
        ({"domain": "cracker"}, "one of 'knife', 'teapot', got 'cracker'"),
        ({"domain": "knife", "base_rate": 0.5}, "only one of"),
    ],
)
def test_ratings_need_one_of_their_own_domains(options, message):
    with pytest.raises(InputError, match=message):
        judge("AI1", priors=RATINGS, **options)


def test_judge_imports_nothing_slow():
    script = (
        "import sys; from beliefbias.strength import judge;"
        "judge('AI1', domain='knife', model='cautious-mood');"
        "judge('AI1', domain='knife', model='endorsement');"
        "print({'pandas', 'scipy', 'pymc'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
