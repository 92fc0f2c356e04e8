"""Turn a user's options (formulas, `within`, `group` and priors) into typed terms."""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from beliefbias.errors import InputError
from beliefbias.hierarchical import differences, priors
from beliefbias.hierarchical.family import Family
from beliefbias.hierarchical.formulas import Formula, Interaction, parse_formula
from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.terms import (
    PARTICIPANT,
    Contrast,
    Covariate,
    GroupEffect,
    GroupFactor,
    Predictor,
    Term,
    TermKind,
)

DEFAULT_DELTA_SD = 0.84
MAX_GROUPS = 10
MAX_TERMS = 500
PRIOR_CLASSES = {
    TermKind.INTERCEPT: "intercept",
    TermKind.DIFFERENCE: "delta",
    TermKind.SLOPE: "slope",
}


@dataclass(frozen=True)
class ModelOptions:
    """What a user asked to model. A saved fit stores these, and rebuilds its terms from them.

    Attributes
    ----------
    within
        Pairs of parameters to compare within people, by name.
    group
        The column whose groups are compared.
    delta_sd
        The prior sd of those differences.
    formulas
        At most one without a left side, and one for each parameter.
    priors
        The text of each prior that the user set, by name.
    references
        The reference level of a categorical predictor, by column. By default, its first in order.
    """

    within: differences.Pairs = field(default_factory=dict)
    group: str | None = None
    delta_sd: float = DEFAULT_DELTA_SD
    formulas: Sequence[str] = ()
    priors: Mapping[str, str] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not priors.MIN_SCALE <= self.delta_sd <= priors.MAX_SCALE:
            raise InputError(
                f"delta_sd must be in [{priors.MIN_SCALE}, {priors.MAX_SCALE}], "
                f"got {self.delta_sd:g}."
            )


def list_formulas(formula: str | Sequence[str] | None) -> list[str]:
    """Return a fitting function's argument `formula` as a list."""
    return [formula] if isinstance(formula, str) else list(formula or ())


def build_specification(
    family: Family, counts: pd.DataFrame, data: pd.DataFrame, options: ModelOptions
) -> Specification:
    """Build the model that `options` describe.

    Parameters
    ----------
    family, counts, data
        As in `Specification`. In `data`, numeric columns are covariates and the others are text.
    options
        The user's options. A parameter that no formula covers has ``1 + (1|participant)``.

    Raises
    ------
    InputError
        If the options do not suit the family or the data.
    """
    differences.validate_pairs(family.parameters, options.within)
    formulas = _assign_formulas(family.parameters, data, options)
    terms = _build_difference_terms(family.parameters, data, options)
    effects: dict[Interaction, list[GroupEffect]] = defaultdict(list)
    for parameter, formula in formulas.items():
        for interaction in formula.common_terms:
            for predictor in _build_predictors(interaction, data, options.references):
                name = f"{parameter}:{predictor.name}"
                loadings = {parameter: 1.0}
                terms.append(
                    Term(name, TermKind.SLOPE, loadings, predictor, priors.SLOPE_PRIOR, name)
                )
        for grouping_columns, interaction in formula.group_terms:
            for predictor in _build_predictors(interaction, data, options.references):
                effects[grouping_columns].append(GroupEffect(parameter, predictor))
    if len(terms) > MAX_TERMS:
        raise InputError(f"The model has {len(terms):,} coefficients; the limit is {MAX_TERMS}.")
    factors = [GroupFactor(columns, tuple(members)) for columns, members in effects.items()]
    # The sampler conditions each factor on the earlier ones, which works best from coarse to fine.
    factors.sort(key=lambda factor: len(factor.encode_levels(data)[1]))

    selector = priors.PriorSelector(options.priors)
    terms = [_select_term_prior(term, selector) for term in terms]
    factors = [_select_factor_priors(factor, selector) for factor in factors]
    selector.check_names()
    return Specification(family, tuple(terms), tuple(factors), counts, data)


def _assign_formulas(
    parameters: Sequence[str], data: pd.DataFrame, options: ModelOptions
) -> dict[str, Formula]:
    """Return each parameter's formula. The name of a pair in `within` stands for both."""
    formulas = [parse_formula(text) for text in options.formulas]
    general_formulas = [formula for formula in formulas if not formula.targets]
    if len(general_formulas) > 1:
        raise InputError("Only one formula may lack a left side. Name the others' parameters.")
    assigned = {}
    for formula in formulas:
        for target in formula.targets:
            for parameter in options.within.get(target, [target]):
                if parameter not in parameters:
                    raise InputError(
                        f"The left side of a formula names {target!r}, but the free parameters "
                        f"are {', '.join(parameters)}."
                    )
                if parameter in assigned:
                    raise InputError(f"Two formulas have {parameter} on their left side.")
                assigned[parameter] = formula
    participant_term = (find_participant_columns(formulas, data), ())
    default = next(iter(general_formulas), Formula((), (), (participant_term,), frozenset()))
    return {parameter: assigned.get(parameter, default) for parameter in parameters}


def find_participant_columns(formulas: Sequence[Formula], data: pd.DataFrame) -> Interaction:
    """Return the formulas' own name for the participant, such as ``id``."""
    for formula in formulas:
        for columns, _ in formula.group_terms:
            if len(columns) == 1 and data[columns[0]].equals(data[PARTICIPANT]):
                return columns
    return (PARTICIPANT,)


def _build_difference_terms(
    parameters: Sequence[str], data: pd.DataFrame, options: ModelOptions
) -> list[Term]:
    """Return the intercepts, and the terms of `within` and `group`."""
    within = options.within
    paired = {parameter for pair in within.values() for parameter in pair}
    terms = [differences.build_centre_term(name, pair) for name, pair in within.items()]
    for parameter in parameters:
        if parameter not in paired:
            term = differences.build_centre_term(parameter, [parameter])
            terms.append(replace(term, name=f"{parameter}:Intercept") if options.formulas else term)
    prior = priors.StudentT(0, options.delta_sd)
    terms += [differences.build_within_term(name, pair, prior) for name, pair in within.items()]
    if options.group is not None:
        groups = list(data[options.group].unique())
        if not 2 <= len(groups) <= MAX_GROUPS:
            raise InputError(
                f"The column {options.group} must have 2 to {MAX_GROUPS} groups, got {len(groups)}."
            )
        terms += differences.build_group_terms(parameters, options.group, groups, prior)
    return terms


def _build_predictors(
    interaction: Interaction, data: pd.DataFrame, references: Mapping[str, str]
) -> list[Predictor]:
    """Return every product of one component from each column."""
    codings = [_encode_column(data[column], references.get(column)) for column in interaction]
    predictor_count = math.prod(map(len, codings))
    if predictor_count > MAX_TERMS:
        raise InputError(
            f"The term {':'.join(interaction)} has {predictor_count:,} coefficients; the limit is "
            f"{MAX_TERMS}. A column with many levels can be a grouping factor, as in (1|item)."
        )
    return [Predictor(components) for components in itertools.product(*codings)]


def _encode_column(values: pd.Series, reference: str | None) -> Sequence[Contrast | Covariate]:
    """Standardize a numeric column, or sum-code a categorical one against `reference`."""
    column = str(values.name)
    if values.nunique() < 2:
        raise InputError(
            f"The predictor {column} is constant (always {values.iloc[0]}), so it has no effect to "
            "estimate. Remove it from the formula."
        )
    if pd.api.types.is_numeric_dtype(values):
        return [Covariate(column, float(values.mean()), float(values.std()))]
    levels = sorted(values.unique())
    reference = reference or levels[0]
    levels.remove(reference)
    if len(levels) > MAX_TERMS:
        raise InputError(f"The predictor {column} has over {MAX_TERMS} levels, the limit.")
    contrasts = []
    for level in levels:
        codes = {reference: -1.0} | {other: float(other == level) for other in levels}
        contrasts.append(Contrast(column, level, reference, codes))
    return contrasts


def _select_term_prior(term: Term, selector: priors.PriorSelector) -> Term:
    names = [term.name]
    if term.kind is TermKind.SLOPE:
        columns = [component.column for component in term.predictor.components]
        names.append(":".join(columns))
    names.append(PRIOR_CLASSES[term.kind])
    return replace(
        term, prior=selector.select_prior(names, priors.COEFFICIENT_FAMILIES, term.prior)
    )


def _select_factor_priors(factor: GroupFactor, selector: priors.PriorSelector) -> GroupFactor:
    effects = []
    for effect in factor.effects:
        names = [factor.format_sd_name(effect), f"sd|{factor.name}", "sd"]
        sd_prior = selector.select_prior(names, priors.SD_FAMILIES, effect.sd_prior)
        effects.append(replace(effect, sd_prior=sd_prior))
    correlation_prior = selector.select_prior(
        [f"correlation|{factor.name}", "correlation"],
        priors.CORRELATION_FAMILIES,
        factor.correlation_prior,
    )
    return replace(factor, effects=tuple(effects), correlation_prior=correlation_prior)
