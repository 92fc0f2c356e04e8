"""Write data/simulated_class.csv, the class that `beliefbias fit ternary --rehearse` fits."""

import numpy as np
import pandas as pd

from beliefbias import datasets
from beliefbias.mpt import ternary

STUDENT_COUNT = 30
# Belief changes only guessing, by enough for a class of this size to have a chance of showing it.
TRUE_VALUES = {
    "r_vb": 0.4,
    "r_vu": 0.4,
    "r_ib": 0.2,
    "r_iu": 0.2,
    "n_b": 0.15,
    "n_u": 0.15,
    "g_b": 0.85,
    "g_u": 0.3,
}
MEDIAN_TIME_MS = 15_000
FAST_MEDIAN_TIME_MS = 1_300


def simulate_class() -> pd.DataFrame:
    """Simulate eight trials for each student. The last student answers too fast."""
    rng = np.random.default_rng(1)
    trials = ternary.simulate(TRUE_VALUES, STUDENT_COUNT, seed=rng)
    is_fast = trials["participant"] == trials["participant"].iloc[-1]
    median_times = np.where(is_fast, FAST_MEDIAN_TIME_MS, MEDIAN_TIME_MS)
    times = median_times * rng.lognormal(sigma=0.3, size=len(trials))
    return trials.assign(rt_ms=times.round().astype(int), simulated="yes")


if __name__ == "__main__":
    simulate_class().to_csv(datasets.DATA / "simulated_class.csv", index=False)
