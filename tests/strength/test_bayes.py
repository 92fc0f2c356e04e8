"""The paper's models in PyMC."""

import numpy as np
import pytest
from scipy import stats

from beliefbias import strength
from beliefbias.errors import InputError
from beliefbias.strength.data import read_data

DATA = read_data()


def assert_matches_exact_model(model, priors, **parameters):
    strengths = strength.argument_strength(priors, DATA.counts.index.unique("syllogism"))
    expected = 0.7 * strengths.swapaxes(0, 1).reshape(32, 4) + 0.3 / 4
    values = {model[name]: np.array(value) for name, value in {"phi": 0.3, **parameters}.items()}
    np.testing.assert_allclose(model["p"].eval(values, mode="FAST_COMPILE"), expected)
    return expected


def test_the_empirical_model_has_the_multinomial_likelihood():
    model = strength.pymc_model("empirical")
    probabilities = assert_matches_exact_model(model, DATA.priors)
    counts = DATA.counts.to_numpy()
    expected = stats.multinomial.logpmf(counts, counts.sum(axis=1), probabilities).sum()
    log_likelihood = model.compile_logp(model.observed_RVs, mode="FAST_COMPILE")
    assert log_likelihood({"phi_interval__": np.log(0.3 / 0.7)}) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "shape"), [("abstract", ()), ("within-iid", (4,)), ("independent", (4, 3))]
)
def test_base_rate_models_have_the_exact_probabilities(name, shape):
    theta = np.random.default_rng(1).random(shape)
    priors = strength.base_rate_prior(*np.broadcast_to(theta.T, (3, 4)))
    assert_matches_exact_model(strength.pymc_model(name), priors, theta=theta)


def test_a_pragmatic_model_is_refused():
    with pytest.raises(InputError, match="empirical, got 'cautious'"):
        strength.pymc_model("cautious")
