"""The trees and the simulated studies that the benchmarks fit."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from beliefbias import mpt

TERNARY_VALUES = {"r_vb": 0.4, "r_vu": 0.34, "r_ib": 0.15, "r_iu": 0.19}
TERNARY_VALUES |= {"n_b": 0.1, "n_u": 0.1, "g_b": 0.7, "g_u": 0.4}

# Source monitoring, with related and unrelated new items. It played no part in tuning.
SOURCE_TREE = mpt.parse_tree(
    "\n".join(
        f"{t} {t}_{own} D*d_{own}\n{t} {t}_a D*(1-d_{own})*g\n{t} {t}_b D*(1-d_{own})*(1-g)"
        for t, own in (("A", "a"), ("B", "b"))
    )
    + "\nrelated related_new D\nunrelated unrelated_new D\n"
    + "\n".join(
        f"{t} {t}_a (1-D)*b*g\n{t} {t}_b (1-D)*b*(1-g)\n{t} {t}_new (1-D)*(1-b)"
        for t in ("A", "B", "related", "unrelated")
    )
)
SOURCE_VALUES = {"D": 0.5, "d_a": 0.6, "d_b": 0.4, "b": 0.45, "g": 0.55}
SOURCE_PAIRS = {"d": ("d_a", "d_b")}

# Recognition with an "unsure" answer, which the crossed benchmark fits.
RECOGNITION_TREE = mpt.parse_tree("""
old  old     Do
old  old     (1-Do)*(1-g1)*g2
old  unsure  (1-Do)*g1
old  new     (1-Do)*(1-g1)*(1-g2)
new  old     (1-Dn)*(1-g1)*g2
new  unsure  (1-Dn)*g1
new  new     (1-Dn)*(1-g1)*(1-g2)
new  new     Dn
""")
CROSSED_FORMULA = "race + (race|participant) + (1|item)"


def simulate_recognition(person_count: int, item_count: int, seed: int) -> pd.DataFrame:
    """Simulate trials in which everyone sees every item, half of them as old."""
    rng = np.random.default_rng(seed)
    person, item = np.divmod(np.arange(person_count * item_count), item_count)
    race = np.where(item % 2, 1, -1)
    is_old = (item // 2 + person) % 2 == 0
    intercepts = np.array([-0.3, 0.2, -1.0, -0.3]) + rng.normal(0, 0.6, (person_count, 4))
    slopes = np.array([0.3, 0, 0, -0.1]) + rng.normal(0, 0.15, (person_count, 4))
    item_effects = rng.normal(0, 0.4, (item_count, 4))
    probits = intercepts[person] + slopes[person] * race[:, None] + item_effects[item]
    detects_new, detects_old, is_unsure, guesses_old = (rng.random(probits.shape) < ndtr(probits)).T
    tree = np.where(is_old, "old", "new")
    detects = np.where(is_old, detects_old, detects_new)
    response = np.select([detects, is_unsure, guesses_old], [tree, "unsure", "old"], "new")
    columns = {"participant": person, "item": item, "race": np.where(race > 0, "b", "a")}
    return pd.DataFrame(columns | {"tree": tree, "response": response})
