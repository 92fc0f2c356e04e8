"""The terms for differences within people and between groups."""

from collections.abc import Mapping, Sequence

from beliefbias.errors import InputError
from beliefbias.hierarchical.priors import INTERCEPT_PRIOR, StudentT
from beliefbias.hierarchical.terms import Contrast, Predictor, Term, TermKind

type Pairs = Mapping[str, Sequence[str]]


def validate_pairs(parameters: Sequence[str], within: Pairs) -> None:
    """Raise InputError unless each entry of `within` names two free parameters of its own."""
    paired = [name for pair in within.values() for name in pair]
    has_valid_lengths = all(len(pair) == 2 for pair in within.values())
    if not has_valid_lengths or len(set(paired) & set(parameters)) < len(paired):
        raise InputError(
            "Each difference in within needs two of the free parameters, each used once, "
            f"got {dict(within)}. The free parameters are {', '.join(parameters)}."
        )
    for name in within:
        if name in parameters and name not in paired:
            raise InputError(f"The difference {name} has the name of another parameter. Rename it.")


def build_centre_term(name: str, parameters: Sequence[str]) -> Term:
    """Return the intercept that `parameters` share."""
    loadings = dict.fromkeys(parameters, 1.0)
    return Term(f"centre_{name}", TermKind.INTERCEPT, loadings, Predictor(), INTERCEPT_PRIOR)


def build_within_term(name: str, pair: Sequence[str], prior: StudentT) -> Term:
    """Return the difference between two parameters, which lie at their centre ± half of it."""
    loadings = {pair[0]: 0.5, pair[1]: -0.5}
    return Term(f"delta_{name}", TermKind.DIFFERENCE, loadings, Predictor(), prior, name)


def build_group_terms(
    parameters: Sequence[str], column: str, groups: Sequence[str], prior: StudentT
) -> list[Term]:
    """Return, for each parameter, the difference of each group from the last one."""
    terms = []
    for group in groups[:-1]:
        codes = {other: (other == group) - 1 / len(groups) for other in groups}
        contrast = Contrast(column, group, groups[-1], codes)
        for parameter in parameters:
            name = f"{parameter}[{group} - {groups[-1]}]"
            predictor = Predictor((contrast,))
            terms.append(
                Term(f"delta_{name}", TermKind.DIFFERENCE, {parameter: 1.0}, predictor, prior, name)
            )
    return terms
