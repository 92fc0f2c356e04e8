"""Savage-Dickey Bayes factors, with their Monte Carlo error, at any distance from zero.

BF10 is the prior's density at a coefficient of 0 over the posterior's. Where no draws come near
zero, an umbrella potential, exp(-stiffness (coefficient - anchor)² / 2), moves the coefficient
there in a few short runs. The posterior's mean Z of that potential obeys
d log Z / d anchor = stiffness (E[coefficient] - anchor), so the runs' means give the change in
density along the way (umbrella integration).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import logsumexp, softmax

from beliefbias.errors import ConvergenceError
from beliefbias.hierarchical.priors import StudentT

# In posterior sds: the distance from zero that needs no umbrella, and that at which umbrellas stop.
MAX_DIRECT_DISTANCE = 2.5
TARGET_DISTANCE = 0.7
MIN_WINDOWS = 4
MAX_WINDOWS = 16
JACKKNIFE_BATCHES = 20
# The bandwidth of the density estimate at zero, in sds of the last window.
RELATIVE_BANDWIDTH = 0.7
# Reweighting to another width must keep this share of the draws' information.
MIN_RELATIVE_ESS = 0.05
WIDTHS = np.geomspace(0.1, 3, 31).round(2)

# Given a stiffness and an anchor, returns draws with the columns of the posterior's draws.
type WindowSampler = Callable[[float, float], np.ndarray]
type Quadrature = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Umbrella:
    """The posterior's draws and then each window's, with the anchors of their potentials."""

    stiffness: float
    anchors: np.ndarray
    windows: list[np.ndarray]

    def omit_batch(self, batch: int) -> Umbrella:
        """Return the same without one of `JACKKNIFE_BATCHES` stretches of each window."""
        windows = []
        for draws in self.windows:
            batches = np.arange(len(draws)) * JACKKNIFE_BATCHES // len(draws)
            windows.append(draws[batches != batch])
        return replace(self, windows=windows)


def compute_log_bayes_factor(
    draws: np.ndarray,
    column: int,
    prior: StudentT,
    widths: np.ndarray,
    sample_window: WindowSampler,
) -> tuple[np.ndarray, np.ndarray]:
    """Compute one coefficient's log BF10 and its standard error, for each width of the prior.

    Parameters
    ----------
    draws
        Shape (draw, coefficient), for all the coefficients whose prior changes with the width.
    column
        The coefficient to test.
    prior
        The prior of each coefficient.
    widths
        The scales of that prior at which to evaluate the factor.
    sample_window
        Samples the posterior under an umbrella potential on the tested coefficient.

    Returns
    -------
    log_bf10, log_error
        NaN for a width so far from the prior's that reweighting would rest on a few draws.
    """
    umbrella = _sample_umbrella(draws, column, sample_window)

    def compute_curve(subset: Umbrella, quadrature: Quadrature = _integrate_spline) -> np.ndarray:
        return _estimate_log_bayes_factor(subset, column, prior, widths, quadrature)

    log_bf10 = compute_curve(umbrella)
    replicates = [compute_curve(umbrella.omit_batch(batch)) for batch in range(JACKKNIFE_BATCHES)]
    sampling_variance = (JACKKNIFE_BATCHES - 1) * np.var(replicates, axis=0)
    quadrature_error = (log_bf10 - compute_curve(umbrella, np.trapezoid)) / 4
    log_error = np.sqrt(sampling_variance + quadrature_error**2)
    weights = softmax(_compute_log_weights(draws, prior, widths), axis=0)
    is_reliable = 1 / (weights**2).sum(axis=0) > MIN_RELATIVE_ESS * len(draws)
    return np.where(is_reliable, log_bf10, np.nan), np.where(is_reliable, log_error, np.nan)


def _sample_umbrella(draws: np.ndarray, column: int, sample_window: WindowSampler) -> Umbrella:
    """Move the anchor in steps until the draws reach zero."""
    mean = draws[:, column].mean()
    sd = draws[:, column].std()
    stiffness = sd**-2
    windows = [draws]
    anchors = [mean]
    # The change in the draws' mean for a unit change in the anchor.
    anchor_sensitivity = 0.5
    needs_windows = abs(mean) > MAX_DIRECT_DISTANCE * sd
    while needs_windows and abs(mean) > TARGET_DISTANCE * sd and len(windows) <= MAX_WINDOWS:
        remaining_windows = max(MIN_WINDOWS + 1 - len(windows), 1)
        # Steps start short, where a tail's curvature changes most.
        max_step = 2 * sd * 1.4 ** len(windows)
        step = np.clip(-mean / anchor_sensitivity / remaining_windows, -max_step, max_step)
        anchors.append(anchors[-1] + step)
        windows.append(sample_window(stiffness, anchors[-1]))
        previous_mean = mean
        mean = windows[-1][:, column].mean()
        anchor_sensitivity = np.clip((mean - previous_mean) / step, 0.1, 1.5)
    if abs(mean) > MAX_DIRECT_DISTANCE * sd:
        raise ConvergenceError(
            f"Umbrella sampling did not reach zero in {MAX_WINDOWS} windows for a Bayes factor."
        )
    return Umbrella(stiffness, np.array(anchors), windows)


def _estimate_log_bayes_factor(
    umbrella: Umbrella, column: int, prior: StudentT, widths: np.ndarray, quadrature: Quadrature
) -> np.ndarray:
    posterior_draws = umbrella.windows[0]
    log_density, null_draws, null_log_weights = _condition_on_zero(umbrella.windows[-1], column)
    if len(umbrella.windows) > 1:
        log_density += _integrate_umbrella(umbrella, column, quadrature)
    log_bf10 = prior.compute_log_density(0.0) - log_density
    # Another width changes the evidence for each model by the mean of these weights.
    alternative = _compute_log_mean(_compute_log_weights(posterior_draws, prior, widths))
    null_terms = null_log_weights[:, None] + _compute_log_weights(null_draws, prior, widths)
    return log_bf10 + alternative - logsumexp(null_terms, axis=0)


def _integrate_umbrella(umbrella: Umbrella, column: int, quadrature: Quadrature) -> float:
    """Return the log of the posterior's density at zero over the last window's."""
    stiffness = umbrella.stiffness
    anchors = umbrella.anchors
    # The first window is the posterior, reweighted by the potential at the first anchor.
    posterior_draws = umbrella.windows[0][:, column]
    log_potential = -stiffness * (posterior_draws - anchors[0]) ** 2 / 2
    means = [np.average(posterior_draws, weights=np.exp(log_potential))]
    means += [draws[:, column].mean() for draws in umbrella.windows[1:]]
    log_mass_change = quadrature(stiffness * (np.array(means) - anchors), anchors)
    log_potential_at_zero = -stiffness * anchors[-1] ** 2 / 2
    return _compute_log_mean(log_potential) + log_mass_change - log_potential_at_zero


def _condition_on_zero(draws: np.ndarray, column: int) -> tuple[float, np.ndarray, np.ndarray]:
    """Return a column's log density at zero, and draws and log weights of the others given zero.

    Within a narrow normal kernel any smooth density is nearly normal, so this lacks the bias that
    a kernel density estimate has on a slope.
    """
    tested = draws[:, column]
    kernel = StudentT(0, RELATIVE_BANDWIDTH * tested.std())
    log_kernel = kernel.compute_log_density(tested)
    log_weights = log_kernel - logsumexp(log_kernel)
    weights = np.exp(log_weights)
    covariance = np.atleast_2d(np.cov(draws.T, aweights=weights))[column]
    local_normal = StudentT(weights @ tested, np.sqrt(covariance[column]))
    log_ratio = local_normal.compute_log_density(0.0) - kernel.compute_log_density(0.0)
    adjusted_draws = draws - np.outer(tested, covariance / covariance[column])
    other_draws = np.delete(adjusted_draws, column, axis=1)
    return float(_compute_log_mean(log_kernel) + log_ratio), other_draws, log_weights


def _compute_log_weights(draws: np.ndarray, prior: StudentT, widths: np.ndarray) -> np.ndarray:
    """Return each draw's log weight under each width of the prior, as (draw, width)."""
    log_prior = prior.compute_log_density(draws).sum(axis=1)
    rescaled = [replace(prior, scale=width).compute_log_density(draws) for width in widths]
    return np.column_stack([values.sum(axis=1) for values in rescaled]) - log_prior[:, None]


def _compute_log_mean(log_values: np.ndarray) -> np.ndarray:
    return logsumexp(log_values, axis=0) - np.log(len(log_values))


def _integrate_spline(y: np.ndarray, x: np.ndarray) -> float:
    order = x.argsort()
    return CubicSpline(x[order], y[order]).integrate(x[0], x[-1])
