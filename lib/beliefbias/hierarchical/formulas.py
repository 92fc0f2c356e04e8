"""Parse lme4-style formulas. They are never evaluated as Python."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from beliefbias.errors import InputError

MAX_CHARACTERS = 1000
# Each operator multiplies the number of terms, so these bound the time to expand a formula.
MAX_PRODUCT_OPERATORS = 8
MAX_EXPONENT = 3
CATEGORICAL_FUNCTIONS = ("C", "factor")

# The columns of one term. The intercept has none.
type Interaction = tuple[str, ...]


@dataclass(frozen=True)
class Formula:
    """A parsed formula.

    Attributes
    ----------
    targets
        The names on the left side. Empty if it has none.
    common_terms
        The population-level terms, apart from the intercept.
    group_terms
        Each group-level term, as its grouping columns and what varies over them.
    categorical_columns
        The columns wrapped in ``C()`` or ``factor()``.
    """

    targets: tuple[str, ...]
    common_terms: tuple[Interaction, ...]
    group_terms: tuple[tuple[Interaction, Interaction], ...]
    categorical_columns: frozenset[str]


def parse_formula(text: str) -> Formula:
    """Parse a formula such as ``g ~ x + (x|participant) + (1|item)``.

    Raises
    ------
    InputError
        If it is malformed, lacks an intercept or calls a function.
    """
    import formulae
    from formulae.terms import Call, GroupSpecificTerm, Intercept, Term

    _check_size(text)
    left_side, _, right_side = text.rpartition("~")
    try:
        description = formulae.model_description(right_side)
    except Exception as error:  # formulae's errors have no common base class
        reason = str(error).rstrip(".")
        raise InputError(
            f"The formula {text!r} cannot be parsed ({reason}). "
            "An example is 'g ~ x + (1|participant) + (1|item)'."
        ) from None
    categorical_columns = set()

    def list_columns(term: Term | Intercept) -> Interaction:
        columns = []
        for component in [] if isinstance(term, Intercept) else term.components:
            name = str(component.name)
            if isinstance(component, Call):
                name = _unwrap_categorical(name, text)
                categorical_columns.add(name)
            columns.append(name.strip("`"))
        return tuple(columns)

    common_terms = [term for term in description.common_terms if isinstance(term, Term)]
    if not any(isinstance(term, Intercept) for term in description.common_terms):
        raise InputError(
            f"The formula {text!r} has no intercept. Keep it: every condition gets an estimate."
        )
    group_terms: list[GroupSpecificTerm] = description.group_terms
    return Formula(
        targets=tuple(re.findall(r"[^\s+,]+", left_side)),
        common_terms=tuple(map(list_columns, common_terms)),
        group_terms=tuple((list_columns(t.factor), list_columns(t.expr)) for t in group_terms),
        categorical_columns=frozenset(categorical_columns),
    )


def _check_size(text: str) -> None:
    exponents = map(int, re.findall(r"\*\*\s*(\d+)", text[:MAX_CHARACTERS]))
    operator_count = text.count("*") + text.count("/")
    if (
        len(text) > MAX_CHARACTERS
        or operator_count > MAX_PRODUCT_OPERATORS
        or sum(exponents) > MAX_EXPONENT
    ):
        raise InputError(
            f"A formula may have at most {MAX_CHARACTERS:,} characters, {MAX_PRODUCT_OPERATORS} of "
            f"the operators * and /, and an exponent of {MAX_EXPONENT}."
        )


def _unwrap_categorical(call: str, formula: str) -> str:
    """Return x from ``C(x)``, and refuse any other call."""
    match = re.fullmatch(r"(\w+)\(`?([^(),`]+)`?\)", call)
    if not match or match[1] not in CATEGORICAL_FUNCTIONS:
        raise InputError(
            f"The formula {formula!r} calls {call}, but the only function is C(column), which "
            "marks a column as categorical. Add the transformed values as a column."
        )
    return match[2]


def list_formula_columns(texts: Iterable[str]) -> tuple[list[str], list[str]]:
    """Return the columns that formulas need: the predictors, and those that are read as text."""
    predictors: dict[str, None] = {}
    identifiers: dict[str, None] = {}
    for formula in map(parse_formula, texts):
        for interaction in formula.common_terms:
            predictors |= dict.fromkeys(interaction)
        for grouping_columns, interaction in formula.group_terms:
            predictors |= dict.fromkeys(interaction)
            identifiers |= dict.fromkeys(grouping_columns)
        identifiers |= dict.fromkeys(sorted(formula.categorical_columns))
    return [column for column in predictors if column not in identifiers], list(identifiers)
