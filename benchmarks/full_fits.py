"""Full fits to check the pooled approximation against: python benchmarks/full_fits.py

Simulates studies person by person, keeps the first that resemble Winiger et al.'s results, and
fits the latent-trait model to each. Writes data/full_fits.csv, which the chapter on power reads.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from beliefbias import mpt
from beliefbias.claims import winiger
from beliefbias.design import consistency
from beliefbias.mpt.ternary import PAIRS, TREE, WIDTHS

OUTPUT_PATH = Path(__file__).parents[1] / "data/full_fits.csv"
FIT_COUNT = 6
PRIOR_DRAW_COUNT = 200_000
REPLICATE_COUNT = 200
SEED = 2018


def generate_studies(rng: np.random.Generator) -> Iterator[pd.DataFrame]:
    """Yield at most one matching table of people's counts for each accepted truth."""
    published = winiger.tabulate_bayes_factors().loc["medium"]
    candidates = consistency.simulate_candidates(PRIOR_DRAW_COUNT, winiger.GUESSES, seed=rng)
    for _, values in candidates.select(published).truth.iterrows():
        replicates = [
            mpt.simulate(TREE, values, consistency.PEOPLE, consistency.TRIALS_PER_TREE, seed=rng)
            for _ in range(REPLICATE_COUNT)
        ]
        pooled = pd.DataFrame([counts.sum() for counts in replicates])
        pooled = pooled[consistency.matches_description(pooled)]
        truth = pd.DataFrame(dict(values), pooled.index)
        matches = consistency.analyze_studies(truth, pooled, winiger.GUESSES).select(published)
        if len(matches.counts):
            yield replicates[matches.counts.index[0]]


def fit_study(counts: pd.DataFrame) -> dict[str, float]:
    """Fit under the medium prior. The other priors' factors come from the reweighted curves."""
    fit = mpt.fit_latent(TREE, counts, within=PAIRS, draws=500, seed=SEED, cores=1)
    row = counts.sum().to_dict() | fit.parameters.loc[list(winiger.GUESSES), "mean"].to_dict()
    for name, curve in fit.curves.groupby("parameter", sort=False):
        for prior, width in WIDTHS.items():
            log_bf10 = np.interp(np.log(width), np.log(curve["width"]), np.log(curve["bf10"]))
            row[f"bf10_{name}_{prior}"] = np.exp(log_bf10)
        row[f"log_error_{name}"] = fit.bayes_factors.loc[name, "log_error"]
    return row


def main() -> None:
    rows = []
    for counts in islice(generate_studies(np.random.default_rng(SEED)), FIT_COUNT):
        rows.append(fit_study(counts))
        pd.DataFrame(rows).to_csv(OUTPUT_PATH, index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
