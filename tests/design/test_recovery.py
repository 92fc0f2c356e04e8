"""The simulated reasoners and the three methods, against the package's single fits."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

from beliefbias import sdt
from beliefbias.design import recovery
from beliefbias.design.reasoners import (
    BayesianReasoner,
    SignalDetector,
    ThresholdReasoner,
    simulate_responses,
)
from beliefbias.errors import InputError
from beliefbias.mpt.ternary import PAIRS, TREE

MEDIAN_TRAITS = np.zeros(4)


@pytest.mark.parametrize("reasoner", [ThresholdReasoner(), SignalDetector(), BayesianReasoner()])
def test_the_formats_are_distributions_that_agree_on_acceptance(reasoner):
    responses = reasoner.compute_probabilities(np.random.default_rng(1).normal(size=(50, 4)))
    for probabilities in responses:
        assert probabilities.min() >= 0
        assert np.allclose(probabilities.sum(axis=-1), 1)
    assert np.allclose(responses.ratings[..., :3].sum(axis=-1), responses.binary[..., 0])


def test_a_threshold_reasoner_follows_the_ternary_tree():
    pairs = {"r_v": (0.5, 0.3), "r_i": (0.1, 0.2), "n": (0.15, 0.25), "g": (0.7, 0.4)}
    values = {key: pairs[name][index] for name in PAIRS for index, key in enumerate(PAIRS[name])}
    ternary = ThresholdReasoner(**pairs).compute_probabilities(MEDIAN_TRAITS).ternary
    assert ternary.ravel() == pytest.approx(TREE.predict(values).to_numpy())


def test_a_signal_detector_has_the_stated_accuracy_and_criterion():
    reasoner = SignalDetector(accuracy=(0.4, 0.9), criterion=(-0.5, 0.1))
    z_hits, z_false_alarms = ndtri(reasoner.compute_probabilities(MEDIAN_TRAITS).binary[..., 0])
    assert z_hits - z_false_alarms == pytest.approx([0.4, 0.9])
    assert -(z_hits + z_false_alarms) / 2 == pytest.approx([-0.5, 0.1])


def test_belief_moves_a_bayesian_reasoner_only_on_invalid_problems():
    valid, invalid = BayesianReasoner().compute_acceptance()
    assert valid == pytest.approx([1, 1])
    assert invalid[0] > invalid[1] + 0.2


def test_the_batch_of_rating_fits_matches_single_fits():
    counts = simulate_responses(ThresholdReasoner(g=(0.7, 0.4)), 40, 8, 3, seed=1).ratings
    differences, margins = recovery.estimate_rating_effects(counts)
    levels = {"participant": range(40), "validity": sdt.VALIDITIES[::-1]}
    levels["believability"] = sdt.BELIEFS
    index = pd.MultiIndex.from_product(levels.values(), names=levels)
    for study, difference, margin in zip(counts, differences, margins, strict=True):
        table = pd.DataFrame(study.reshape(-1, 6), index, [f"r{k}" for k in range(6, 0, -1)])
        expected = sdt.fit_counts(table.reset_index()).differences.loc["pooled"]
        assert difference[0] == pytest.approx(expected["difference"], abs=1e-4)
        assert difference[0] + margin[0] == pytest.approx(expected["upper"], abs=1e-4)


@pytest.mark.parametrize("reasoner", [ThresholdReasoner(), SignalDetector()])
def test_every_test_keeps_its_level_when_belief_does_nothing(reasoner):
    rates = recovery.estimate_report_rates(reasoner, 40, 32, study_count=500, seed=1)["rate"]
    assert rates.between(0.01, 0.085).all()


@pytest.mark.parametrize(
    ("reasoner", "method", "effect", "absent_effect"),
    [
        (ThresholdReasoner(g=(0.8, 0.3)), "ternary tree", "response bias", "reasoning"),
        (SignalDetector(criterion=(-0.5, 0)), "signal detection", "response bias", "reasoning"),
        (SignalDetector((0.3, 1.1), (0, 0)), "signal detection", "reasoning", "response bias"),
        (SignalDetector((0.3, 1.1), (0, 0)), "yes/no interaction", "reasoning", "response bias"),
    ],
)
def test_a_method_recovers_a_reasoner_of_its_own_kind(reasoner, method, effect, absent_effect):
    rates = recovery.estimate_report_rates(reasoner, 354, 8, study_count=100, seed=1)["rate"]
    assert rates[method, effect] > 0.9
    assert rates[method, absent_effect] < 0.15


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ((100, 30), "trials must be a positive multiple of 4, got 30"),
        ((20, 8), "at least 1,000, got people=20 and trials=8"),
        ((354, 8, 0), "study_count must be at least 1, got 0"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        recovery.estimate_report_rates(ThresholdReasoner(), *settings)
