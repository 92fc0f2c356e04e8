"""The belief-alignment reasoner, against its definition and independent reference values."""

import numpy as np
import pytest
from scipy import stats

from beliefbias import logic
from beliefbias.strength import alignment


def test_the_fit_matches_the_reference():
    counts = alignment.load_counts().to_numpy()
    assert (counts.sum(axis=1) == 139).all()
    parameters = alignment.fit_parameters(counts)
    assert parameters == pytest.approx((1.169, 0.0082, 2.187), rel=0.006)
    predicted = alignment.predict_choices(*parameters)
    assert np.corrcoef(counts.ravel(), predicted.ravel())[0, 1] == pytest.approx(0.8155, abs=1e-4)


def test_choices_follow_the_kl_divergence():
    index = logic.SYLLOGISMS.index("AI2")
    reasoner = 0.1 ** (~alignment.PREMISE_IS_TRUE[index]).sum(axis=0)
    divergences = [stats.entropy(reasoner, 0.1**~row) for row in alignment.CONCLUSION_IS_TRUE]
    weights = np.exp(-2 * np.array(divergences))
    actual = alignment.predict_choices(alpha=2, phi=0.1, beta=3)[index]
    np.testing.assert_allclose(actual, weights / weights.sum())
