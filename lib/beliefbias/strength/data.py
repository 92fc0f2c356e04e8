"""Endorsements and measured priors, in the form that the models are fitted to."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from beliefbias import datasets, tables
from beliefbias.errors import InputError
from beliefbias.logic import QUANTIFIERS, TYPES
from beliefbias.options import format_advice
from beliefbias.strength.exact import argument_strength, normalize
from beliefbias.strength.models import Items, Model
from beliefbias.strength.quadrature import Observations
from beliefbias.tables import Renames, Source
from beliefbias.tables.keywords import list_renames

type Level = Literal["syllogism", "domain"]

MAX_DOMAINS = 200
# Beyond this, several parameters for each domain can have modes too narrow for the lattice.
MAX_ENDORSEMENTS = 2_000_000
PRIOR_COLUMNS = [f"p{object_type}" for object_type in TYPES]


@dataclass(frozen=True, eq=False)
class Data:
    """What a model is fitted to.

    Attributes
    ----------
    counts
        Endorsements of A, E, I and O, indexed by syllogism and domain, in the cells that have any.
    priors
        Mean priors, indexed by domain.
    notes
        Notes on both tables.
    trials
        The number of trials in every cell, or None if any is unknown.
    """

    counts: pd.DataFrame
    priors: pd.DataFrame
    notes: tuple[str, ...] = ()
    trials: pd.Series | None = None

    @property
    def domains(self) -> list[str]:
        """The domains of `counts`, in alphabetical order."""
        return sorted(self.counts.index.unique("domain"))

    @property
    def endorsement_count(self) -> int:
        """The sum of `counts`."""
        return int(self.counts.to_numpy().sum())

    def split_by_domain(self) -> dict[str, Observations]:
        """Return the items and counts of each of `domains`."""
        cell_syllogisms = self.counts.index.get_level_values("syllogism").to_numpy()
        cell_domains = self.counts.index.get_level_values("domain").to_numpy()
        counts = self.counts.to_numpy(float)
        priors = dict(zip(self.priors.index, self.priors.to_numpy(), strict=True))
        observations = {}
        for domain in self.domains:
            in_domain = cell_domains == domain
            items = Items(tuple(cell_syllogisms[in_domain]), tuple(priors.get(domain, ())))
            observations[domain] = Observations(items, counts[in_domain])
        return observations

    def get_prior(self, domain: str) -> np.ndarray:
        """Return a domain's mean prior, or raise an `InputError` that lists the domains."""
        if domain not in self.priors.index:
            raise InputError(self._describe_missing_prior(domain))
        return self.priors.loc[domain].to_numpy()

    def validate_for_model(self, model: Model, objects: int) -> None:
        """Raise `InputError` if `model`, with that many objects, cannot be fitted to the data."""
        if len(model.per_domain) > 1 and self.endorsement_count > MAX_ENDORSEMENTS:
            raise InputError(
                f"This model takes at most {MAX_ENDORSEMENTS:,} endorsements, "
                f"got {self.endorsement_count:,}."
            )
        for domain, (items, _) in self.split_by_domain().items():
            prior = self.get_prior(domain) if model.needs_prior else np.ones(len(TYPES))
            try:
                # Premises that are possible at all are possible with one object of each type.
                argument_strength(prior, items.syllogisms, min(objects, len(TYPES)))
            except InputError as error:
                raise InputError(f"Domain {domain!r}: {error}") from None

    def _describe_missing_prior(self, domain: str) -> str:
        return (
            f"There is no prior for the domain {domain!r}, only for "
            f"{tables.format_values(self.priors.index)}."
            + format_advice("Give ratings for it with {option}.", "priors", "ratings.csv")
            + format_advice("To fit base rates instead, use {option}.", "model", "independent")
        )


def compute_shares(frame: pd.DataFrame) -> pd.DataFrame:
    """Scale each row of a table to sum to one."""
    return pd.DataFrame(normalize(frame.to_numpy(float)), frame.index, frame.columns)


def compute_correlation(observed: pd.DataFrame, predicted: pd.DataFrame) -> float | None:
    """Compute Pearson's r over all cells and conclusions, or None if either side is constant."""
    pairs = np.array([observed, predicted.loc[observed.index]]).reshape(2, -1)
    if not pairs.std(axis=1).min() > 1e-9:
        return None
    return float(np.corrcoef(pairs)[0, 1])


def read_data(
    endorsements: Source | None = None,
    priors: Source | None = None,
    *,
    columns: Renames = None,
    labels: Renames = None,
    sheet: str | None = None,
) -> Data:
    """Read endorsements and prior ratings.

    Parameters
    ----------
    endorsements
        A table of endorsements. The default is Tessler's.
    priors
        A table of prior ratings, or mean priors indexed by domain. The default is Tessler's.
    columns, labels, sheet
        As for `tables.read_endorsements`. Each renamed column goes to the table that needs it.

    Returns
    -------
    Data
        The cells that have any endorsement, and each domain's mean prior.

    Raises
    ------
    InputError
        If a table cannot be read, or nothing was endorsed.
    """
    if endorsements is None and priors is None and (columns or labels or sheet):
        raise InputError("Columns, labels and a sheet need a file of endorsements or of priors.")
    endorsement_columns = rating_columns = columns
    if columns and endorsements is not None and priors is not None:
        endorsement_columns, rating_columns = _split_renames(columns)
    counts, trials, count_notes = _read_counts(endorsements, endorsement_columns, labels, sheet)
    mean_priors, prior_notes = read_priors(priors, rating_columns, labels, sheet)
    return Data(counts, mean_priors, (*count_notes, *prior_notes), trials)


def read_priors(
    source: Source | None, columns: Renames, labels: Renames, sheet: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """Read prior ratings, and return each domain's mean prior with the reader's notes."""
    ratings, notes = _read_ratings(source, columns, labels, sheet)
    return compute_shares(ratings[PRIOR_COLUMNS]).groupby("domain").mean(), notes


def _split_renames(columns: Renames) -> tuple[Renames, Renames]:
    """Split the renamed columns into those of the endorsements and those of the prior ratings."""
    endorsement_columns = []
    rating_columns = []
    for source_name, target_name in list_renames(columns):
        is_rating_column = target_name.lower() in ("participant", *PRIOR_COLUMNS)
        if is_rating_column or target_name.lower() == "domain":
            rating_columns.append((source_name, target_name))
        if not is_rating_column:
            endorsement_columns.append((source_name, target_name))
    # Both tables have a domain column, and a rename may concern only one of them.
    unchanged_domain = ("domain", "domain")
    return [*endorsement_columns, unchanged_domain], [*rating_columns, unchanged_domain]


def _read_counts(
    source: Source | None, columns: Renames, labels: Renames, sheet: str | None
) -> tuple[pd.DataFrame, pd.Series | None, list[str]]:
    if source is None:
        table = tables.read_endorsements(datasets.endorsements())
        notes = ["The endorsements are Tessler's (2015)."]
    else:
        table = tables.read_endorsements(source, columns=columns, labels=labels, sheet=sheet)
        notes = list(table.notes)
    counts = table.data.groupby(["syllogism", "domain"])[list(QUANTIFIERS)].sum()
    is_empty = counts.sum(axis=1) == 0
    if is_empty.all():
        raise InputError(f"{table.name}: nothing was endorsed. Mark each endorsement with a 1.")
    if is_empty.any():
        notes.append(
            f"Left out {is_empty.sum()} of {len(counts)} cells from the shares, as nothing was "
            "endorsed in them."
        )
    domain_count = len(counts.index.unique("domain"))
    if domain_count > MAX_DOMAINS:
        raise InputError(
            f"{table.name}: the domain column may have at most {MAX_DOMAINS} different values, "
            f"got {domain_count}."
        )
    trials = None
    if "trials" in table.other:
        trials = table.data.join(table.other).groupby(["syllogism", "domain"])["trials"].sum()
    return counts[~is_empty], trials, notes


def _read_ratings(
    source: Source | None, columns: Renames, labels: Renames, sheet: str | None
) -> tuple[pd.DataFrame, list[str]]:
    if source is None:
        note = "Measured priors, where a model uses them, are Tessler's (2015)."
        return datasets.priors(), [note]
    if isinstance(source, pd.DataFrame) and source.index.name == "domain":
        return source, []
    table = tables.read_ratings(source, columns=columns, labels=labels, sheet=sheet)
    return table.data.set_index("domain"), list(table.notes)
