import numpy as np
import pytest
from hierarchical_samples import simulate_crossed_trials, specify_trials

from beliefbias.hierarchical import checks


def test_expected_covariance_is_the_mean_covariance_of_replicates():
    rng = np.random.default_rng(0)
    specification = specify_trials(simulate_crossed_trials(5, 12).iloc[:-5])
    family = specification.family
    probabilities = family.compute_probabilities(rng.normal(size=(len(specification.data), 2)))
    repeated = np.broadcast_to(probabilities, (20_000, *probabilities.shape))
    replicates = family.draw_counts(repeated, specification.trials, rng)
    person_counts = specification.participant_matrix.toarray() @ replicates
    centred = person_counts - person_counts.mean(axis=1, keepdims=True)
    expected = np.einsum("dik,dil->kl", centred, centred) / (5 * 20_000)
    covariance = checks.compute_expected_covariance(specification, probabilities)
    assert covariance == pytest.approx(expected, abs=0.04)


def test_statistics_match_hand_calculations():
    t1 = checks.compute_t1(np.array([[3, 1], [1, 3]]), np.array([[1, 3], [1, 3]]))
    t2 = checks.compute_t2(np.array([[0, 2], [2, 0]]), 4 * np.eye(2))
    assert t1 == pytest.approx(4 / 3)
    assert t2 == pytest.approx(2 * 9 / 4 + 2 / 4)
