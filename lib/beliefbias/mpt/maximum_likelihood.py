"""Maximum likelihood for any tree, on pooled counts or person by person."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from beliefbias import clustering, tables
from beliefbias.errors import InputError
from beliefbias.mpt.deviance import Deviance
from beliefbias.mpt.inference import (
    Estimates,
    FitStatistics,
    Remark,
    estimate_parameters,
    find_undetermined,
    round_to_boundary,
)
from beliefbias.mpt.search import search_minima
from beliefbias.mpt.tree import Tree
from beliefbias.results import FitResult
from beliefbias.tables import Table

__all__ = ["MLFit", "find_best_fit", "find_undetermined", "fit_ml", "read_counts"]

REMARK_NOTES = {
    Remark.NOT_IDENTIFIED: "No data of this design can separate {}, so they get no estimate. "
    "Restrict some of them, or add conditions.",
    Remark.UNDETERMINED: "Many values of {} fit these counts equally well, so they get no "
    "estimate. This happens when another parameter is at 0 or 1.",
    Remark.ON_BOUNDARY: "On the boundary at 0 or 1: {}.",
    Remark.TIED: "The order restriction binds for {}.",
    Remark.BIASED: "Pooling people who differ biases the estimate of {}. The interval is for the "
    "mean over people, and is extended to include the estimate.",
}


def read_counts(
    tree: Tree,
    counts: tables.Source,
    *,
    columns: tables.Renames = None,
    labels: tables.Renames = None,
    sheet: str | None = None,
) -> Table:
    """Read counts or trials, sum them for each person, and check them against the tree.

    Parameters
    ----------
    tree
        The model.
    counts
        A path, a DataFrame or a table.
    columns, labels, sheet
        As for `tables.read_trials`.

    Returns
    -------
    Table
        A row for each person, and a column for each of the tree's labels.

    Raises
    ------
    InputError
        If the tree has no free parameter, or the counts are all zero or impossible under it.
    """
    if not tree.parameters:
        raise InputError("The restrictions fix every parameter, so nothing is left to fit.")
    observations = tables.read_observations(
        counts,
        tree.categories,
        tree.labels,
        tree.positional,
        columns=columns,
        label_renames=labels,
        sheet=sheet,
    )
    table = tables.sum_by_participant(observations)
    is_observed = table.data.sum().to_numpy() > 0
    if not is_observed.any():
        raise InputError(f"{table.name}: every count is zero.")
    is_impossible = tree.compute_probabilities(np.full(len(tree.parameters), 0.5)) == 0
    conflicts = table.data.columns[is_observed & is_impossible]
    if len(conflicts):
        raise InputError(
            f"{table.name}: {conflicts[0]} has counts, but its probability in the model is 0."
        )
    return table


def find_best_fit(tree: Tree, counts: np.ndarray) -> np.ndarray:
    """Find the parameters that minimize G² for one row of counts. Flat directions end anywhere."""
    return round_to_boundary(search_minima(Deviance(tree), counts.astype(float)).theta[0])


@dataclass(frozen=True)
class MLFit(FitResult):
    """A maximum-likelihood fit, from `fit_ml`.

    Attributes
    ----------
    tree, counts
        The model and the data.
    pooled
        The fit to the pooled counts, which `parameters` and `statistics` show.
    heterogeneity
        The test of differences between people, with `chi2`, `df` and `p`. None for one row.
    individual
        With ``per_person=True``, the fit to each row, which `people` and `people_fit` show.
    """

    tree: Tree
    counts: Table
    pooled: Estimates
    heterogeneity: clustering.HomogeneityTest | None
    individual: tuple[Estimates, ...] = ()

    @property
    def parameters(self) -> pd.DataFrame:
        """Each parameter's `estimate`, 95% limits `lower` and `upper`, and `remark`."""
        return self.pooled.parameters

    @property
    def statistics(self) -> FitStatistics:
        """`g2`, `df`, `p`, `aic` and `bic` of the pooled fit."""
        return self.pooled.statistics

    @property
    def people(self) -> pd.DataFrame | None:
        """`parameters` for each person, or None without ``per_person=True``."""
        if not self.individual:
            return None
        return pd.concat([fit.parameters for fit in self.individual], keys=self.counts.data.index)

    @property
    def people_fit(self) -> pd.DataFrame | None:
        """`statistics` for each person, or None without ``per_person=True``."""
        if not self.individual:
            return None
        return pd.DataFrame([fit.statistics for fit in self.individual], self.counts.data.index)

    def _sum_individual_statistics(self) -> dict[str, float]:
        statistics = pd.DataFrame([fit.statistics for fit in self.individual])
        total = {name: statistics[name].sum() for name in ("g2", "df", "aic", "bic")}
        # A saturated fit has no test, but a boundary can still give it a G².
        test_df = sum(fit.test_df for fit in self.individual)
        total["p"] = chdtrc(test_df, total["g2"]) if total["df"] else np.nan
        return total

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables, keyed by title."""
        observed = self.counts.data.sum().rename_axis("category")
        shares = observed / (observed.to_numpy() @ self.tree.same_tree)
        answers = {"observed": observed, "share": shares, "expected": self.pooled.expected}
        result = {
            "Answer rates": pd.DataFrame(answers),
            "Pooled estimates, with 95% intervals": self.parameters,
        }
        statistics: dict[str, object] = {"pooled": self.statistics}
        if self.people is not None:
            result["Estimates by person"] = self.people
            result["Fit by person"] = self.people_fit
            statistics["sum over people"] = self._sum_individual_statistics()
        result["Fit"] = pd.DataFrame.from_dict(statistics, orient="index").rename_axis("data")
        if self.heterogeneity:
            index = pd.Index(["equal probabilities"], name="hypothesis")
            result["Test of differences between people"] = pd.DataFrame([self.heterogeneity], index)
        return result

    def notes(self) -> list[str]:
        """Return what was left out, matched or assumed, as sentences."""
        notes = [*self.counts.notes, *self.tree.notes()]
        for remark, template in REMARK_NOTES.items():
            names = self.parameters.index[self.parameters["remark"] == remark]
            if len(names):
                notes.append(template.format(", ".join(names)))
        if self.pooled.test_df > self.statistics["df"]:
            notes.append(
                "A parameter held by a boundary or an order is not free, so the p-value uses "
                f"df = {self.pooled.test_df}."
            )
        if self.heterogeneity:
            notes.append(
                f"The intervals and the p-value treat the {len(self.counts.data):,} rows as a "
                "sample of people who may differ. The estimates and G² are those of the totals."
            )
        return notes

    def methods(self) -> str:
        """Return a methods paragraph."""
        sentences = [
            f"A multinomial processing tree with {len(self.tree.parameters)} free parameters was "
            f"fitted by maximum likelihood to {self.counts.data.to_numpy().sum():,} answers, "
            f"pooled over {len(self.counts.data):,} rows.",
            *self.tree.notes(),
            f"The search used Newton's method from {self.pooled.start_count} starting points, "
            "until the best value recurred.",
            "Intervals are 95% profile-likelihood intervals.",
        ]
        if self.heterogeneity:
            sentences.append(
                "They and the test of fit were adjusted for differences between people by "
                "Rao-Scott design effects, with t and F reference distributions."
            )
        if self.pooled.is_bias_corrected:
            sentences.append(
                "Since people differed, both used counts with a second-order correction for "
                "aggregation bias."
            )
        if self.individual:
            sentences.append("Each row was also fitted alone.")
        sentences.append("AIC and BIC add their penalties to G².")
        return " ".join(sentences)

    def collect_fields(self) -> dict[str, object]:
        """Return the fields of `to_dict`, other than the notes."""
        fields = _collect_estimates(self.pooled)
        fields["heterogeneity"] = self.heterogeneity
        if self.individual:
            fits = map(_collect_estimates, self.individual)
            fields["people"] = dict(zip(self.counts.data.index, fits, strict=True))
        return fields


def _collect_estimates(estimates: Estimates) -> dict[str, object]:
    return {**estimates.statistics, "parameters": estimates.parameters.to_dict("index")}


def fit_ml(
    tree: Tree,
    counts: tables.Source,
    *,
    per_person: bool = False,
    columns: tables.Renames = None,
    labels: tables.Renames = None,
    sheet: str | None = None,
) -> MLFit:
    """Fit a tree by maximum likelihood.

    The estimates and G² are those of the table's totals. With several rows, the intervals are for
    the mean parameters of the population of people, and the p-value tests that each person
    follows the tree.

    Parameters
    ----------
    tree
        The model.
    counts
        A count table, or a trial table with the columns ``tree`` and ``response``.
    per_person
        Also fit each person alone.
    columns, labels, sheet
        As for `tables.read_trials`.

    Returns
    -------
    MLFit
        The fit.

    Raises
    ------
    InputError
        If the counts cannot be read, or do not suit the tree.
    ConvergenceError
        If the search cannot confirm its best fit.
    """
    table = read_counts(tree, counts, columns=columns, labels=labels, sheet=sheet)
    rows = table.data.to_numpy(float)
    deviance = Deviance(tree)
    homogeneity = clustering.compute_homogeneity_test(rows, tree.same_tree)
    individual: tuple[Estimates, ...] = ()
    if per_person:
        distinct_rows, row_index = np.unique(rows, axis=0, return_inverse=True)
        fits = [estimate_parameters(deviance, row[None]) for row in distinct_rows]
        individual = tuple(fits[index] for index in row_index)
    pooled = estimate_parameters(deviance, rows)
    return MLFit(tree, table, pooled, homogeneity if homogeneity["df"] else None, individual)
