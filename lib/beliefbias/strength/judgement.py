"""Judge one syllogism, given as a code or in plain English."""

from __future__ import annotations  # `inspect.signature` would evaluate `Source`

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from beliefbias import datasets, logic
from beliefbias.errors import InputError
from beliefbias.logic import Sentence
from beliefbias.logic.argument import Argument, Domain, parse_argument
from beliefbias.options import format_advice
from beliefbias.results import Result
from beliefbias.strength import endorsement, exact
from beliefbias.strength.catalog import ENDORSEMENT_MODELS, MODELS, get_model
from beliefbias.strength.models import Items

if TYPE_CHECKING:
    from beliefbias.tables import Renames, Source

DEFAULT_BASE_RATE = 0.25


class Prior(NamedTuple):
    """Probabilities of the eight types, with their source, any words for them, and notes."""

    probabilities: np.ndarray
    description: str
    domain: Domain | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Judgement(Result):
    """The validity and strength of a syllogism's four conclusions.

    Attributes
    ----------
    syllogism
        The premises' code, such as ``"AI1"``.
    direction
        The conclusions' subject and predicate: ``"CA"``, or ``"AC"`` if that was asked about.
    terms
        The words for each of A, B and C.
    readings
        Each sentence as typed, with its standard form.
    conclusion
        The quantifier of the conclusion that was asked about, if any.
    valid
        The quantifiers of the valid conclusions.
    strength
        The strength of each conclusion, keyed by quantifier.
    endorsement
        The probability of answering "follows" to each, or None without an endorsement model.
    objects
        The number of objects in a situation.
    remarks
        Notes on the reading, the prior and the model.
    """

    syllogism: str
    direction: str
    terms: dict[str, str]
    readings: dict[str, str]
    conclusion: str | None
    valid: list[str]
    strength: dict[str, float]
    endorsement: dict[str, float] | None
    objects: int
    remarks: tuple[str, ...]

    def collect_fields(self) -> dict[str, object]:
        """Return every attribute but the remarks."""
        return {name: value for name, value in vars(self).items() if name != "remarks"}

    def tables(self) -> dict[str, list[dict[str, object]]]:
        """Return the four conclusions, under the premises as a title."""
        first, second = (s.rename_terms(self.terms) for s in logic.get_premises(self.syllogism))
        rows: list[dict[str, object]] = [
            {
                "conclusion": f"{quantifier}: {self._build_conclusion(quantifier)}",
                "valid": quantifier in self.valid,
                "strength": strength,
            }
            for quantifier, strength in self.strength.items()
        ]
        if self.endorsement:
            for row, probability in zip(rows, self.endorsement.values(), strict=True):
                row["follows"] = probability
        return {f"{self.syllogism}: {first}. {second}.": rows}

    def notes(self) -> list[str]:
        """Return the verdict on any conclusion, the reading of each sentence, and the remarks."""
        notes = []
        if self.conclusion:
            verdict = "valid" if self.conclusion in self.valid else "invalid"
            notes.append(
                f"The conclusion '{self._build_conclusion(self.conclusion)}' is {verdict}."
            )
        for text, reading in self.readings.items():
            notes.append(f"'{text}' is read as '{reading}'.")
        return [*notes, *self.remarks]

    def _build_conclusion(self, quantifier: str) -> Sentence:
        return Sentence(quantifier, *self.direction).rename_terms(self.terms)


def _load_domain_prior(name: str) -> Prior:
    rows = datasets.read_rows("domains")
    matches = [row for row in rows if name.strip().lower() in (row["domain"], row["noun"])]
    if not matches:
        names = ", ".join(row["domain"] for row in rows)
        advice = format_advice("For your own domains, add {option}.", "priors", "ratings.csv")
        raise InputError(f"domain must be one of {names}, got {name!r}.{advice}")
    (row,) = matches
    means = {(m["measure"], m["domain"]): m for m in datasets.read_rows("prior_means")}
    mean = means["both", row["domain"]]
    weights = [float(mean[f"p{object_type}"]) for object_type in logic.TYPES]
    domain = Domain(row["noun"], {letter: row[letter] for letter in "ABC"})
    description = f"Tessler's (2015) mean ratings of {domain.noun}"
    return Prior(exact.validate_prior(weights), description, domain)


def _read_domain_prior(
    source: Source, name: str | None, columns: Renames, labels: Renames, sheet: str | None
) -> Prior:
    # These import pandas, which would triple the time of a call with no table.
    from beliefbias.strength.data import read_priors
    from beliefbias.tables import format_values
    from beliefbias.tables.text import normalize_domain

    priors, notes = read_priors(source, columns, labels, sheet)
    if name is None:
        if len(priors) > 1:
            advice = format_advice("Choose one, as in {option}.", "domain", priors.index[0])
            raise InputError(f"The ratings have the domains {format_values(priors.index)}.{advice}")
        name = priors.index[0]
    matches = [key for key in priors.index if normalize_domain(key) == normalize_domain(name)]
    if not matches:
        raise InputError(f"domain must be one of {format_values(priors.index)}, got {name!r}.")
    probabilities = exact.validate_prior(priors.loc[matches[0]])
    return Prior(probabilities, f"the mean ratings of {matches[0]!r}", notes=notes)


def _select_prior(domain: str | None, base_rate: float | None, weights: ArrayLike | None) -> Prior:
    if sum(option is not None for option in (domain, base_rate, weights)) > 1:
        raise InputError("Give only one of a domain, a base rate and a prior.")
    if domain is not None:
        return _load_domain_prior(domain)
    if weights is not None:
        return Prior(exact.validate_prior(np.ravel(weights)), "as given, scaled to sum to 1")
    if base_rate is None:
        base_rate = DEFAULT_BASE_RATE
    description = f"independent properties with a base rate of {base_rate:g}"
    return Prior(exact.base_rate_prior(base_rate), description)


def _permute_prior(probabilities: np.ndarray, properties: Mapping[str, str]) -> np.ndarray:
    """Return the prior in which each of A, B and C is the given property of the original."""
    axes = ["ABC".index(properties[letter]) for letter in "ABC"]
    return probabilities.reshape(2, 2, 2).transpose(axes).ravel()


def _read_argument(texts: Sequence[str], domain: Domain | None) -> Argument:
    if len(texts) == 1 and len(texts[0].split()) <= 1:
        premises = logic.get_premises(texts[0].strip().upper())
        identity = {letter: letter for letter in "ABC"}
        return Argument((), premises, terms=identity, properties=identity)
    return parse_argument(texts, domain)


def _load_fitted_parameters(model: str) -> dict[str, float]:
    if model not in ENDORSEMENT_MODELS and not get_model(model).needs_prior:
        advice = format_advice("Give one instead, as in {option}.", "base_rate", 0.5)
        raise InputError(f"The {model} model fits its own base rates.{advice}")
    rows = datasets.read_rows("strength_parameters")
    return {row["parameter"]: float(row["value"]) for row in rows if row["model"] == model}


def _orient_items(premises: Sequence[Sentence], prior: np.ndarray, direction: str) -> Items:
    """Return the items for a model, which concludes from C to A, exchanging the two if needed."""
    if direction == "AC":
        exchange = {"A": "C", "B": "B", "C": "A"}
        premises = [premise.rename_terms(exchange) for premise in premises]
        prior = _permute_prior(prior, exchange)
    return Items((logic.encode_premises(*premises),), tuple(prior))


def _describe_reading(argument: Argument, prior: Prior, objects: int) -> list[str]:
    remarks = [*prior.notes, *argument.assumptions]
    if argument.texts:
        terms = ", ".join(f"{letter} = {argument.terms[letter]}" for letter in "ABC")
        remarks.append(f"Terms: {terms}.")
    description = prior.description
    if prior.domain:
        meanings = [f"{x} = {prior.domain.properties[argument.properties[x]]}" for x in "ABC"]
        description += f", with {', '.join(meanings)}"
    elif list(argument.properties.values()) != list("ABC"):
        by_property = sorted("ABC", key=argument.properties.__getitem__)
        description += f", with digits for {', '.join(argument.terms[x] for x in by_property)}"
    remarks.append(
        f"Prior: {description}. Situations have {objects} objects, and no term is empty."
    )
    return remarks


def judge(
    *texts: str,
    domain: str | None = None,
    base_rate: float | None = None,
    prior: ArrayLike | None = None,
    objects: int | None = None,
    model: str | None = None,
    priors: Source | None = None,
    columns: Renames = None,
    labels: Renames = None,
    sheet: str | None = None,
) -> Judgement:
    """Decide which conclusions of a syllogism are valid, and compute their strengths.

    Parameters
    ----------
    *texts
        A code such as ``"AI1"``, or two premises and perhaps a conclusion, in English.
    domain
        Use Tessler's measured prior for ``cracker``, ``knife``, ``lightbulb`` or ``strawberry``,
        or else this domain of `priors`.
    base_rate
        Use independent properties with this probability. The default prior is ``base_rate=0.25``.
    prior
        Use these weights for the types 000 to 111. Terms named A, B or C keep their own digit.
        Otherwise B is the term that the premises share, and A the first premise's other term.
    objects
        The number of objects in a situation. The default is 4, or the model's fitted number.
    model
        Give this model's predicted shares of endorsements, guesses included, at the parameters
        that fit Tessler's data. The endorsement models also give probabilities of "follows".
    priors
        A table of prior ratings of your own domains, as for `fit`. Its digits are matched to terms
        as those of `prior` are. If it has one domain, `domain` is optional.
    columns, labels, sheet
        As for `tables.read_ratings`, to read `priors`.

    Returns
    -------
    Judgement
        The valid conclusions, the strengths, and the reading of each sentence.

    Raises
    ------
    InputError
        If the texts are not exactly one syllogism, or an option is out of range.

    Examples
    --------
    >>> judge("All men are mortal", "Socrates is a man").valid
    ['A', 'I']
    """
    if priors is None:
        if columns or labels or sheet:
            raise InputError("Columns, labels and a sheet need a file of priors.")
        selected_prior = _select_prior(domain, base_rate, prior)
    elif base_rate is None and prior is None:
        selected_prior = _read_domain_prior(priors, domain, columns, labels, sheet)
    else:
        raise InputError("Give only one of a table of ratings, a base rate and a prior.")
    argument = _read_argument(texts, selected_prior.domain)
    probabilities = _permute_prior(selected_prior.probabilities, argument.properties)
    premises = argument.sentences[:2]
    syllogism = logic.encode_premises(*premises)
    conclusion = argument.sentences[2] if len(argument.sentences) == 3 else None
    direction = conclusion.subject + conclusion.predicate if conclusion else "CA"

    parameters = _load_fitted_parameters(model) if model else {}
    default_objects = int(parameters.pop("n", exact.DEFAULT_OBJECTS))
    max_objects = MODELS[model].max_objects if model in MODELS else exact.MAX_OBJECTS
    objects = exact.validate_object_count(
        default_objects if objects is None else objects, max_objects
    )

    # With a model too, this refuses impossible premises.
    strength = exact.argument_strength(probabilities, syllogism, objects, direction=direction)
    remarks = _describe_reading(argument, selected_prior, objects)
    values = ", ".join(f"{name} = {value:g}" for name, value in parameters.items())
    follows = None
    if model in ENDORSEMENT_MODELS:
        predictors = endorsement.compute_predictors(probabilities, syllogism, objects, direction)
        rates = endorsement.predict_endorsement(parameters, predictors)
        follows = dict(zip(logic.QUANTIFIERS, rates.tolist(), strict=True))
        strength = exact.normalize(rates)
        remarks.append(
            f"'follows' is the {model} model's probability of that answer, and strengths are the "
            f"same scaled to sum to 1. The weights are fitted to Tessler's data: {values}."
        )
    elif model:
        items = _orient_items(premises, probabilities, direction)
        strength = get_model(model).predict(items, n=objects, **parameters).ravel()
        remarks.append(f"Strengths are the {model} model's, as fitted to Tessler's data: {values}.")

    readings = {
        text: str(sentence.rename_terms(argument.terms))
        for text, sentence in zip(argument.texts, argument.sentences, strict=False)
    }
    return Judgement(
        syllogism=syllogism,
        direction=direction,
        terms=argument.terms,
        readings=readings,
        conclusion=conclusion.quantifier if conclusion else None,
        valid=logic.valid_conclusions(syllogism, direction),
        strength=dict(zip(logic.QUANTIFIERS, strength.tolist(), strict=True)),
        endorsement=follows,
        objects=objects,
        remarks=tuple(remarks),
    )
