"""The predictions of the paper's, the pragmatic and the abstract models."""

import numpy as np
import pytest
from enumeration import PRIOR, are_premises_true, enumerate_strength, enumerate_worlds

from beliefbias import logic
from beliefbias.strength import (
    MODELS,
    abstract,
    argument_strength,
    base_rate_prior,
    pragmatics,
)
from beliefbias.strength.models import PARAMETERS, Items, compute_base_rate_strength


@pytest.mark.parametrize("n", [3, 4, 9])
def test_the_polynomial_agrees_with_the_recursion(n):
    rates = np.array([[0.1, 0.7, 0.4], [1e-9, 1 - 1e-9, 1e-9]]).T
    actual = compute_base_rate_strength(logic.SYLLOGISMS, n, *rates[..., None, None])
    np.testing.assert_allclose(
        actual, argument_strength(base_rate_prior(*rates), objects=n), atol=1e-12
    )


@pytest.mark.parametrize("name", MODELS)
def test_predictions_are_probabilities_and_broadcast(name):
    model = MODELS[name]
    rng = np.random.default_rng(3)
    items = Items(logic.SYLLOGISMS, tuple(PRIOR))
    names = model.shared + model.per_domain
    draws = {name: PARAMETERS[name].quantile(rng.random((5, 1, 1, 1))) for name in names}
    batched = model.predict(items, **{"n": 4} | draws)
    assert batched.shape == (5, 1, 64, 4)
    assert batched.min() > 0
    np.testing.assert_allclose(batched.sum(-1), 1)
    third_draw = {name: values[2].item() for name, values in draws.items()}
    np.testing.assert_allclose(model.predict(items, **{"n": 4} | third_draw), batched[2, 0])


def test_the_strict_reading_against_enumeration():
    worlds = list(enumerate_worlds(PRIOR, 4))
    items = Items(("AI1", "OE2", "IO3"), tuple(PRIOR))
    expected = [enumerate_strength(worlds, code, "ASE") for code in ("AS1", "SE2", "SS3")]
    actual = pragmatics.compute_relation_posterior(items, pragmatics.Reading.STRICT, n=4)
    np.testing.assert_allclose(actual, expected, atol=1e-13)


def test_the_pragmatic_models_share_the_literal_semantics():
    actual = pragmatics.predict_scalar(Items(logic.SYLLOGISMS, tuple(PRIOR)), n=5, phi=0, omega=0.5)
    np.testing.assert_allclose(actual, argument_strength(PRIOR, objects=5), atol=1e-13)


def test_the_listener_against_enumeration():
    situations, alpha = list(enumerate_worlds(PRIOR, 3)), 2.5
    alternatives = [code for code in logic.SYLLOGISMS if code[2] == "3"]
    informativeness = {
        u: sum(p for p, sets in situations if are_premises_true(u, sets)) ** -alpha
        for u in alternatives
    }
    weighted = [
        (p / sum(informativeness[u] for u in alternatives if are_premises_true(u, sets)), sets)
        for p, sets in situations
    ]
    actual = pragmatics.choose_conclusion(
        pragmatics.compute_listener_posterior(Items(tuple(alternatives), tuple(PRIOR)), 3, alpha)
    )
    np.testing.assert_allclose(
        actual, [enumerate_strength(weighted, u) for u in alternatives], atol=1e-13
    )


def test_the_2014_reasoners_against_their_reference_values():
    shares = abstract.load_observed_shares().to_numpy().ravel()
    reasoners = abstract.predict_reasoners(5, 0.25, 4.75)
    assert np.corrcoef(reasoners.literal.ravel(), shares)[0, 1] == pytest.approx(0.6386, abs=5e-5)
    assert np.corrcoef(reasoners.pragmatic.ravel(), shares)[0, 1] == pytest.approx(0.7686, abs=5e-5)


def test_a_tie_for_the_best_conclusion_is_a_miss():
    observed = np.array([[0.7, 0.3], [0.7, 0.3], [0.7, 0.3]])
    predicted = np.array([[0.6, 0.4], [0.5, 0.5], [0.4, 0.6]])
    assert abstract.count_modal_matches(observed, predicted) == 1
