"""The global search and the profile limits, on multimodal trees with known optima."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import xlogy
from scipy.stats import chi2

from beliefbias import mpt
from beliefbias.errors import ConvergenceError
from beliefbias.mpt import search, ternary
from beliefbias.mpt.deviance import Deviance
from beliefbias.mpt.maximum_likelihood import find_best_fit
from beliefbias.mpt.optimizer import minimize_deviance

GRID = np.linspace(1e-6, 1 - 1e-6, 100_001)
CRITICAL_VALUE = chi2.ppf(0.95, 1)


def format_coin(name, probability):
    return f"{name} yes_{name} {probability}\n{name} no_{name} 1-({probability})\n"


def format_agreement(first, second):
    """Two events agree with the same probability if both parameters are reflected."""
    return format_coin(f"{first}{second}", f"{first}*{second} + (1-{first})*(1-{second})")


def build_bimodal_tree(parameter_count):
    names = [f"p{index}" for index in range(parameter_count)]
    return mpt.parse_tree("".join(format_agreement(p, p) + format_coin(p, p) for p in names))


def compute_grid_deviance(counts):
    """G² of one parameter of `build_bimodal_tree`, at every point of the grid."""
    agreement = GRID**2 + (1 - GRID) ** 2
    probabilities = np.array([agreement, 1 - agreement, GRID, 1 - GRID]).T
    trials = np.repeat(counts.reshape(2, 2).sum(axis=1), 2)
    return 2 * xlogy(counts, counts / (trials * probabilities)).sum(axis=1)


def fit_row(tree, counts):
    return mpt.fit_ml(tree, pd.DataFrame([np.ravel(counts)], columns=tree.labels))


def test_two_bimodal_parameters():
    fit = fit_row(build_bimodal_tree(2), [68, 32, 3, 7, 68, 32, 7, 3])
    assert fit.statistics["g2"] == pytest.approx(1.018, abs=1e-3)
    assert list(fit.parameters.estimate) == pytest.approx([0.209, 0.791], abs=1e-3)


def test_thirty_bimodal_parameters_match_a_grid():
    """One start in 2^30 is in the best basin, and some intervals span both modes."""
    rng = np.random.default_rng(0)
    agreements = rng.integers(62, 85, 30)
    successes = rng.choice([5, 8, 9, 11, 12, 15], 30)
    counts = np.column_stack([agreements, 100 - agreements, successes, 20 - successes])
    expected = []
    for row in counts:
        deviance = compute_grid_deviance(row)
        accepted = GRID[deviance < deviance.min() + CRITICAL_VALUE]
        expected.append([GRID[deviance.argmin()], accepted[0], accepted[-1]])
    estimates = fit_row(build_bimodal_tree(30), counts).parameters[["estimate", "lower", "upper"]]
    np.testing.assert_allclose(estimates, expected, atol=1e-4)
    assert 0 < ((estimates.lower < 0.5) & (estimates.upper > 0.5)).sum() < 30


def build_coupled_problem(parameter_count, edge_count, seed):
    """Agreements along a ring and its chords. The counts are exact, so the best G² is 0."""
    rng = np.random.default_rng(seed)
    edges = {(index, (index + 1) % parameter_count) for index in range(parameter_count)}
    while len(edges) < edge_count:
        edges.add(tuple(rng.choice(parameter_count, 2)))
    text = "".join(format_agreement(f"p{first}", f"p{second}") for first, second in sorted(edges))
    tree = mpt.parse_tree(text + format_coin("p0", "p0"))
    theta = 0.5 + rng.choice([-1, 1], parameter_count) * rng.uniform(0.2, 0.4, parameter_count)
    return tree, theta, 500 * tree.compute_probabilities(theta)


@pytest.mark.parametrize("seed", range(3))
def test_fifty_coupled_parameters_whose_optimum_few_starts_find(seed):
    tree, theta, counts = build_coupled_problem(50, 62, seed)
    starts = np.random.default_rng(seed).uniform(0.05, 0.95, (36, 50))
    assert (minimize_deviance(Deviance(tree), counts, starts).g_squared < 1e-3).mean() <= 1 / 12
    assert find_best_fit(tree, counts) == pytest.approx(theta, abs=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_limits_of_coupled_parameters_match_a_grid(seed):
    tree = mpt.parse_tree(
        format_agreement("a", "b")
        + format_agreement("b", "c")
        + format_agreement("c", "c")
        + format_coin("a", "a")
    )
    rng = np.random.default_rng(seed)
    counts = tree.draw_counts(tree.compute_probabilities(rng.uniform(0.05, 0.95, 3)), 30, rng)
    axis = np.linspace(1e-6, 1 - 1e-6, 61)
    points = np.stack(np.meshgrid(axis, axis, axis), axis=-1).reshape(-1, 3)
    deviance = 2 * xlogy(counts, counts / (30 * tree.compute_probabilities(points))).sum(axis=1)
    fit = fit_row(tree, counts)
    assert fit.statistics["g2"] <= deviance.min() + 1e-9
    accepted = points[deviance < fit.statistics["g2"] + CRITICAL_VALUE]
    limits = fit.parameters[["lower", "upper"]].fillna({"lower": 0, "upper": 1})
    np.testing.assert_allclose(limits.lower, accepted.min(axis=0), atol=0.025)
    np.testing.assert_allclose(limits.upper, accepted.max(axis=0), atol=0.025)


def test_an_unconfirmed_minimum_is_not_a_result(monkeypatch):
    monkeypatch.setattr(search, "MAX_ROUNDS", 1)
    with pytest.raises(ConvergenceError, match="did not recur"):
        fit_row(build_bimodal_tree(10), [68, 32, 3, 7] * 10)


def test_a_model_with_236_parameters_has_its_closed_form():
    text = "".join(
        format_coin(f"old{k}", f"d{k} + (1-d{k})*g{k}") + format_coin(f"new{k}", f"(1-d{k})*g{k}")
        for k in range(118)
    )
    hits, alarms = np.random.default_rng(0).integers([[60], [5]], [[95], [40]], (2, 118))
    counts = np.column_stack([hits, 100 - hits, alarms, 100 - alarms]).ravel()
    expected = [*(hits - alarms) / 100, *alarms / (100 - hits + alarms)]
    assert find_best_fit(mpt.parse_tree(text), counts) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("tree", [ternary.TREE, build_bimodal_tree(3)])
def test_derivatives_match_finite_differences(tree):
    rng = np.random.default_rng(0)
    theta = rng.uniform(0.2, 0.8, len(tree.parameters))
    counts = rng.integers(0, 9, len(tree.labels)).astype(float)
    deviance = Deviance(tree)
    gradient, hessian = deviance.compute_derivatives(counts, theta[None])
    expected_gradient = approx_fprime(theta, lambda x: deviance.compute_value(counts, x[None])[0])
    expected_hessian = approx_fprime(
        theta, lambda x: deviance.compute_derivatives(counts, x[None])[0][0]
    )
    np.testing.assert_allclose(gradient[0], expected_gradient, atol=1e-4)
    np.testing.assert_allclose(hessian[0], expected_hessian, atol=1e-3)


def test_a_fit_imports_no_sampler():
    script = (
        "import sys, pandas; from beliefbias import mpt, sdt; sdt.fit;"
        "tree = mpt.ternary.TREE;"
        "mpt.fit_ml(tree, pandas.DataFrame([range(1, 13)], columns=tree.labels));"
        "print(sorted({'pymc', 'numba', 'arviz'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
