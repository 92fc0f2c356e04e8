"""What a fit of the ternary tree says about belief, in plain sentences."""

from beliefbias.hierarchical import findings
from beliefbias.hierarchical.findings import Verdict
from beliefbias.hierarchical.result import HierarchicalFit
from beliefbias.mpt.ternary import PAIRS

# By the name of a pair in `PAIRS`, in the order of the finding.
PROCESS_NAMES = {
    "g": "guessing",
    "r_v": "reasoning on valid problems",
    "r_i": "reasoning on invalid problems",
    "n": "how readily people say “I don't know”",
}
REASONING_PAIRS = ("r_v", "r_i")
PARAMETER_MEANINGS = {
    "r": "Reasoning: the chance of working out the right answer.",
    "n": "Not knowing: if reasoning fails, the chance of saying “I don't know”.",
    "g": "Guessing: if the person guesses instead, the chance of guessing yes.",
    "v, i": "A valid or an invalid problem, so r_vb is reasoning on valid, believable ones.",
    "b, u": "A believable or an unbelievable conclusion. A difference is b minus u.",
}


def _format_pair(fit: HierarchicalFit, pair_name: str) -> str:
    believable, unbelievable = (fit.predict_parameter(name).mean() for name in PAIRS[pair_name])
    unit = " yes" if pair_name == "g" else ""
    return f"{believable:.0%} against {unbelievable:.0%}{unit}"


def _list_processes(fit: HierarchicalFit, pair_names: list[str]) -> str:
    """Name processes with their Bayes factors, and reasoning once if both its tests agree."""
    factors = {
        name: findings.format_bayes_factor(fit.bayes_factors["bf10"][name]) for name in pair_names
    }
    phrases = {name: f"{PROCESS_NAMES[name]} (Bayes factor {factors[name]})" for name in pair_names}
    if set(REASONING_PAIRS) <= set(pair_names):
        valid, invalid = REASONING_PAIRS
        phrases[valid] = f"reasoning (Bayes factors {factors[valid]} and {factors[invalid]})"
        del phrases[invalid]
    *other_phrases, last_phrase = phrases.values()
    return f"{', '.join(other_phrases)} or {last_phrase}" if other_phrases else last_phrase


def describe_belief_effects(fit: HierarchicalFit) -> list[str]:
    """Return sentences on the four effects of believability, and then on any other tests."""
    bayes_factors = fit.bayes_factors["bf10"]
    pair_names: dict[Verdict, list[str]] = {verdict: [] for verdict in Verdict}
    for name in PROCESS_NAMES:
        if name in bayes_factors:
            pair_names[findings.classify_bayes_factor(bayes_factors[name])].append(name)

    sentences: list[str] = []
    for name in pair_names[Verdict.EFFECT]:
        sentences.append(
            f"Belief changed {PROCESS_NAMES[name]} ({_format_pair(fit, name)}; "
            f"Bayes factor {findings.format_bayes_factor(bayes_factors[name])})."
        )
    for verdict, template in [
        (Verdict.UNDECIDED, "The data cannot tell whether {subject} changed {processes}."),
        (Verdict.NO_EFFECT, "The data suggest that {subject} did not change {processes}."),
    ]:
        if pair_names[verdict]:
            subject = "it" if sentences else "belief"
            processes = _list_processes(fit, pair_names[verdict])
            sentences.append(template.format(subject=subject, processes=processes))
    if pair_names[Verdict.EFFECT]:
        sentences.append(
            "The percentages are the typical person's, for believable against unbelievable "
            "conclusions."
        )
    other_names = [name for name in bayes_factors.index if name not in PAIRS]
    return sentences + findings.describe_tests(fit, other_names)
