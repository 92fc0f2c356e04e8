"""Give every signal detection parameter a formula: the user's, or a default for the design."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from beliefbias.errors import InputError
from beliefbias.hierarchical.formulas import list_formula_columns, parse_formula
from beliefbias.hierarchical.structure import find_participant_columns
from beliefbias.hierarchical.terms import PARTICIPANT
from beliefbias.options import format_advice
from beliefbias.sdt.family import LOCATION_PARAMETERS, RatingFamily

BELIEVABILITY = "believability"
OPTIONAL_FACTORS = ("item", "study")
ALL_GAPS = "gaps"


def needs_default_formula(texts: Sequence[str]) -> bool:
    """Return whether the formulas leave d_a or criterion without one."""
    targets: set[str] = set()
    for text in texts:
        targets.update(parse_formula(text).targets or LOCATION_PARAMETERS)
    return not targets.issuperset(LOCATION_PARAMETERS)


def complete_formulas(
    texts: Sequence[str], family: RatingFamily, trials: pd.DataFrame
) -> list[str]:
    """Return formulas whose left sides name each parameter once.

    Parameters
    ----------
    texts
        The user's formulas. One without a left side applies to d_a and criterion.
    family
        The likelihood.
    trials
        The trials, with the columns of `texts` and those of `OPTIONAL_FACTORS` that exist.
    """
    right_sides = _assign_right_sides(texts, family)
    (participant,) = find_participant_columns([parse_formula(text) for text in texts], trials)
    if participant != PARTICIPANT:
        participant = f"`{participant}`"
    for parameter in LOCATION_PARAMETERS:
        if parameter not in right_sides:
            right_sides[parameter] = _build_default_right_side(parameter, participant, trials)
    # A change in the curve's shape that the model could not express would bias the change in d_a.
    predictors, _ = list_formula_columns(right_sides[name] for name in LOCATION_PARAMETERS)
    shape_term = BELIEVABILITY if BELIEVABILITY in predictors else "1"
    left_sides = defaultdict(list)
    for parameter in family.parameters:
        right_side = right_sides.get(parameter, f"{shape_term} + (1|{participant})")
        left_sides[right_side].append(parameter)
    return [f"{' + '.join(names)} ~ {right_side}" for right_side, names in left_sides.items()]


def _assign_right_sides(texts: Sequence[str], family: RatingFamily) -> dict[str, str]:
    """Return the right side that the user gave to each parameter, if any."""
    general_sides = []
    right_sides = {}
    for text in texts:
        targets = parse_formula(text).targets
        right_side = text.rpartition("~")[2].strip()
        if not targets:
            general_sides.append(right_side)
        for target in targets:
            if target not in (*family.parameters, ALL_GAPS):
                raise InputError(
                    f"The left side of a formula names {target!r}, but the parameters are "
                    f"{', '.join(family.parameters)}, and {ALL_GAPS} names every gap."
                )
            for parameter in family.gaps if target == ALL_GAPS else [target]:
                if parameter in right_sides:
                    raise InputError(f"Two formulas have {parameter} on their left side.")
                right_sides[parameter] = right_side
    if len(general_sides) > 1:
        raise InputError("Only one formula may lack a left side. Name the others' parameters.")
    if general_sides:
        return dict.fromkeys(LOCATION_PARAMETERS, general_sides[0]) | right_sides
    return right_sides


def _varies_within(trials: pd.DataFrame, column: str, factor: str) -> bool:
    """Return whether any level of `factor` has more than one value of `column`."""
    return bool(trials.groupby(factor)[column].nunique().max() > 1)


def _build_default_right_side(parameter: str, participant: str, trials: pd.DataFrame) -> str:
    """Return the effect of believability and the group effects that the design can estimate."""
    terms = [BELIEVABILITY if trials[BELIEVABILITY].nunique() > 1 else "1"]
    person_term = BELIEVABILITY if _varies_within(trials, BELIEVABILITY, PARTICIPANT) else "1"
    terms.append(f"({person_term}|{participant})")
    if _has_item_effects(parameter, trials):
        terms.append("(1|item)")
    if _has_study_effects(trials):
        terms.append("(1|study)")
    return " + ".join(terms)


def _has_item_effects(parameter: str, trials: pd.DataFrame) -> bool:
    if "item" not in trials or not _varies_within(trials, PARTICIPANT, "item"):
        return False
    # One item, or one for each kind of problem, is confounded with the coefficients.
    if trials.groupby(["validity", BELIEVABILITY])["item"].nunique().max() == 1:
        return False
    # An item of one validity has one mean signal, which its effect on criterion already moves.
    return parameter == "criterion" or _varies_within(trials, "validity", "item")


def _has_study_effects(trials: pd.DataFrame) -> bool:
    if "study" not in trials or trials["study"].nunique() == 1:
        return False
    if _varies_within(trials, "study", PARTICIPANT):
        formula = "believability + (believability|participant) + (1|study)"
        advice = format_advice("If they are the same people, use {option}.", "formula", formula)
        raise InputError(
            "Some participant ids occur in more than one study. If they are different people, "
            f"give each a unique id.{advice}"
        )
    return _varies_within(trials, PARTICIPANT, "study")
