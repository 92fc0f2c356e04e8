import numpy as np
import pytest
from scipy import stats

from beliefbias.hierarchical.priors import StudentT
from beliefbias.hierarchical.savage_dickey import compute_log_bayes_factor

PRIOR = StudentT(0, 0.84)


@pytest.mark.parametrize("z_score", [0.5, 1.8, 4, 25])
def test_bayes_factors_and_their_errors_match_a_normal_closed_form(z_score):
    rng = np.random.default_rng(0)
    estimate = np.array([0.05 * z_score, 0.2])
    noise = 0.05**2 * np.array([[1, 1.2], [1.2, 4]])
    widths = np.array([0.84, 1.28])

    def compute_exact(width):
        alternative = stats.multivariate_normal.logpdf(estimate, cov=noise + width**2 * np.eye(2))
        null = stats.multivariate_normal.logpdf(estimate, cov=noise + np.diag([0, width**2]))
        return alternative - null

    def sample_window(stiffness, anchor):
        precision = np.linalg.inv(noise) + np.eye(2) / 0.84**2 + np.diag([stiffness, 0])
        covariance = np.linalg.inv(precision)
        mean = covariance @ (np.linalg.solve(noise, estimate) + [stiffness * anchor, 0])
        return rng.multivariate_normal(mean, covariance, 2000)

    standardized_errors = []
    for _ in range(20):
        value, error = compute_log_bayes_factor(
            sample_window(0, 0), 0, PRIOR, widths, sample_window
        )
        standardized_errors.append((value - [compute_exact(width) for width in widths]) / error)
    assert np.abs(np.mean(standardized_errors, axis=0)).max() < 0.8
    assert 0.5 < np.std(standardized_errors) < 1.5


@pytest.mark.parametrize("z_score", [5, 12])
@pytest.mark.parametrize(
    "prior, distribution",
    [(PRIOR, stats.norm(0, 0.84)), (StudentT(0.2, 0.5, 3), stats.t(3, 0.2, 0.5))],
)
def test_bayes_factors_hold_on_a_heavy_tail(z_score, prior, distribution):
    rng = np.random.default_rng(z_score)
    grid = np.linspace(-3, 4, 70_001)
    likelihood = stats.t(21, 0.07 * z_score, 0.07)
    log_posterior = likelihood.logpdf(grid) + distribution.logpdf(grid)

    def sample_window(stiffness, anchor):
        weights = np.exp(log_posterior - stiffness * (grid - anchor) ** 2 / 2)
        return rng.choice(grid, (20_000, 1), p=weights / weights.sum())

    widths = np.array([prior.scale])
    value, error = compute_log_bayes_factor(sample_window(0, 0), 0, prior, widths, sample_window)
    expected = np.log(np.trapezoid(np.exp(log_posterior), grid)) - likelihood.logpdf(0)
    assert abs(value[0] - expected) < min(3 * error[0], 0.4)
