"""Maximum likelihood for believable and unbelievable conclusions, pooled and by unit."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from beliefbias import clustering, tables
from beliefbias.errors import ConvergenceError, InputError
from beliefbias.results import FitResult
from beliefbias.sdt.curve import Curve, build_same_group, fit_curve
from beliefbias.sdt.likelihood import BELIEFS, VALIDITIES
from beliefbias.sdt.ratings import get_rating_count

MAX_UNITS = 20_000
CELLS = pd.MultiIndex.from_product([BELIEFS, VALIDITIES], names=["believability", "validity"])
UNIT_COLUMNS = [
    "trials",
    "d_a_believable",
    "d_a_unbelievable",
    "difference",
    "se",
    "lower",
    "upper",
]


@dataclass(frozen=True)
class Fit(FitResult):
    """A signal detection fit, from `fit` or `fit_counts`.

    Attributes
    ----------
    counts
        The pooled count of each rating, by believability and validity.
    pooled
        The estimates, with a row for each believability.
    differences
        Believable minus unbelievable d_a, with its 95% interval: `pooled`, and the `mean` of the
        units if there are several.
    units
        A row for each value of `by`. Empty without it.
    cluster
        The column whose values the standard errors treat as a sample, or None.
    heterogeneity
        The test of differences between those values, with `chi2`, `df` and `p`, or None.
    remarks
        Notes on the data and on units without an estimate.
    """

    counts: pd.DataFrame
    pooled: pd.DataFrame
    differences: pd.DataFrame
    units: pd.DataFrame
    cluster: str | None
    heterogeneity: clustering.HomogeneityTest | None
    remarks: tuple[str, ...]

    @property
    def criteria(self) -> pd.DataFrame:
        """The criteria, with a row for each believability."""
        return self.pooled.loc[:, "c1":]

    def collect_fields(self) -> dict[str, object]:
        """Return the fields of `to_dict`, other than the notes."""
        return {
            **self.pooled.to_dict("index"),
            "differences": self.differences.to_dict("index"),
            "units": self.units.to_dict("index"),
            "heterogeneity": self.heterogeneity,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables, keyed by title."""
        result = {
            "Data: counts of each rating": self.counts,
            "Estimates from the pooled ratings": self.pooled.drop(columns=self.criteria.columns),
            "Criteria": self.criteria,
            "Difference in d_a, believable minus unbelievable, with 95% interval": self.differences,
        }
        if self.heterogeneity:
            index = pd.Index([self.cluster], name="between")
            result["Test of differences between people"] = pd.DataFrame([self.heterogeneity], index)
        if len(self.units):
            result[f"By {self.units.index.name}"] = self.units
        return result

    def notes(self) -> list[str]:
        """Return what was left out, matched or assumed, as sentences."""
        notes = list(self.remarks)
        misfits = self.pooled.index[self.pooled["p"] < 0.05]
        if len(misfits):
            notes.append(
                f"The model misses the pooled {' and '.join(misfits)} ratings by more than chance."
            )
        if self.heterogeneity:
            notes.append(
                "The estimates describe the curve of all ratings together. Standard errors, "
                f"intervals and p-values allow for differences from one {self.cluster} to another."
            )
        return notes

    def methods(self) -> str:
        """Return a methods paragraph."""
        sentences = [
            "An unequal-variance signal detection model was fitted by maximum likelihood to "
            f"{self.counts.to_numpy().sum():,} pooled ratings, separately for believable and "
            "unbelievable conclusions.",
            "Invalid problems gave a signal from N(0, 1), valid ones from N(mu, sigma), and "
            f"{self.criteria.shape[1]} ordered criteria cut it into ratings.",
            "Accuracy is d_a = mu / sqrt((1 + sigma^2) / 2), and A_z is the area under the fitted "
            "ROC curve.",
        ]
        if self.heterogeneity:
            sentences.append(
                f"Standard errors are sandwich estimates, clustered by {self.cluster} across both "
                "believabilities, with t intervals that are never narrower than multinomial ones. "
                "The tests of fit have a second-order Rao-Scott correction."
            )
        else:
            sentences.append("Standard errors come from the expected information.")
        if len(self.units):
            sentences.append(
                f"Each {self.units.index.name} was also fitted alone; their mean has a t interval."
            )
        sentences.append("The fit uses no random numbers.")
        return " ".join(sentences)


def _build_interval(difference: float, standard_error: float, quantile: float) -> dict[str, float]:
    return {
        "difference": difference,
        "se": standard_error,
        "lower": difference - quantile * standard_error,
        "upper": difference + quantile * standard_error,
    }


def _compare_accuracy(
    counts: np.ndarray, believable: Curve, unbelievable: Curve
) -> dict[str, float]:
    """Estimate the difference in d_a. Each person's residuals span both curves, so they covary."""
    influence = np.concatenate([believable.d_a_influence, -unbelievable.d_a_influence])
    scale = clustering.estimate_scale(
        counts.reshape(len(counts), -1),
        build_same_group(len(CELLS), counts.shape[-1]),
        np.concatenate([believable.probabilities, unbelievable.probabilities]),
        influence[:, None],
    )
    difference = believable.d_a - unbelievable.d_a
    return _build_interval(difference, scale.standard_error[0], scale.quantile[0])


def _tabulate_counts(counts: pd.DataFrame, ratings: list[str], cluster: str | None) -> np.ndarray:
    """Sum the counts into an array of (cluster, believability, validity, rating)."""
    cluster_index = np.zeros(len(counts), dtype=int)
    if cluster:
        cluster_index, _ = pd.factorize(counts[cluster], use_na_sentinel=False)
    belief_index = pd.Index(BELIEFS).get_indexer(counts["believability"])
    validity_index = pd.Index(VALIDITIES).get_indexer(counts["validity"])
    if (belief_index < 0).any() or (validity_index < 0).any():
        raise InputError(f"believability must be in {BELIEFS}, and validity in {VALIDITIES}.")
    values = counts[ratings].to_numpy()
    array = np.zeros((cluster_index.max() + 1, 2, 2, len(ratings)), np.result_type(values, int))
    np.add.at(array, (cluster_index, belief_index, validity_index), values)
    return array


def _fit_units(
    counts: pd.DataFrame, ratings: list[str], by: str, cluster: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """Fit each value of `by` alone. Return their table, and notes on those with no estimate."""
    if counts[by].nunique() > MAX_UNITS:
        raise InputError(f"Column {by} has more than {MAX_UNITS:,} values, the limit.")
    rows = {}
    failures: dict[str, list[Hashable]] = defaultdict(list)
    for name, unit_counts in counts.groupby(by, sort=False):
        array = _tabulate_counts(unit_counts, ratings, cluster)
        rows[name] = {"trials": array.sum()}
        try:
            believable = fit_curve(array[:, 0])
            unbelievable = fit_curve(array[:, 1])
        except (InputError, ConvergenceError) as error:
            failures[str(error)].append(name)
            continue
        rows[name] |= {"d_a_believable": believable.d_a, "d_a_unbelievable": unbelievable.d_a}
        rows[name] |= _compare_accuracy(array, believable, unbelievable)
    remarks = [
        f"No estimate for {by} {tables.format_values(names)}, because in one believability "
        f"{reason}. The mean leaves them out, and the pooled estimate includes them."
        for reason, names in failures.items()
    ]
    units = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name=by), UNIT_COLUMNS)
    return units, remarks


def fit_counts(counts: pd.DataFrame, by: str | None = None, *, cluster: str | None = None) -> Fit:
    """Fit counts of ratings.

    Parameters
    ----------
    counts
        The columns `validity`, `believability`, and `r1` (surely invalid) to `rK` (surely valid).
    by
        A column, such as `study`, each of whose values is also fitted alone.
    cluster
        The column whose values are independent samples. The default is `participant` if the table
        has it, then `by`, then `study`.

    Returns
    -------
    Fit
        The fit.

    Raises
    ------
    InputError
        If the pooled ratings of a believability have no finite estimate.
    ConvergenceError
        If the search finds no maximum for them.
    """
    rating_count = sum(bool(re.fullmatch(r"r[1-9]\d*", str(name))) for name in counts)
    ratings = [f"r{rating}" for rating in range(1, rating_count + 1)]
    if cluster is None:
        cluster = next((name for name in ("participant", by, "study") if name in counts), None)
    array = _tabulate_counts(counts, ratings, cluster)
    curves = {}
    for index, belief in enumerate(BELIEFS):
        try:
            curves[belief] = fit_curve(array[:, index])
        except (InputError, ConvergenceError) as error:
            message = f"No estimate for {belief} conclusions, because {error}. Add more data."
            raise type(error)(message) from None

    differences = {"pooled": _compare_accuracy(array, curves["believable"], curves["unbelievable"])}
    units = pd.DataFrame(columns=UNIT_COLUMNS, dtype=float)
    remarks: list[str] = []
    if by:
        units, remarks = _fit_units(counts, ratings, by, cluster)
    unit_differences = units["difference"].dropna()
    if len(unit_differences) > 1:
        quantile = stdtrit(len(unit_differences) - 1, (1 + clustering.LEVEL) / 2)
        differences["mean"] = _build_interval(
            unit_differences.mean(), unit_differences.sem(), quantile
        )
    homogeneity = clustering.compute_homogeneity_test(
        array.reshape(len(array), -1), build_same_group(len(CELLS), rating_count)
    )
    estimates = {belief: curve.collect_estimates() for belief, curve in curves.items()}
    return Fit(
        counts=pd.DataFrame(array.sum(axis=0).reshape(len(CELLS), -1), CELLS, ratings),
        pooled=pd.DataFrame.from_dict(estimates, orient="index").rename_axis("believability"),
        differences=pd.DataFrame.from_dict(differences, orient="index").rename_axis("estimate"),
        units=units,
        cluster=cluster,
        heterogeneity=homogeneity if homogeneity["df"] else None,
        remarks=tuple(remarks),
    )


def fit(
    trials: tables.Source, by: str | None = None, **options: Unpack[tables.TrialOptions]
) -> Fit:
    """Fit the signal detection model to confidence ratings.

    The estimates are those of the pooled ratings. Standard errors, intervals and p-values allow
    for differences between participants.

    Parameters
    ----------
    trials
        A path or a DataFrame with a row for each rating, on a scale of three or more points.
    by
        A column, such as `study` or `participant`, each of whose values is also fitted alone.
    **options
        `columns`, `labels`, `sheet`, `scale` and `min_seconds`, as for `tables.read_trials`.

    Returns
    -------
    Fit
        The fit.

    Raises
    ------
    InputError
        If the table cannot be read, holds no ratings, or has no finite estimate.
    ConvergenceError
        If the search finds no maximum.
    """
    tables.check_options("fit", options, tables.TrialOptions)
    if by in ("validity", "believability", "response"):
        raise InputError(f"by must be a column such as study or participant, got {by}.")
    table = tables.read_trials(trials, keep=[by] if by else [], **options)
    responses = table.data["response"]
    rating_count = get_rating_count(table)
    indicators = {f"r{k}": responses == k for k in range(1, rating_count + 1)}
    columns = dict.fromkeys(["participant", "validity", "believability", by or "participant"])
    try:
        result = fit_counts(table.data[list(columns)].assign(**indicators), by)
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from None
    return replace(result, remarks=(*table.notes, *result.remarks))
