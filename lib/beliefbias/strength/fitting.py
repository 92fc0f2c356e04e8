"""Fit one model of argument strength to endorsements."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from beliefbias.results import FitResult
from beliefbias.strength.catalog import ENDORSEMENT_MODELS, MODELS, get_model
from beliefbias.strength.data import Data, compute_correlation, compute_shares, read_data
from beliefbias.strength.exact import DEFAULT_OBJECTS, validate_object_count
from beliefbias.strength.models import PARAMETERS, Model
from beliefbias.strength.quadrature import Posterior, integrate_posterior, summarize_nodes
from beliefbias.strength.regression import EndorsementFit, fit_endorsements
from beliefbias.tables import Renames, Source

MIN_FREE_OBJECTS = 3  # the lower end of the prior on n
INDEPENDENCE_NOTE = (
    "Each endorsement counts as an independent draw, although one trial can give several."
)


@dataclass(frozen=True, eq=False)
class Fit(FitResult):
    """A model's posterior, with its predictions and its evidence.

    Attributes
    ----------
    name
        The model's name.
    data
        The data that it was fitted to.
    posterior
        The weighted nodes of the numerical integration.
    """

    name: str
    data: Data
    posterior: Posterior

    @property
    def model(self) -> Model:
        """The model that was fitted."""
        return self.posterior.integrand.model

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood, without the multinomial coefficient."""
        return self.posterior.log_evidence

    @property
    def observed(self) -> pd.DataFrame:
        """Each cell's shares of endorsements."""
        return compute_shares(self.data.counts)

    @cached_property
    def predicted(self) -> pd.DataFrame:
        """The posterior predictive means of `observed`."""
        return self.predict(self.data.counts)

    @property
    def r(self) -> float | None:
        """The correlation of `observed` and `predicted`, or None if either is constant."""
        return compute_correlation(self.observed, self.predicted)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Posterior means, standard deviations and central 95% intervals."""
        suffixes = ["", *(f"[{domain}]" for domain in self.data.domains)]
        lattices = self.posterior.integrand.lattices
        rows = {}
        for suffix, lattice, weights in zip(
            suffixes, lattices, self.posterior.weights, strict=True
        ):
            for name, values in lattice.values.items():
                rows[name + suffix] = summarize_nodes(values, weights, PARAMETERS[name].is_discrete)
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("parameter")

    def predict(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Compute posterior predictive means.

        Parameters
        ----------
        cells
            A table indexed by syllogism and domain. Only its index is used.

        Returns
        -------
        pandas.DataFrame
            A row for each cell. It is NaN where the domain's own parameters were not fitted.
        """
        columns = self.data.counts.columns
        predicted = np.full((len(cells), len(columns)), np.nan)
        cell_domains = cells.index.get_level_values("domain")
        domain_indices = {domain: index for index, domain in enumerate(self.data.domains)}
        for domain, (items, _) in replace(self.data, counts=cells).split_by_domain().items():
            if domain in domain_indices or not self.model.per_domain:
                domain_index = domain_indices.get(domain, 0)
                predicted[cell_domains == domain] = self.posterior.predict(items, domain_index)
        return pd.DataFrame(predicted, cells.index, columns)

    def collect_fields(self) -> dict[str, object]:
        """Return the scores and the parameters."""
        return self._collect_scores() | {
            "log_evidence_error": self.posterior.error,
            "parameters": self.parameters.to_dict("index"),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the scores, the parameters, and the counts beside the predictions."""
        cells = self.data.counts.join(self.predicted.add_prefix("predicted "))
        return {
            "Fit": pd.DataFrame([self._collect_scores()]).set_index("model"),
            "Parameters (posterior mean, sd and 95% interval)": self.parameters,
            "Endorsements and predicted shares": cells,
        }

    def notes(self) -> list[str]:
        """Return the notes on the data, the priors and the likelihood."""
        notes = list(self.data.notes)
        notes.append(f"Parameters and priors. {self._describe_priors()}.")
        notes.append(INDEPENDENCE_NOTE)
        if self.r is None:
            notes.append("r is undefined, as the shares do not vary.")
        return notes

    def methods(self) -> str:
        """Return a methods paragraph."""
        return (
            f"We fitted the {self.name} model of argument strength (after Tessler, 2015; number of "
            f"objects: {self._get_object_count()}) to {self.data.endorsement_count:,} "
            f"endorsements in {len(self.data.counts)} cells. {INDEPENDENCE_NOTE} The parameters "
            f"and their priors were as follows. {self._describe_priors()}. The posterior and the "
            "evidence (without the multinomial coefficient) were found by deterministic numerical "
            "integration. r correlates the posterior predictive means with each cell's shares."
        )

    def _get_object_count(self) -> int | str:
        return self.posterior.integrand.fixed.get("n", "free")

    def _collect_scores(self) -> dict[str, object]:
        return {
            "model": self.name,
            "objects": self._get_object_count(),
            "endorsements": self.data.endorsement_count,
            "r": self.r,
            "log_evidence": self.log_evidence,
        }

    def _describe_priors(self) -> str:
        names = [*self.posterior.integrand.shared_lattice.values, *self.model.per_domain]
        return "; ".join(f"{name}: {PARAMETERS[name].description}" for name in names)


def fit_data(data: Data, model: str | Model, objects: int | None = None) -> Fit:
    """Fit a model of shares to the result of `read_data`. The arguments are as for `fit`."""
    name = "custom"
    if isinstance(model, str):
        name = model
        model = get_model(name)
    fixed = {}
    if objects is not None:
        fixed["n"] = validate_object_count(objects, model.max_objects)
    elif "n" not in model.shared:
        fixed["n"] = DEFAULT_OBJECTS
    data.validate_for_model(model, fixed.get("n", MIN_FREE_OBJECTS))
    observations = list(data.split_by_domain().values())
    return Fit(name, data, integrate_posterior(model, observations, fixed))


def fit(
    endorsements: Source | None = None,
    priors: Source | None = None,
    model: str | Model = "empirical",
    objects: int | None = None,
    *,
    columns: Renames = None,
    labels: Renames = None,
    sheet: str | None = None,
) -> Fit | EndorsementFit:
    """Fit one model of argument strength, by numerical integration.

    Parameters
    ----------
    endorsements
        A table of endorsements. The default is Tessler's.
    priors
        A table of prior ratings, or mean priors indexed by domain. The default is Tessler's.
    model
        One of `MODEL_NAMES`, or a `Model` of your own.
    objects
        The number of objects in a situation. By default it is 4 in the paper's models and the
        endorsement models, and a free parameter in the others.
    columns, labels, sheet
        As for `tables.read_endorsements`. Each renamed column goes to the table that needs it.

    Returns
    -------
    Fit or EndorsementFit
        The posterior, with `r`, `log_evidence`, `parameters` and `predicted`.

    Raises
    ------
    InputError
        If a table cannot be read, or the model cannot be fitted to it.
    ConvergenceError
        If the integral is not accurate.

    Examples
    --------
    >>> round(fit(model="empirical").r, 2)
    0.87
    """
    data = read_data(endorsements, priors, columns=columns, labels=labels, sheet=sheet)
    if isinstance(model, str) and model in ENDORSEMENT_MODELS:
        return fit_endorsements(data, ENDORSEMENT_MODELS[model], objects, model)
    return fit_data(data, model, objects)


def fit_judge_parameters() -> pd.DataFrame:
    """Compute ``data/strength_parameters.csv``: the estimates on Tessler's data, rounded."""
    data = read_data()
    rows = []
    for name, model in MODELS.items():
        if not model.needs_prior:
            continue
        for parameter, mean in fit_data(data, name).parameters["mean"].items():
            digits = 0 if parameter == "n" else 3
            rows.append({"model": name, "parameter": parameter, "value": round(mean, digits)})
    for name, predictors in ENDORSEMENT_MODELS.items():
        for parameter, mode in fit_endorsements(data, predictors).weights.items():
            rows.append({"model": name, "parameter": parameter, "value": round(mode, 3)})
    return pd.DataFrame(rows)
