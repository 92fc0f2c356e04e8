"""Fit the endorsement model, and choose its predictors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product

import numpy as np
import pandas as pd

from beliefbias.errors import InputError
from beliefbias.logic import QUANTIFIERS
from beliefbias.options import format_advice
from beliefbias.results import FitResult
from beliefbias.strength import endorsement, logistic, quadrature
from beliefbias.strength.data import Data, Level, compute_correlation, compute_shares
from beliefbias.strength.endorsement import ALL_PREDICTORS, PREDICTORS
from beliefbias.strength.exact import DEFAULT_OBJECTS, validate_object_count

# Every subset of ALL_PREDICTORS, after a column for the intercept.
SUBSET_MASKS = np.array([(True, *mask) for mask in product([False, True], repeat=7)])
MODEL_NOTE = (
    "The probability of 'follows' is the logistic of a weighted sum of predictors, and each weight "
    f"has the prior Normal(0, sd {logistic.PRIOR_SD:g}). Every answer counts as independent, "
    "although one person gives several."
)
EVIDENCE_NOTE = (
    "The endorsement models predict each yes or no, and the other models predict shares of "
    "endorsements. The likelihoods differ, so evidence cannot be compared between the two kinds."
)
EXPLORATORY_NOTE = (
    "The endorsement model's predictors were devised on Tessler's endorsements, after more than "
    "fifty variants had been tried, so its scores on those data are exploratory."
)


@dataclass(frozen=True, eq=False)
class EndorsementFit(FitResult):
    """The posterior of the endorsement model's weights, with its predictions.

    Attributes
    ----------
    name
        The model's name.
    data
        The data that it was fitted to.
    objects
        The number of objects in a situation.
    answers
        A row for each cell and conclusion: ``trials``, ``follows`` and every predictor.
    weights
        The posterior mode of the intercept and of each predictor's weight. Predictions use it.
    nodes
        The weighted nodes of the numerical integration.
    is_selected
        Whether the predictors were chosen by their evidence on `data`.
    """

    name: str
    data: Data
    objects: int
    answers: pd.DataFrame
    weights: dict[str, float]
    nodes: logistic.Nodes
    is_selected: bool

    @property
    def predictors(self) -> list[str]:
        """The predictors beside the intercept."""
        return list(self.weights)[1:]

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood, which is not comparable with that of a `Fit`."""
        return self.nodes.log_evidence

    @property
    def observed_rates(self) -> pd.DataFrame:
        """The proportion of each cell's trials on which each conclusion was said to follow."""
        return (self.answers["follows"] / self.answers["trials"]).unstack()

    @cached_property
    def predicted_rates(self) -> pd.DataFrame:
        """The model's probabilities of "follows"."""
        return predict_rates(self.answers, self.weights)

    @property
    def observed(self) -> pd.DataFrame:
        """The shares of endorsements, in each cell that has any."""
        return compute_shares(self.data.counts)

    @property
    def predicted(self) -> pd.DataFrame:
        """`predicted_rates` for those cells, scaled to sum to 1 in each."""
        return compute_shares(self.predicted_rates.loc[self.observed.index])

    @property
    def r(self) -> float | None:
        """The correlation of `observed` and `predicted`, or None if either is constant."""
        return compute_correlation(self.observed, self.predicted)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Posterior modes, means, standard deviations and central 95% intervals."""
        rows = {}
        for (name, mode), values in zip(self.weights.items(), self.nodes.values.T, strict=True):
            summary = quadrature.summarize_nodes(values, self.nodes.probabilities)
            rows[name] = {"mode": mode} | summary
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("parameter")

    def collect_fields(self) -> dict[str, object]:
        """Return the scores, the predictors and their weights."""
        return self._collect_scores() | {
            "log_evidence_error": quadrature.estimate_error(self.nodes.probabilities),
            "predictors": self.predictors,
            "parameters": self.parameters.to_dict("index"),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the scores, the weights, and the observed beside the predicted rates."""
        rates = self.observed_rates.join(self.predicted_rates.add_prefix("predicted "))
        return {
            "Fit": pd.DataFrame([self._collect_scores()]).set_index("model"),
            "Weights in log odds (posterior mode, mean, sd and 95% interval)": self.parameters,
            "Observed and predicted rates of 'follows'": rates,
        }

    def notes(self) -> list[str]:
        """Return the notes on the data, the model and its evidence."""
        notes = [*self.data.notes, MODEL_NOTE, EVIDENCE_NOTE, EXPLORATORY_NOTE]
        if self.is_selected:
            notes.append(
                f"The predictors are the best of {len(SUBSET_MASKS)} subsets on these data. The "
                "evidence, r and intervals do not allow for that choice."
            )
        if self.r is None:
            notes.append("r is undefined, as the shares do not vary.")
        return notes

    def methods(self) -> str:
        """Return a methods paragraph."""
        selection = ""
        if self.is_selected:
            selection = (
                f", chosen from {len(SUBSET_MASKS)} subsets by Laplace's approximate evidence"
            )
        return (
            "We fitted a binomial model of the answer to each conclusion to "
            f"{self._count_trials():,} trials in {len(self.observed_rates)} cells. Its terms were "
            f"{', '.join(self.weights)}{selection}. Those that depend on a prior extend Tessler's "
            f"(2015) argument strength, with {self.objects} objects. {MODEL_NOTE} The posterior "
            "and the evidence (without binomial coefficients) were found by deterministic "
            "numerical integration. r correlates the predictions at the posterior mode with the "
            "endorsements, both scaled to sum to 1 in each cell."
        )

    def _count_trials(self) -> int:
        return int(self.answers["trials"].sum()) // len(QUANTIFIERS)

    def _collect_scores(self) -> dict[str, object]:
        return {
            "model": self.name,
            "objects": self.objects,
            "trials": self._count_trials(),
            "endorsements": self.data.endorsement_count,
            "r": self.r,
            "log_evidence": self.log_evidence,
        }


def tabulate_answers(data: Data, objects: int = DEFAULT_OBJECTS) -> pd.DataFrame:
    """Tabulate the answers beside the predictors.

    Parameters
    ----------
    data
        The result of `read_data`.
    objects
        The number of objects in a situation.

    Returns
    -------
    pandas.DataFrame
        ``trials``, ``follows`` and every predictor, indexed by syllogism, domain and conclusion.

    Raises
    ------
    InputError
        If a cell's number of trials is unknown, or its prior is missing or rules out its premises.
    """
    if data.trials is None:
        raise InputError(
            "The endorsement models need the number of trials in every cell, because they count "
            "the answers 'does not follow' too. Give counts with a column named trials, or a row "
            "of 0s and 1s for each trial with no such column."
            + format_advice("To rename a column, use {option}.", "columns", {"n": "trials"})
        )
    trials = data.trials[data.trials > 0]
    rows = []
    for syllogism, domain in trials.index:
        prior = data.get_prior(domain)
        try:
            predictors = endorsement.compute_predictors(prior, syllogism, objects)
        except InputError as error:
            raise InputError(f"Domain {domain!r}: {error}") from None
        rows.append(np.column_stack([predictors[name] for name in ALL_PREDICTORS]))
    counts = data.counts.reindex(trials.index, fill_value=0)
    answers = counts.rename_axis(columns="conclusion").stack().to_frame("follows")
    answers.insert(0, "trials", trials.to_numpy().repeat(len(QUANTIFIERS)))
    answers[list(ALL_PREDICTORS)] = np.vstack(rows)
    return answers


def build_binomials(answers: pd.DataFrame, predictors: Sequence[str]) -> logistic.Binomials:
    """Build the design matrix, with the intercept first, and the counts."""
    design = answers.assign(intercept=1)[["intercept", *predictors]].to_numpy(float)
    follows, trials = answers[["follows", "trials"]].to_numpy(float).T
    return logistic.Binomials(design, follows, trials)


def predict_rates(answers: pd.DataFrame, weights: dict[str, float]) -> pd.DataFrame:
    """Compute the probabilities of "follows", with a row for each cell of `answers`."""
    predictors = {name: answers[name].to_numpy() for name in ALL_PREDICTORS}
    return pd.Series(endorsement.predict_endorsement(weights, predictors), answers.index).unstack()


def _get_selected_predictors(modes: logistic.Modes) -> list[str]:
    return list(compress(ALL_PREDICTORS, SUBSET_MASKS[modes.log_evidences.argmax(), 1:]))


def predict_held_out(
    answers: pd.DataFrame, predictors: Sequence[str] | None, level: Level = "syllogism"
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Hold out each syllogism or domain in turn, and predict it from the others.

    Parameters
    ----------
    answers
        The result of `tabulate_answers`, with at least two values of `level`.
    predictors
        Columns of `answers`, or None to choose among `ALL_PREDICTORS` inside each fold.
    level
        The unit to hold out.

    Returns
    -------
    predicted : pandas.DataFrame
        The held-out predictions, scaled to sum to 1 in each cell.
    choices : dict
        The predictors used for each held-out unit.
    """
    masks = SUBSET_MASKS if predictors is None else None
    binomials = build_binomials(answers, ALL_PREDICTORS if predictors is None else predictors)
    start = logistic.find_modes(binomials, masks).weights  # affects only the number of steps
    units = answers.index.get_level_values(level)
    log_odds = np.zeros(len(answers))
    choices = {}
    for unit in units.unique():
        is_held_out = units == unit
        modes = logistic.find_modes(binomials.select_rows(~is_held_out), masks, start)
        weights = modes.weights[modes.log_evidences.argmax()]
        log_odds[is_held_out] = binomials.design[is_held_out] @ weights
        choices[unit] = _get_selected_predictors(modes) if predictors is None else list(predictors)
    rates = pd.Series(endorsement.compute_logistic(log_odds), answers.index)
    return compute_shares(rates.unstack()), choices


def fit_endorsements(
    data: Data,
    predictors: Sequence[str] | None = PREDICTORS,
    objects: int | None = None,
    name: str = "custom",
) -> EndorsementFit:
    """Fit the endorsement model with any predictors.

    Parameters
    ----------
    data
        The result of `strength.data.read_data`.
    predictors
        Names from `endorsement.ALL_PREDICTORS`, or None for the subset with the most evidence.
    objects
        The number of objects in a situation. The default is 4.
    name
        The model's name in the output.

    Returns
    -------
    EndorsementFit
        The posterior, with `r`, `weights`, `parameters` and `predicted_rates`.

    Raises
    ------
    InputError
        If a predictor is unknown or repeated, or the data lack trial counts or a usable prior.
    ConvergenceError
        If the integral is not accurate.
    """
    if predictors is not None and len(set(predictors) & set(ALL_PREDICTORS)) < len(predictors):
        raise InputError(
            f"predictors must be distinct names from {', '.join(ALL_PREDICTORS)}, "
            f"got {predictors!r}."
        )
    objects = validate_object_count(DEFAULT_OBJECTS if objects is None else objects)
    answers = tabulate_answers(data, objects)
    is_selected = predictors is None
    if predictors is None:
        modes = logistic.find_modes(build_binomials(answers, ALL_PREDICTORS), SUBSET_MASKS)
        predictors = _get_selected_predictors(modes)
    binomials = build_binomials(answers, predictors)
    (mode,) = logistic.find_modes(binomials).weights
    weights = dict(zip(["intercept", *predictors], mode.tolist(), strict=True))
    nodes = logistic.integrate_posterior(binomials)
    return EndorsementFit(name, data, objects, answers, weights, nodes, is_selected)
