"""Fit the latent-trait model of any tree, with or without a regression on its parameters."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from beliefbias import tables
from beliefbias.errors import InputError
from beliefbias.hierarchical.differences import Pairs
from beliefbias.hierarchical.fitting import build_settings, fit_specification
from beliefbias.hierarchical.formulas import list_formula_columns
from beliefbias.hierarchical.structure import (
    DEFAULT_DELTA_SD,
    ModelOptions,
    build_specification,
    list_formulas,
)
from beliefbias.hierarchical.terms import PARTICIPANT
from beliefbias.mpt import maximum_likelihood
from beliefbias.mpt.family import TreeFamily
from beliefbias.mpt.identify import compute_generic_jacobian, find_flat_directions
from beliefbias.mpt.posterior import LatentFit
from beliefbias.mpt.tree import Tree


def fit_latent(
    tree: Tree,
    counts: tables.Source,
    *,
    within: Pairs | None = None,
    group: str | None = None,
    delta_sd: float = DEFAULT_DELTA_SD,
    formula: str | Sequence[str] | None = None,
    prior: Mapping[str, str] | None = None,
    chains: int = 4,
    draws: int = 1000,
    seed: int | None = None,
    test: Collection[str] | None = None,
    loo: bool = False,
    per_person: bool = False,
    label: str = "",
    cores: int | None = None,
    progress: bool = False,
    columns: tables.Renames = None,
    labels: tables.Renames = None,
    sheet: str | None = None,
) -> LatentFit:
    """Fit a tree whose parameters vary over people, and optionally with predictors and items.

    Parameters
    ----------
    tree
        The model.
    counts
        A count table, or a trial table with the columns ``tree`` and ``response``.
    within
        Pairs of parameters to compare within people, as in ``{"d": ("D1", "D2")}``.
    group
        A column whose groups are compared.
    delta_sd
        The prior sd of those differences, on the probit scale.
    formula
        One or more formulas, such as ``"x + (1|participant) + (1|item)"`` for every parameter or
        ``"g ~ 1 + (1|participant)"`` for one. The default is ``"1 + (1|participant)"``.
    prior
        Priors by name, as in ``{"slope": "normal(0, 1)", "sd": "exponential(2)"}``.
    chains, draws
        The number of chains, and of draws kept in each.
    seed
        Repeats the fit on the same machine. By default it is random, and reported.
    test
        The differences and slopes that get a Bayes factor. By default, all of them.
    loo
        Whether to report leave-one-trial-out cross-validation.
    per_person
        Whether to report each person's estimates.
    label
        A prefix for the titles of tables and figures, such as "Simulated data".
    cores
        The number of chains that run at once.
    progress
        Whether to show progress bars, with the time left.
    columns, labels, sheet
        As for `tables.read_trials`.

    Returns
    -------
    LatentFit
        A fit that has converged.

    Raises
    ------
    InputError
        If the data cannot estimate the model.
    ConvergenceError
        If no run converged.
    """
    settings = build_settings(chains, draws, seed, cores)
    options = ModelOptions(
        within={name: list(pair) for name, pair in (within or {}).items()},
        group=group,
        delta_sd=delta_sd,
        formulas=list_formulas(formula),
        priors=dict(prior or {}),
    )
    if tree.order:
        raise InputError(
            "The latent-trait model cannot honour an order (<). Use maximum likelihood."
        )
    predictors, identifiers = list_formula_columns(options.formulas)
    table = tables.read_observations(
        counts,
        tree.categories,
        tree.labels,
        tree.positional,
        predictors=[column for column in predictors if column != group],
        keep=list(dict.fromkeys([*identifiers, *filter(None, [group])])),
        columns=columns,
        label_renames=labels,
        sheet=sheet,
    )
    person_table = maximum_likelihood.read_counts(tree, table)
    _check_estimability(tree, table, group)
    specification = build_specification(TreeFamily(tree), table.data, table.other, options)
    trace = fit_specification(specification, settings, test, progress)
    remarks = [*table.notes, *_describe_undetermined(tree, person_table.data), *tree.notes()]
    return LatentFit(specification, options, settings.seed, trace, remarks, label, per_person, loo)


def _check_estimability(tree: Tree, table: tables.Table, group: str | None) -> None:
    """Raise InputError unless each group has two people, and trees that identify the model."""
    groups = table.other[group] if group else np.zeros(len(table.data))
    jacobian = compute_generic_jacobian(tree)
    for name, counts in table.data.groupby(groups):
        source = f"{table.name}, group {name}" if group else table.name
        participants = table.other.loc[counts.index[counts.any(axis=1)], PARTICIPANT]
        if participants.nunique() < 2:
            raise InputError(
                f"{source}: has only one participant with answers, so it cannot show how people "
                "differ. Add people, or fit the counts by maximum likelihood."
            )
        is_observed = counts.sum().to_numpy() @ tree.same_tree > 0
        _, is_flat = find_flat_directions(jacobian[is_observed])
        if is_flat.any():
            names = ", ".join(np.array(tree.parameters)[is_flat])
            message = f"{source}: the data cannot separate {names}, so the model is not identified."
            if not is_observed.all():
                empty_trees = dict.fromkeys(np.array(tree.categories)[~is_observed, 0])
                message += f" There are no answers in {', '.join(empty_trees)}."
            raise InputError(f"{message} Restrict some of the parameters, or add conditions.")


def _describe_undetermined(tree: Tree, counts: pd.DataFrame) -> list[str]:
    """Return a note on the parameters that the pooled counts leave free, if there are any."""
    pooled = counts.sum().to_numpy(float)
    best_fit = maximum_likelihood.find_best_fit(tree, pooled)
    names = np.array(tree.parameters)[maximum_likelihood.find_undetermined(tree, pooled, best_fit)]
    if not len(names):
        return []
    return [f"These counts say little about {', '.join(names)}: the priors decide."]
