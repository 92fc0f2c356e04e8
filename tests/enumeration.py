"""Argument strength by listing all 8**n situations as Python sets, to test the package against."""

from itertools import product
from math import prod

import numpy as np

from beliefbias import logic

PRIOR = np.random.default_rng(1).dirichlet(np.ones(8))


MEANINGS = {
    "A": lambda x, y: x <= y,
    "E": lambda x, y: not x & y,
    "I": lambda x, y: bool(x & y),
    "O": lambda x, y: not x <= y,
    "S": lambda x, y: bool(x & y) and not x <= y,
    "M": lambda x, y: 2 * len(x & y) > len(x),
    "F": lambda x, y: 2 * len(x & y) < len(x),
}


def enumerate_worlds(prior, n, nonempty=True):
    """All 8**n situations, as a probability and a set of objects for each term."""
    for types in product(range(8), repeat=n):
        sets = {
            term: {k for k, t in enumerate(types) if f"{t:03b}"[i] == "1"}
            for i, term in enumerate("ABC")
        }
        if all(sets.values()) or not nonempty:
            yield prod(prior[t] for t in types), sets


def are_premises_true(code, sets):
    pairs = zip(code[:2], logic.FIGURES[code[2]], strict=True)
    return all(MEANINGS[q](sets[x], sets[y]) for q, (x, y) in pairs)


def enumerate_strength(situations, code, options="AEIO"):
    total = np.zeros(len(options))
    for probability, sets in situations:
        if are_premises_true(code, sets):
            conclusions = np.array([MEANINGS[q](sets["C"], sets["A"]) for q in options])
            total += probability * conclusions / conclusions.sum()
    return total / total.sum()
