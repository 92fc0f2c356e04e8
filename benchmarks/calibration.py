"""Simulation-based calibration: python benchmarks/calibration.py [DESIGN ...] [--studies N]

Draw parameters and data from a model's prior, and fit the data. If the fit is right, the rank of
each true value among its posterior draws is uniform. The truth comes from the generative PyMC
model, and the draws from the compiled sampler, so this checks each against the other.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pymc as pm
import studies
from loky import get_reusable_executor
from measurement import RESULTS_DIRECTORY, write_results
from scipy.stats import chisquare
from tqdm import tqdm

from beliefbias import mpt, tables
from beliefbias.errors import ConvergenceError
from beliefbias.hierarchical.fitting import build_settings, fit_specification
from beliefbias.hierarchical.model import build_model
from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.structure import ModelOptions, build_specification
from beliefbias.mpt import ternary
from beliefbias.mpt.family import TreeFamily
from beliefbias.sdt.hierarchical import specify_model

BIN_COUNT = 10
CHAINS = 2
DRAWS = 500


def specify_ternary() -> Specification:
    """40 people with 16 trials. Only the numbers of trials are used."""
    counts = mpt.simulate(ternary.TREE, studies.TERNARY_VALUES, 40, 4, seed=0)
    data = counts.index.to_frame(index=False)
    counts = counts.reset_index(drop=True)
    return build_specification(TreeFamily(ternary.TREE), counts, data, ModelOptions(ternary.PAIRS))


def specify_crossed_tree() -> Specification:
    """16 people crossed with 24 items."""
    tree = studies.RECOGNITION_TREE
    trials = studies.simulate_recognition(16, 24, seed=0)
    table = tables.read_observations(
        trials, tree.categories, tree.labels, predictors=["race"], keep=["item"]
    )
    options = ModelOptions(formulas=["race + (1|participant) + (1|item)"])
    return build_specification(TreeFamily(tree), table.data, table.other, options)


def specify_crossed_ratings() -> Specification:
    """16 people crossed with 24 items, on a scale of 4 ratings, with the default formulas."""
    person, item = np.divmod(np.arange(16 * 24), 24)
    is_valid = item % 2 == 1
    trials = pd.DataFrame(
        {
            "participant": person,
            "item": item,
            "validity": np.where(is_valid, "valid", "invalid"),
            "believability": np.where((item // 2 + person) % 2, "believable", "unbelievable"),
            "response": np.random.default_rng(0).integers(1, 4, len(item)) + is_valid,
        }
    )
    return specify_model(trials, [], {}, scale=(1, 4))[0]


DESIGNS: dict[str, Callable[[], Specification]] = {
    "ternary": specify_ternary,
    "crossed-tree": specify_crossed_tree,
    "crossed-ratings": specify_crossed_ratings,
}


def compute_ranks(design: str, truth: dict[str, np.ndarray], seed: int) -> list[dict]:
    """Return the share of draws below each true value. A fit that fails to converge has none."""
    template = DESIGNS[design]()
    counts = pd.DataFrame(truth["counts"], columns=template.counts.columns)
    specification = replace(template, counts=counts)
    try:
        trace = fit_specification(specification, build_settings(CHAINS, DRAWS, seed, 1), test=())
    except ConvergenceError:
        return []

    def compute_shares(name: str) -> np.ndarray:
        return (trace["posterior"][name].values < truth[name]).mean(axis=(0, 1))

    ranks = []
    for term, rank in zip(specification.terms, compute_shares("effect"), strict=True):
        ranks.append((f"{term.kind.name.lower()}s", rank))
    for factor in specification.factors:
        ranks += [("sds", rank) for rank in compute_shares(factor.format_name("sigma"))]
        if len(factor.effects) > 1:
            shares = compute_shares(factor.format_name("correlation"))
            ranks += [("correlations", rank) for rank in shares[np.tril_indices_from(shares, -1)]]
    return [
        {"study": seed, "kind": kind, "index": index, "rank": rank}
        for index, (kind, rank) in enumerate(ranks)
    ]


def summarize_ranks(design: str, ranks: pd.DataFrame, study_count: int) -> list[dict]:
    rows = []
    for kind, table in ranks.groupby("kind", sort=False):
        # Ranks within a study are correlated, so the standard error is over studies.
        study_means = table.groupby("study")["rank"].mean()
        p_values = [
            chisquare(np.histogram(values, BIN_COUNT, (0, 1))[0]).pvalue
            for _, values in table.groupby("index")["rank"]
        ]
        distances = (table["rank"] - 0.5).abs()
        rows.append(
            {
                "Design": design,
                "Parameters": f"{kind} ({len(p_values)})",
                "Converged": f"{len(study_means):,} of {study_count:,}",
                "Mean rank": f"{study_means.mean():.3f} ± {study_means.sem():.3f}",
                "In 50%": f"{(distances < 0.25).mean():.3f}",
                "In 95%": f"{(distances < 0.475).mean():.3f}",
                "Uniformity p": f"{1 - (1 - min(p_values)) ** len(p_values):.2f}",
            }
        )
    return rows


def calibrate_design(design: str, study_count: int, worker_count: int | None) -> list[dict]:
    prior = pm.sample_prior_predictive(
        study_count, model=build_model(DESIGNS[design]()), random_seed=0
    )
    variables = {**prior["prior"].data_vars, **prior["prior_predictive"].data_vars}
    truths = [
        {name: array.values[0, study] for name, array in variables.items()}
        for study in range(study_count)
    ]
    executor = get_reusable_executor(worker_count)
    results = executor.map(compute_ranks, [design] * study_count, truths, range(study_count))
    ranks = pd.DataFrame([row for rows in tqdm(results, total=study_count) for row in rows])
    return summarize_ranks(design, ranks, study_count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", nargs="*", choices=list(DESIGNS))
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    for name in arguments.designs or DESIGNS:
        rows = calibrate_design(name, arguments.studies, arguments.workers)
        stored = pd.read_csv(RESULTS_DIRECTORY / "calibration.csv", dtype=str).to_dict("records")
        write_results("calibration", [row for row in stored if row["Design"] != name] + rows)
