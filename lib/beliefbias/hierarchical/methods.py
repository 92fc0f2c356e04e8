"""The sentences of a methods paragraph that all hierarchical fits share."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd
import xarray as xr

from beliefbias.hierarchical.formulas import parse_formula
from beliefbias.hierarchical.priors import format_sd_prior
from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.structure import ModelOptions
from beliefbias.hierarchical.terms import Contrast, Covariate, TermKind

TERM_NOUNS = {
    TermKind.INTERCEPT: "intercepts",
    TermKind.DIFFERENCE: "differences",
    TermKind.SLOPE: "slopes",
}


def describe_coding(specification: Specification) -> list[str]:
    """Return a sentence on how each predictor of the formulas is coded."""
    predictors = [term.predictor for term in specification.terms if term.kind is TermKind.SLOPE]
    predictors += [
        effect.predictor for factor in specification.factors for effect in factor.effects
    ]
    sentences = {}
    for predictor in predictors:
        for component in predictor.components:
            match component:
                case Covariate(column, mean, sd):
                    sentences[column] = (
                        f"{column} was centred at {mean:.4g} and divided by {sd:.4g}."
                    )
                case Contrast(column, _, reference):
                    sentences[column] = f"{column} was sum-coded, with -1 for {reference}."
    return list(sentences.values())


def describe_formulas(specification: Specification, options: ModelOptions) -> list[str]:
    """Return sentences on the formulas, if there are any."""
    if not options.formulas:
        return []
    sentences = [f"Formulas: {'; '.join(options.formulas)}."]
    left_sides = [parse_formula(text).targets for text in options.formulas]
    targets = itertools.chain.from_iterable(left_sides)
    assigned = {name for target in targets for name in options.within.get(target, [target])}
    if all(left_sides) and assigned != set(specification.family.parameters):
        sentences.append("A parameter without a formula had an intercept for each participant.")
    return sentences + describe_coding(specification)


def describe_priors(specification: Specification) -> str:
    """Return every prior, naming single quantities only where those of one kind differ."""
    phrases = []
    for kind, noun in TERM_NOUNS.items():
        terms = [term for term in specification.terms if term.kind is kind]
        phrases += _describe_class(noun, ((term.name, str(term.prior)) for term in terms))
    sd_priors = [
        (factor.format_sd_name(effect), format_sd_prior(effect.sd_prior))
        for factor in specification.factors
        for effect in factor.effects
    ]
    phrases += _describe_class("sds", sd_priors)
    correlation_priors = [
        (f"correlations over {factor.name}", str(factor.correlation_prior))
        for factor in specification.factors
        if len(factor.effects) > 1
    ]
    phrases += _describe_class("correlations", correlation_priors)
    return "; ".join(phrases)


def _describe_class(noun: str, priors: Iterable[tuple[str, str]]) -> list[str]:
    names_by_prior = defaultdict(list)
    for name, prior in priors:
        names_by_prior[prior].append(name)
    if not names_by_prior:
        return []
    commonest = max(names_by_prior, key=lambda prior: len(names_by_prior[prior]))
    del names_by_prior[commonest]
    phrases = [f"{prior} for {', '.join(names)}" for prior, names in names_by_prior.items()]
    return [*phrases, f"{commonest} for {'the other ' if phrases else ''}{noun}"]


def describe_sampling(trace: xr.DataTree, seed: int) -> str:
    """Return a sentence on the chains."""
    statistics = trace["sample_stats"]
    thin = statistics.attrs["kept_every"]
    sentence = (
        f"Hamiltonian Monte Carlo ran {statistics.sizes['chain']} chains with seed {seed}: "
        f"{statistics.attrs['tune']} warm-up draws, then {statistics.sizes['draw']} draws"
    )
    return f"{sentence}, keeping one in {thin}." if thin > 1 else f"{sentence}."


def describe_diagnostics(summary: pd.DataFrame, trace: xr.DataTree) -> str:
    """Return a sentence on R-hat, the effective sample size and divergences."""
    divergence_count = int(trace["sample_stats"]["diverging"].sum())
    return (
        f"The largest R-hat was {summary['r_hat'].max():.3f}, the smallest bulk effective sample "
        f"size was {summary['ess_bulk'].min():.0f}, and {divergence_count} draws diverged."
    )
