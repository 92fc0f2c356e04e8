"""The choice of syllogisms for an experiment."""

import numpy as np
import pytest
from enumeration import PRIOR, enumerate_strength, enumerate_worlds

from beliefbias import datasets
from beliefbias.design import syllogisms as design
from beliefbias.strength import (
    base_rate_prior,
)


def test_most_and_few_against_enumeration():
    situations, codes = list(enumerate_worlds(PRIOR, 4)), ["AI1", "MF2", "OM3", "FA4"]
    expected = [enumerate_strength(situations, code, design.EXTENDED_QUANTIFIERS) for code in codes]
    np.testing.assert_allclose(
        design.predict_answers(PRIOR, codes, 0, design.EXTENDED_QUANTIFIERS), expected, atol=1e-13
    )


def test_information_runs_from_nothing_to_one_bit():
    independent = base_rate_prior(0.2, 0.5, 0.9)
    np.testing.assert_allclose(design.decorrelate_prior(independent), independent)
    assert design.compute_information(PRIOR, PRIOR) == 0
    assert design.compute_information(np.array([1.0, 0]), np.array([0, 1.0])) == pytest.approx(1)


def test_simulated_studies_succeed_only_with_informative_syllogisms():
    priors = datasets.priors().to_numpy()
    assert not design.simulate_success_rates(priors, ["AA1", "EA1"], [500], 0.25, studies=20).any()
    assert (
        design.simulate_success_rates(
            priors, ["AA2", "OA1", "IA1", "AO4"], [500], 0.25, studies=20
        ).min()
        > 0.9
    )
