"""Plain explanations of the names in each type of fit's tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from beliefbias import mpt

if TYPE_CHECKING:
    from beliefbias.hierarchical import HierarchicalFit

POOLED_RATING_MEANINGS = {
    "d_a": "Accuracy: how well the ratings tell valid from invalid problems. 0 is chance.",
    "a_z": "The chance that a valid problem feels more valid than an invalid one.",
    "mu, sigma": "The mean and sd of a valid problem's signal. An invalid one's are 0 and 1.",
    "c1, c2, ...": "The criteria between ratings. Lower criteria mean more acceptance.",
}
RATING_MEANINGS = {
    "d_a": POOLED_RATING_MEANINGS["d_a"],
    "criterion": "Response bias: it is lower where people accept more.",
    "sd_ratio": "How much more the signal varies for valid than for invalid problems.",
    "gap": "The width of a rating: the distance between its two criteria.",
}
MAX_LISTED_TREES = 4


def explain_tree_parameters(tree: mpt.Tree) -> dict[str, str]:
    """Return the trees in which each parameter acts, since a model file gives no more."""
    tree_names: dict[str, dict[str, None]] = {name: {} for name in tree.parameters}
    for branch in tree.branches:
        for name, _ in branch.factors:
            tree_names[name][branch.tree] = None
    meanings = {}
    for name, trees in tree_names.items():
        listing = " and ".join(trees) if len(trees) <= MAX_LISTED_TREES else f"{len(trees)} trees"
        meanings[name] = f"The probability of the step {name}, in {listing}."
    return meanings


def explain_hierarchical_names(fit: HierarchicalFit) -> dict[str, str]:
    """Return the meanings of the kinds of quantity that the fit has."""
    from beliefbias.hierarchical.quantities import Kind

    meanings = {}
    for kind, name, meaning in [
        (Kind.CONTRAST, "difference", "How much the median, or typical, person's values differ."),
        (Kind.POPULATION_MEAN, "population", "The mean over people, in place of the median."),
        (Kind.SD, "sigma", "How much people or items differ from each other."),
    ]:
        if len(fit.select_parameters(kind)):
            meanings[name] = meaning
    if fit.within or fit.options.group:
        meanings["centre, delta"] = "An average and a difference, on the probit scale."
    if len(fit.bayes_factors):
        meanings["Bayes factor"] = (
            "How many times better an effect predicts the data than no effect. Over 3 counts for "
            "the effect, and under 1/3 against it."
        )
    return meanings
