"""Summaries of posterior draws, and the criteria of convergence."""

from collections.abc import Mapping

import arviz_stats
import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats

from beliefbias.errors import ConvergenceError

MAX_R_HAT = 1.04
MIN_ESS = 100
MAX_DIVERGENCE_RATE = 0.01
# ArviZ's column names, and ours.
SUMMARY_COLUMNS = {
    "mean": "mean",
    "sd": "sd",
    "eti95_lb": "lower",
    "eti95_ub": "upper",
    "mcse_mean": "mcse",
    "ess_bulk": "ess_bulk",
    "r_hat": "r_hat",
}


def summarize_draws(draws: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Summarize scalar quantities with ArviZ.

    Parameters
    ----------
    draws
        Each quantity's draws, of shape (chain, draw), by name.

    Returns
    -------
    pandas.DataFrame
        A row for each quantity: ``mean``, ``sd``, the central 95% interval (``lower``,
        ``upper``), the mean's Monte Carlo error ``mcse``, ``ess_bulk`` and ``r_hat``.
    """
    stacked = np.stack(list(draws.values()), axis=-1)
    dataset = xr.Dataset({"value": (("chain", "draw", "quantity"), stacked)})
    summary = arviz_stats.summary(dataset, ci_prob=0.95, ci_kind="eti", round_to="none")
    summary = pd.DataFrame(summary)[list(SUMMARY_COLUMNS)].rename(columns=SUMMARY_COLUMNS)
    return summary.set_axis(pd.Index(list(draws), name="parameter"))


def diagnose_draws(draws: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Return only the columns ``ess_bulk`` and ``r_hat`` of `summarize_draws`."""
    stacked = np.stack(list(draws.values()))
    return pd.DataFrame(
        {"ess_bulk": array_stats.ess(stacked), "r_hat": array_stats.rhat(stacked)}, list(draws)
    )


def check_convergence(summary: pd.DataFrame, trace: xr.DataTree) -> None:
    """Check R-hat, the effective sample size and the rate of divergences.

    Parameters
    ----------
    summary
        The result of `summarize_draws`.
    trace
        The trace that it summarizes.

    Raises
    ------
    ConvergenceError
        If a criterion fails. The message names each one that does.
    """
    r_hat = summary["r_hat"].fillna(np.inf)
    ess = summary["ess_bulk"].fillna(0)
    divergence_rate = float(trace["sample_stats"]["diverging"].mean())
    failures = []
    if r_hat.max() > MAX_R_HAT:
        failures.append(f"R-hat is {r_hat.max():.3f} for {r_hat.idxmax()} (limit {MAX_R_HAT})")
    if ess.min() < MIN_ESS:
        failures.append(f"{ess.idxmin()} has {ess.min():.0f} effective draws (minimum {MIN_ESS})")
    if divergence_rate > MAX_DIVERGENCE_RATE:
        failures.append(
            f"{divergence_rate:.1%} of draws diverged (limit {MAX_DIVERGENCE_RATE:.0%})"
        )
    if failures:
        raise ConvergenceError(
            f"The fit did not converge, so no estimates are given: {'; '.join(failures)}. "
            "Try more draws, or a model with fewer parameters."
        )
