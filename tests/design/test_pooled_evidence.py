"""The pooled approximation, against importance sampling, single fits and full fits."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp, ndtr

from beliefbias import datasets
from beliefbias.design import pooled_evidence
from beliefbias.design.studies import BASELINE
from beliefbias.errors import ConvergenceError
from beliefbias.mpt.ternary import PAIRS, TREE, WIDTHS

TRUTH = BASELINE | {"r_vb": 0.45, "r_ib": 0.25, "r_iu": 0.35, "n_b": 0.2, "n_u": 0.23}


def compute_expected_counts(trials):
    return trials * TREE.predict(TRUTH).to_numpy()[None]


def compute_log_joint(counts, coefficients, null):
    """The model written out by name, independently of the design matrix."""
    tested = [name for name in PAIRS if name != null]
    deltas = dict(zip(tested, coefficients[:, 4:].T, strict=True))
    probits = {}
    for centre, (name, pair) in zip(coefficients.T, PAIRS.items(), strict=False):
        probits[pair[0]] = centre + deltas.get(name, 0) / 2
        probits[pair[1]] = centre - deltas.get(name, 0) / 2
    theta = ndtr(pd.DataFrame(probits)[list(TREE.parameters)].to_numpy() / np.sqrt(1.25))
    log_prior = stats.norm.logpdf(coefficients, scale=[1] * 4 + [0.84] * len(tested)).sum(axis=1)
    return np.log(TREE.compute_probabilities(theta)) @ counts[0] + log_prior


@pytest.mark.parametrize("null", [None, *PAIRS])
def test_the_evidence_matches_importance_sampling(null):
    counts = compute_expected_counts(708)
    approximation = pooled_evidence.approximate_posterior(counts, null=null)
    mean = approximation.mode[0, [True] * 4 + [name != null for name in PAIRS]]
    covariance = 0.01 * np.eye(len(mean))
    rng = np.random.default_rng(1)
    for _ in range(4):
        proposal = stats.multivariate_t(mean, covariance, df=5)
        draws = proposal.rvs(20_000, rng)
        log_weights = compute_log_joint(counts, draws, null) - proposal.logpdf(draws)
        weights = np.exp((log_weights - log_weights.max()) / 1.5)
        mean = np.average(draws, axis=0, weights=weights)
        covariance = np.cov(draws.T, aweights=weights)
    expected = logsumexp(log_weights) - np.log(len(draws))
    assert approximation.log_evidence[0] == pytest.approx(expected, abs=0.2)


def test_many_answers_recover_the_truth():
    approximation = pooled_evidence.approximate_posterior(compute_expected_counts(1e6), sd=0)
    estimates = pooled_evidence.compute_estimates(approximation).iloc[0]
    assert estimates.to_dict() == pytest.approx(TRUTH, abs=1e-3)


def test_batches_do_not_change_a_result(monkeypatch):
    counts = datasets.load("full_fits")[list(TREE.labels)].to_numpy(float)
    expected = pooled_evidence.approximate_bayes_factors(counts)
    monkeypatch.setattr(pooled_evidence, "BATCH_SIZE", 4)
    pd.testing.assert_frame_equal(pooled_evidence.approximate_bayes_factors(counts), expected)


@pytest.mark.parametrize("prior", WIDTHS)
def test_the_factors_are_within_the_selection_tolerance_of_full_fits(prior):
    fits = datasets.load("full_fits")
    counts = fits[list(TREE.labels)].to_numpy(float)
    factors = pooled_evidence.approximate_bayes_factors(counts, WIDTHS[prior]).to_numpy()
    expected = fits[[f"bf10_{name}_{prior}" for name in PAIRS]].to_numpy()
    assert (np.median(np.abs(np.log(factors / expected)), axis=0) < np.log(2)).all()


def test_an_unfinished_search_raises(monkeypatch):
    monkeypatch.setattr(pooled_evidence, "MAX_ITERATIONS", 1)
    with pytest.raises(ConvergenceError, match="1 studies found no mode in 1 iterations"):
        pooled_evidence.approximate_posterior(compute_expected_counts(708))
