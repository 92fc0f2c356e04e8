"""Each type of result's finding, in plain sentences that are computed from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from beliefbias import claims, hierarchical, logic, mpt, sdt, strength
from beliefbias.report import meanings
from beliefbias.results import Result

if TYPE_CHECKING:
    from beliefbias.design.power import Power

SIGNIFICANCE_LEVEL = 0.05
MAX_LISTED_ITEMS = 8


@dataclass(frozen=True)
class Summary:
    """What is shown before a result's details: its finding, and what its names mean."""

    finding: str = ""
    meanings: Mapping[str, str] = field(default_factory=dict)


def _join_items(items: list[str]) -> str:
    if len(items) > MAX_LISTED_ITEMS:
        items = [*items[:MAX_LISTED_ITEMS], f"{len(items) - MAX_LISTED_ITEMS} more in the tables"]
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} and {items[-1]}"


def _describe_judgement(judgement: strength.Judgement) -> str:
    def quote_conclusion(quantifier: str) -> str:
        sentence = logic.Sentence(quantifier, *judgement.direction)
        return f"'{sentence.rename_terms(judgement.terms)}'"

    if judgement.conclusion:
        verb = "follows" if judgement.conclusion in judgement.valid else "does not follow"
        value = judgement.strength[judgement.conclusion]
        conclusion = quote_conclusion(judgement.conclusion)
        return f"{conclusion} {verb} from the premises. Its strength is {value:.2f}."
    validity = "None of the four conclusions follows from the premises."
    if judgement.valid:
        conclusions = _join_items([quote_conclusion(name) for name in judgement.valid])
        validity = f"The premises prove {conclusions}."
    strengths = {name: round(value, 2) for name, value in judgement.strength.items()}
    maximum = max(strengths.values())
    strongest = [quote_conclusion(name) for name, value in strengths.items() if value == maximum]
    return f"{validity} The highest strength, {maximum:.2f}, goes to {_join_items(strongest)}."


def _describe_strength_fit(fit: strength.Fit | strength.EndorsementFit) -> str:
    if fit.r is None:
        return f"The {fit.name} model cannot be scored, since the shares do not vary."
    return (
        f"The {fit.name} model's predictions of which conclusions people endorse correlate with "
        f"the data at r = {fit.r:.2f}, where 1 would be perfect. It was fitted to the same data."
    )


def _describe_comparison(comparison: strength.Comparison) -> str:
    held_out = comparison.scores["r_held_out"].dropna().astype(float)
    if held_out.empty:
        return "No model could be tested on unseen syllogisms, so the scores describe only the fit."
    best_name = held_out.idxmax()
    finding = (
        f"The {best_name} model is best at predicting syllogisms that it was not fitted to "
        f"(r = {held_out[best_name]:.2f})."
    )
    if "empirical" in held_out and best_name != "empirical":
        finding += f" Tessler's empirical model reaches {held_out['empirical']:.2f}."
    return finding


def _describe_pooled_tree_fit(fit: mpt.MLFit) -> str:
    p = fit.statistics["p"]
    if p < SIGNIFICANCE_LEVEL:
        p_text = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        sentences = [f"The tree misses the data ({p_text}), so read its estimates with care."]
    elif p >= SIGNIFICANCE_LEVEL:
        sentences = [f"The data are consistent with the tree (p = {p:.2f})."]
    else:  # NaN
        sentences = ["The tree has as many parameters as the data have rates, so it is untested."]
    estimates = fit.parameters["estimate"]
    if items := [f"{name} = {value:.0%}" for name, value in estimates.dropna().items()]:
        sentences.append(f"It estimates {_join_items(items)}.")
    if names := list(estimates.index[estimates.isna()]):
        sentences.append(f"The data cannot determine {_join_items(names)}.")
    return " ".join(sentences)


def _describe_pooled_rating_fit(fit: sdt.Fit) -> str:
    believable, unbelievable = fit.pooled["d_a"][["believable", "unbelievable"]]
    lower, upper = fit.differences.loc["pooled", ["lower", "upper"]]
    if lower > 0 or upper < 0:
        direction = "more" if lower > 0 else "less"
        verdict = f"People were {direction} accurate when the conclusion was believable"
    else:
        verdict = "The data show no clear effect of belief on accuracy"
    sentences = [
        f"{verdict} (d_a {believable:z.2f} for believable against {unbelievable:z.2f} for "
        f"unbelievable conclusions; 95% interval of the difference {lower:z.2f} to {upper:z.2f})."
    ]
    if "mean" in fit.differences.index:
        lower, upper = fit.differences.loc["mean", ["lower", "upper"]]
        sentences.append(
            f"With each {fit.units.index.name} fitted alone, the interval of the mean difference "
            f"is {lower:z.2f} to {upper:z.2f}."
        )
    if (fit.pooled["p"] < SIGNIFICANCE_LEVEL).any():
        sentences.append("The model misses part of the data, so read this with care.")
    return " ".join(sentences)


def _describe_checklist(checklist: claims.Checklist) -> str:
    counts = checklist.count_statuses().sum()
    return (
        f"Of {len(checklist.claims)} published claims, {counts[claims.Status.REPRODUCED]} were "
        f"reproduced, {counts[claims.Status.DIFFERS]} came out differently, and "
        f"{counts[claims.Status.NOT_RERUN]} could not be rerun."
    )


def _describe_power(power: Power) -> str:
    from beliefbias.design.power import TARGET

    items = [
        f"{people} people with {trials} trials each for a difference of {difference:g}"
        for difference, trials, people in power.needed().itertuples(index=False)
    ]
    if not items:
        return "No difference was simulated, so the table shows only false alarms."
    return (
        f"By simulation, finding an effect on {power.effect} in {TARGET:.0%} of studies takes "
        f"{_join_items(items)}."
    )


def _summarize_hierarchical_fit(fit: hierarchical.HierarchicalFit) -> Summary:
    match fit:
        case mpt.LatentFit(is_ternary=True):
            parameters = mpt.ternary_finding.PARAMETER_MEANINGS
        case mpt.LatentFit():
            parameters = meanings.explain_tree_parameters(fit.tree)
        case _:
            parameters = meanings.RATING_MEANINGS
    return Summary(fit.finding, parameters | meanings.explain_hierarchical_names(fit))


def summarize_result(result: Result) -> Summary:
    """Return a result's summary, which is empty for a type that the package does not define."""
    # Each case imports its class, so the results of the fastest commands come first.
    match result:
        case strength.Judgement():
            return Summary(_describe_judgement(result))
        case strength.Fit() | strength.EndorsementFit():
            return Summary(_describe_strength_fit(result))
        case strength.Comparison():
            return Summary(_describe_comparison(result))
        case mpt.MLFit():
            parameters = meanings.explain_tree_parameters(result.tree)
            return Summary(_describe_pooled_tree_fit(result), parameters)
        case sdt.Fit():
            return Summary(_describe_pooled_rating_fit(result), meanings.POOLED_RATING_MEANINGS)
        case mpt.answer_rates.AnswerRates():
            return Summary(result.finding)
        case claims.Checklist():
            return Summary(_describe_checklist(result))
        case hierarchical.HierarchicalFit():
            return _summarize_hierarchical_fit(result)
    from beliefbias.design.power import Power

    return Summary(_describe_power(result)) if isinstance(result, Power) else Summary()
