"""Small trees and simulated studies for the tests of hierarchical fits."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from beliefbias import mpt
from beliefbias.hierarchical.structure import ModelOptions, build_specification
from beliefbias.mpt.family import TreeFamily

TWO_CONDITION_TREE = mpt.parse_tree(
    "\n".join(
        f"old{k} hit{k} D{k}\nold{k} hit{k} (1-D{k})*g\nold{k} miss{k} (1-D{k})*(1-g)\n"
        f"new{k} fa{k} (1-D{k})*g\nnew{k} cr{k} D{k}\nnew{k} cr{k} (1-D{k})*(1-g)"
        for k in (1, 2)
    )
)
PAIR_TREE = mpt.parse_tree(
    "t both p^2\nt one p*(1-p)\nt one (1-p)*p\n"
    "t a 0.25*(1-p)^2*q\nt b 0.25*(1-p)^2*(1-q)\nt b 0.75*(1-p)^2"
)
THRESHOLD_TREE = mpt.parse_tree(
    "old hit D\nold hit (1-D)*g\nold miss (1-D)*(1-g)\nnew fa (1-D)*g\nnew cr D\nnew cr (1-D)*(1-g)"
)


def simulate_crossed_trials(person_count=30, item_count=24, seed=0):
    """Trials of THRESHOLD_TREE. D rises with age, and g with the condition "b"."""
    rng = np.random.default_rng(seed)
    person, item = np.divmod(np.arange(person_count * item_count), item_count)
    age = rng.normal(40, 10, person_count)[person]
    is_b = item % 2 == 1
    is_old = (item // 2 + person) % 2 == 0
    person_effects = rng.normal(0, 0.4, (2, person_count))[:, person]
    item_effects = rng.normal(0, 0.4, (2, item_count))[:, item]
    means = [0.3 + 0.05 * (age - 40), np.where(is_b, 0.5, -0.5)]
    detects, guesses_old = rng.random((2, len(item))) < ndtr(means + person_effects + item_effects)
    says_old = np.where(detects, is_old, guesses_old)
    return pd.DataFrame(
        {
            "participant": [f"p{index}" for index in person],
            "site": [f"s{index % 3}" for index in person],
            "item": [f"i{index}" for index in item],
            "age": age,
            "condition": np.where(is_b, "b", "a"),
            "tree": np.where(is_old, "old", "new"),
            "response": np.array(["cr", "fa", "miss", "hit"])[2 * is_old + says_old],
        }
    )


def specify_trials(trials, **options):
    counts = pd.get_dummies(trials["response"], dtype=int)
    counts = counts.reindex(columns=list(THRESHOLD_TREE.labels), fill_value=0)
    data = trials.drop(columns="response")
    return build_specification(TreeFamily(THRESHOLD_TREE), counts, data, ModelOptions(**options))


def specify_counts(tree, counts, **options):
    data = counts.drop(columns=list(tree.labels)).reset_index()
    counts = counts[list(tree.labels)].reset_index(drop=True)
    return build_specification(TreeFamily(tree), counts, data, ModelOptions(**options))
