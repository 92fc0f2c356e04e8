"""Leave-one-trial-out cross-validation by Pareto-smoothed importance sampling (PSIS)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from beliefbias.errors import InputError
from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.terms import PARTICIPANT
from beliefbias.hierarchical.trace import iterate_probabilities, select_thinned_draws

UNIT = "trial"
MAX_PARETO_K = 0.7
CHUNK_SIZE = 2000
MIN_PROBABILITY = 1e-35  # near the smallest normal number in single precision


@dataclass(frozen=True)
class Loo:
    """How well a fit predicts each trial from all the others.

    The trial's participant and item stay in the data, so this measures prediction of a new answer
    from the same people, and not of a new person.

    Attributes
    ----------
    pointwise
        A row for each set of interchangeable trials: ``participant``, ``category``, the number of
        ``trials``, and each one's ``elpd``, ``p`` and ``pareto_k``.
    pareto_k_limit
        The Pareto k above which a trial's estimate is unreliable.
    """

    pointwise: pd.DataFrame
    pareto_k_limit: float

    @property
    def elpd(self) -> float:
        """The expected log predictive density, summed over trials."""
        return float(self.pointwise["elpd"] @ self.pointwise["trials"])

    @property
    def se(self) -> float:
        """The standard error of `elpd`."""
        return _compute_sum_error(self.pointwise["elpd"], self.pointwise["trials"])

    @property
    def p(self) -> float:
        """The effective number of parameters."""
        return float(self.pointwise["p"] @ self.pointwise["trials"])

    @property
    def high_pareto_k(self) -> int:
        """The number of trials whose estimate is unreliable."""
        is_high = self.pointwise["pareto_k"] > self.pareto_k_limit
        return int(self.pointwise["trials"][is_high].sum())

    def collect_fields(self) -> dict[str, object]:
        """Return the summary, as the JSON key ``loo`` holds it."""
        return {
            "elpd": self.elpd,
            "se": self.se,
            "p": self.p,
            "unit": UNIT,
            "high_pareto_k": self.high_pareto_k,
        }

    def describe_reliability(self) -> str:
        """Return sentences on the unit that is left out, and on the Pareto k values."""
        text = (
            f"LOO leaves out one {UNIT} at a time. {self.high_pareto_k:,} of "
            f"{self.pointwise['trials'].sum():,} have a Pareto k above {self.pareto_k_limit:.2f}"
        )
        if self.high_pareto_k:
            return text + ", so their share of the elpd is unreliable."
        return text + "."


def _compute_sum_error(values: np.ndarray | pd.Series, weights: np.ndarray | pd.Series) -> float:
    mean = np.average(values, weights=weights)
    return float(np.sqrt(weights @ (values - mean) ** 2))


def compute_loo(
    specification: Specification, trace: xr.DataTree, categories: Mapping[str, str] | None = None
) -> Loo:
    """Estimate each trial's leave-one-out predictive density from the thinned draws.

    Parameters
    ----------
    specification, trace
        A fit's model and draws.
    categories
        A coarser name for each category. The whole trial is still left out, but only its coarser
        answer is scored, so that models of different response scales can be compared.
    """
    merged = specification.merged
    labels = merged.family.labels
    answers = np.array([categories[label] for label in labels] if categories else labels)
    same_answer = np.equal.outer(answers, answers).astype(float)
    rows, columns = np.nonzero(merged.counts.to_numpy())
    draw_count = trace["posterior"].sizes["chain"] * len(select_thinned_draws(trace))
    likelihoods = np.empty((draw_count, len(rows)), np.float32)
    scores = np.empty_like(likelihoods) if categories else likelihoods
    for draw, probabilities in enumerate(iterate_probabilities(merged, trace)):
        likelihoods[draw] = probabilities[rows, columns]
        if categories:
            scores[draw] = (probabilities @ same_answer)[rows, columns]

    estimates = np.empty((*merged.counts.shape, 3))
    for start in range(0, len(rows), CHUNK_SIZE):
        chunk = slice(start, start + CHUNK_SIZE)
        estimates[rows[chunk], columns[chunk]] = _smooth_importance_weights(
            likelihoods[:, chunk], scores[:, chunk]
        )

    counts = specification.counts.to_numpy()
    rows, columns = np.nonzero(counts)
    cell_estimates = estimates[specification.row_groups[rows], columns]
    pointwise = pd.DataFrame(cell_estimates, columns=["elpd", "p", "pareto_k"])
    pointwise.insert(0, PARTICIPANT, specification.data[PARTICIPANT].to_numpy()[rows])
    pointwise.insert(1, "category", answers[columns])
    pointwise.insert(2, "trials", counts[rows, columns])
    return Loo(pointwise, min(1 - 1 / np.log10(draw_count), MAX_PARETO_K))


def _smooth_importance_weights(likelihoods: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return elpd, p and Pareto k for each column of two arrays of shape (draw, trial)."""
    log_likelihoods = np.log(likelihoods.T.clip(MIN_PROBABILITY), dtype=float)
    log_scores = np.log(scores.T.clip(MIN_PROBABILITY), dtype=float)
    log_weights = np.full(log_likelihoods.shape, -np.log(len(likelihoods)))
    in_sample = logsumexp(log_weights + log_scores, axis=1)
    pareto_k = np.zeros(len(log_weights))
    # A likelihood that hardly varies has no tail to fit, and needs no reweighting.
    varies = np.ptp(log_likelihoods, axis=1) > 1e-3
    if varies.any():
        log_weights[varies], pareto_k[varies] = array_stats.psislw(log_likelihoods[varies])
    elpd = logsumexp(log_weights + log_scores, axis=1)
    return np.column_stack([elpd, in_sample - elpd, pareto_k])


def compare_loo(results: Mapping[str, Loo]) -> pd.DataFrame:
    """Rank cross-validations of the same answers, in the table that `compare_fits` describes."""
    if len(results) < 2:
        raise InputError(f"A comparison needs at least 2 fits, got {len(results)}.")
    best = max(results.values(), key=lambda result: result.elpd)
    rows = {}
    for name, result in results.items():
        differences, weights = _pair_trials(name, result.pointwise, best.pointwise)
        rows[name] = result.collect_fields() | {
            "elpd_difference": result.elpd - best.elpd,
            "difference_se": _compute_sum_error(differences, weights),
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
    return table.sort_values("elpd", ascending=False)


def _pair_trials(
    name: str, first: pd.DataFrame, second: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Return the differences in elpd and their numbers of trials.

    One table may have a row for each trial and the other a row for each count, so rows are paired
    by their cumulative numbers of trials.
    """
    keys = [PARTICIPANT, "category"]
    first = first.sort_values(keys, kind="stable")
    second = second.sort_values(keys, kind="stable")
    if not first.groupby(keys)["trials"].sum().equals(second.groupby(keys)["trials"].sum()):
        raise InputError(
            f"The fit {name!r} scores other answers than the best fit, so their elpd cannot be "
            "compared. Fit both to the same trials, and score the same categories."
        )
    first_ends = first["trials"].cumsum().to_numpy()
    second_ends = second["trials"].cumsum().to_numpy()
    ends = np.union1d(first_ends, second_ends)
    first_elpd = first["elpd"].to_numpy()[first_ends.searchsorted(ends)]
    second_elpd = second["elpd"].to_numpy()[second_ends.searchsorted(ends)]
    return first_elpd - second_elpd, np.diff(ends, prepend=0)
