"""Compare the models by evidence, and by how well they predict cells that they have not seen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from beliefbias.errors import ConvergenceError, InputError
from beliefbias.results import Result
from beliefbias.strength import jackknife, regression
from beliefbias.strength.catalog import CANDIDATES, ENDORSEMENT_MODELS, MODEL_NAMES
from beliefbias.strength.data import Level, compute_correlation, read_data
from beliefbias.strength.fitting import INDEPENDENCE_NOTE, Fit, fit_data
from beliefbias.strength.models import Items
from beliefbias.strength.quadrature import Observations, integrate_posterior
from beliefbias.strength.regression import EndorsementFit
from beliefbias.tables import Renames, Source

SCORE_COLUMNS: dict[Level, str] = {"syllogism": "r_held_out", "domain": "r_new_domain"}
INTERVAL_HEADINGS = {"r_held_out_lower": "lower", "r_held_out_upper": "upper"}
NO_OBSERVATIONS = Observations(Items(()), np.zeros(0))


class Fold(NamedTuple):
    """The evidence of a fit to the training cells, and its predictions for the held-out cells."""

    log_evidence: float
    predicted: pd.DataFrame


type Folds = dict[str, Fold]
type Scores = dict[str, float | None]
type PredictorChoices = dict[Level, dict[str, list[str]]]


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """The scores of several models on the same data.

    Attributes
    ----------
    fits
        Each model's fit to all the data.
    scores
        A row for each model, and the row ``selected`` for choosing among the candidates.
        The endorsement models have another likelihood, so their ``log_evidence`` is NaN.
    choices
        For each level and each held-out syllogism or domain, the candidate that the fold chose.
    predictor_choices
        Likewise, the predictors that each fold chose for ``endorsement-selected``.
    remarks
        Notes on the data, and on the models that were selected or could not be fitted.
    """

    fits: dict[str, Fit | EndorsementFit]
    scores: pd.DataFrame
    choices: dict[Level, dict[str, str]]
    predictor_choices: PredictorChoices
    remarks: tuple[str, ...]

    def collect_fields(self) -> dict[str, object]:
        """Return the scores and the folds' choices."""
        return {
            "models": self.scores.to_dict("index"),
            "choices": self.choices,
            "predictor_choices": self.predictor_choices,
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the scores, with a table for each likelihood."""
        scores = self.scores.rename(columns=INTERVAL_HEADINGS)
        is_endorsement = scores.index.isin(ENDORSEMENT_MODELS)
        return {
            "Models of argument strength": scores[~is_endorsement],
            "Models of each yes or no": scores[is_endorsement].drop(columns="log_evidence"),
        }

    def notes(self) -> list[str]:
        """Return the remarks, and what the scores mean."""
        return [
            *self.remarks,
            "r_held_out predicts each syllogism from a fit to the others, and r_new_domain each "
            "domain. They are blank where there is nothing to predict from. The 95% interval is "
            "for r_held_out, by the jackknife over syllogisms.",
            INDEPENDENCE_NOTE,
        ]


def cross_validate(fit: Fit, level: Level = "syllogism") -> Folds:
    """Hold out each syllogism or domain in turn, and predict it from the others.

    Parameters
    ----------
    fit
        The model's fit to all the data.
    level
        The unit to hold out.

    Returns
    -------
    dict of Fold
        A fold for each unit. It is empty if the other units cannot predict a held-out one.
    """
    counts = fit.data.counts
    if len(counts.index.unique(level)) < 2 or (level == "domain" and fit.model.per_domain):
        return {}
    return {unit: _fit_fold(fit, cells) for unit, cells in counts.groupby(level=level)}


def _fit_fold(fit: Fit, held_out_counts: pd.DataFrame) -> Fold:
    # Held-out cells stay, with counts of 0, so that every domain keeps its index and its lattice.
    is_training = ~fit.data.counts.index.isin(held_out_counts.index)
    training = replace(fit.data, counts=fit.data.counts.mul(is_training, axis=0))
    held_out = replace(fit.data, counts=held_out_counts).split_by_domain()
    posterior = fit.posterior.remove_observations(
        [held_out.get(domain, NO_OBSERVATIONS) for domain in fit.data.domains]
    )
    if posterior is None:
        observations = list(training.split_by_domain().values())
        fixed = fit.posterior.integrand.fixed
        posterior = integrate_posterior(fit.model, observations, fixed, warm_start=fit.posterior)
    predicted = Fit(fit.name, training, posterior).predict(held_out_counts)
    return Fold(posterior.log_evidence, predicted)


def concatenate_predictions(folds: Folds) -> pd.DataFrame:
    """Return the held-out predictions of all the folds as one table."""
    return pd.concat(fold.predicted for fold in folds.values())


def compute_held_out_r(fit: Fit, folds: Folds) -> float | None:
    """Correlate all the held-out predictions with the data. Return None if there are no folds."""
    if not folds:
        return None
    return compute_correlation(fit.observed, concatenate_predictions(folds))


def _compute_scores(fit: Fit | EndorsementFit, held_out: Mapping[Level, pd.DataFrame]) -> Scores:
    """Compute one row of scores. `held_out` has the predictions for each level that has folds."""
    scores: Scores = {
        "parameters": len(fit.parameters),
        "log_evidence": fit.log_evidence if isinstance(fit, Fit) else None,
        "r": fit.r,
        **dict.fromkeys(["r_held_out", *INTERVAL_HEADINGS, "r_new_domain"]),
    }
    for level, predicted in held_out.items():
        scores[SCORE_COLUMNS[level]] = compute_correlation(fit.observed, predicted)
    if "syllogism" in held_out:
        interval = jackknife.compute_correlation_interval(fit.observed, held_out["syllogism"])
        scores.update(zip(INTERVAL_HEADINGS, interval, strict=True))
    return scores


def _score_folds(fit: Fit, folds: Mapping[Level, Folds]) -> Scores:
    held_out = {level: concatenate_predictions(folds[level]) for level in folds if folds[level]}
    return _compute_scores(fit, held_out)


def _score_endorsement_fit(fit: EndorsementFit) -> tuple[Scores, PredictorChoices]:
    predictors = None if fit.is_selected else fit.predictors
    held_out = {}
    choices: PredictorChoices = {level: {} for level in SCORE_COLUMNS}
    for level in SCORE_COLUMNS:
        if len(fit.answers.index.unique(level)) > 1:
            held_out[level], choices[level] = regression.predict_held_out(
                fit.answers, predictors, level
            )
    return _compute_scores(fit, held_out), choices


def _score_selection(
    fits: Mapping[str, Fit], folds: Mapping[str, Mapping[Level, Folds]]
) -> tuple[Scores, dict[Level, dict[str, str]], str]:
    """Score the choice among `fits`. Return the scores, each fold's choice, and a remark."""
    choices: dict[Level, dict[str, str]] = {}
    chosen_folds: dict[Level, Folds] = {}
    for level in SCORE_COLUMNS:
        choices[level] = _choose_in_each_fold({name: folds[name][level] for name in fits})
        chosen_folds[level] = {
            unit: folds[name][level][unit] for unit, name in choices[level].items()
        }
    best = max(fits.values(), key=lambda fit: fit.log_evidence)
    log_evidences = [fit.log_evidence for fit in fits.values()]
    scores = _score_folds(best, chosen_folds)
    scores["log_evidence"] = np.logaddexp.reduce(log_evidences) - np.log(len(fits))
    remark = (
        f"'selected' is the pragmatic candidate with the most evidence: {best.name} on all the "
        "data, and chosen afresh in each fold. Its evidence is the mean over the candidates. "
        "Their control, literal-guesses, has the same kinds of guess and no pragmatics."
    )
    return scores, choices, remark


def _choose_in_each_fold(folds_by_model: Mapping[str, Folds]) -> dict[str, str]:
    """Return, for each held-out unit, the model with the most evidence on the training cells."""
    evidence: dict[str, dict[str, float]] = defaultdict(dict)
    for name, folds in folds_by_model.items():
        for unit, fold in folds.items():
            evidence[unit][name] = fold.log_evidence
    return {unit: max(by_model, key=by_model.__getitem__) for unit, by_model in evidence.items()}


def _describe_failures(failures: Mapping[str, Exception]) -> list[str]:
    names_by_reason = defaultdict(list)
    for name, error in failures.items():
        names_by_reason[str(error)].append(name)
    return [
        f"Not fitted: {', '.join(names)}. {reason}" for reason, names in names_by_reason.items()
    ]


def _describe_endorsement_fits(fits: Iterable[Fit | EndorsementFit]) -> list[str]:
    endorsement_fits = [fit for fit in fits if isinstance(fit, EndorsementFit)]
    if not endorsement_fits:
        return []
    remarks = [regression.EVIDENCE_NOTE, regression.EXPLORATORY_NOTE]
    for fit in endorsement_fits:
        if fit.is_selected:
            remarks.append(
                f"'{fit.name}' has the subset of predictors with the most evidence: "
                f"{', '.join(fit.weights)} on all the data, and chosen afresh in each fold."
            )
    return remarks


def compare(
    endorsements: Source | None = None,
    priors: Source | None = None,
    objects: int | None = None,
    models: Iterable[str] = MODEL_NAMES,
    progress: bool = False,
    *,
    columns: Renames = None,
    labels: Renames = None,
    sheet: str | None = None,
) -> Comparison:
    """Score each model by its evidence, its r, and its r on held-out cells.

    Parameters
    ----------
    endorsements, priors, objects, columns, labels, sheet
        As for `fit`.
    models
        Any of `MODEL_NAMES`. The default is all of them.
    progress
        Whether to show a progress bar on standard error.

    Returns
    -------
    Comparison
        The scores. A model that cannot be fitted is left out, and named in the notes.

    Raises
    ------
    InputError
        If a table cannot be read, or no model can be fitted to it.
    ConvergenceError
        If no model's integral is accurate.
    """
    data = read_data(endorsements, priors, columns=columns, labels=labels, sheet=sheet)
    fits: dict[str, Fit | EndorsementFit] = {}
    folds: dict[str, dict[Level, Folds]] = {}
    rows: dict[str, Scores] = {}
    predictor_choices: PredictorChoices = {}
    failures: dict[str, Exception] = {}
    for name in tqdm(models, "Fitting", unit="model", leave=False, disable=not progress):
        fit: Fit | EndorsementFit
        try:
            if name in ENDORSEMENT_MODELS:
                fit = regression.fit_endorsements(data, ENDORSEMENT_MODELS[name], objects, name)
                rows[name], fold_predictors = _score_endorsement_fit(fit)
                if fit.is_selected:
                    predictor_choices = fold_predictors
            else:
                fit = fit_data(data, name, objects)
                folds[name] = {level: cross_validate(fit, level) for level in SCORE_COLUMNS}
                rows[name] = _score_folds(fit, folds[name])
            fits[name] = fit
        except (InputError, ConvergenceError) as error:
            failures[name] = error
    if not fits:
        raise next(iter(failures.values()), InputError("models must name at least one model."))

    remarks = [*data.notes, *_describe_failures(failures)]
    choices: dict[Level, dict[str, str]] = {}
    candidates = {
        name: fit for name, fit in fits.items() if isinstance(fit, Fit) and name in CANDIDATES
    }
    if candidates:
        rows["selected"], choices, remark = _score_selection(candidates, folds)
        remarks.append(remark)
    remarks += _describe_endorsement_fits(fits.values())
    scores = pd.DataFrame.from_dict(rows, orient="index", dtype=float).rename_axis("model")
    scores = scores.astype({"parameters": int})
    return Comparison(fits, scores, choices, predictor_choices, tuple(remarks))
