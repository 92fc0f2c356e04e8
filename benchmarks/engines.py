"""Fit one table with one engine, and print its effective draws and CPU seconds as JSON.

`sampler.py` runs this in a new process for each measurement.
"""

import argparse
import json
from pathlib import Path

import studies
from arviz_stats.base import array_stats

from beliefbias import mpt, tables
from beliefbias.hierarchical.formulas import list_formula_columns
from beliefbias.hierarchical.structure import ModelOptions, build_specification
from beliefbias.mpt import ternary
from beliefbias.mpt.family import TreeFamily

MODELS = {
    "ternary": (ternary.TREE, ModelOptions(ternary.PAIRS)),
    "source": (studies.SOURCE_TREE, ModelOptions(studies.SOURCE_PAIRS)),
    "crossed": (studies.RECOGNITION_TREE, ModelOptions(formulas=[studies.CROSSED_FORMULA])),
}


def fit_table(engine: str, model: str, path: Path, chains: int, draws: int, seed: int) -> dict:
    tree, options = MODELS[model]
    if engine == "beliefbias":
        structure = {"within": options.within, "formula": options.formulas}
        fit = mpt.fit_latent(
            tree, path, chains=chains, draws=draws, seed=seed, test=(), **structure
        )
        result = {
            "ess": fit.coefficients["ess_bulk"].min(),
            "cpu_seconds": fit.trace["sample_stats"].attrs["cpu_seconds"],
        }
        # The peak memory of a crossed fit includes its cross-validation.
        return result | {"elpd": fit.loo.elpd} if options.formulas else result

    import peers

    predictors, identifiers = list_formula_columns(options.formulas)
    table = tables.read_observations(
        path, tree.categories, tree.labels, predictors=predictors, keep=identifiers
    )
    specification = build_specification(TreeFamily(tree), table.data, table.other, options)
    run_peer = peers.run_pymc if engine == "pymc" else peers.run_stan
    run = run_peer(specification, chains, draws, seed)
    ess = array_stats.ess(run.draws, chain_axis=0, draw_axis=1)
    return {"ess": ess.min(), "cpu_seconds": run.cpu_seconds}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["beliefbias", "pymc", "stan"])
    parser.add_argument("model", choices=list(MODELS))
    parser.add_argument("path", type=Path)
    for name in ("chains", "draws", "seed"):
        parser.add_argument(name, type=int)
    print(json.dumps(fit_table(**vars(parser.parse_args()))))
