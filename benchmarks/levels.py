"""Coverage and false alarms of the pooled fits when people differ: python benchmarks/levels.py

Writes benchmarks/results/coverage.csv. Every study is simulated from a model that holds for each
person, so each rejection is a false alarm. A tree's intervals are scored against the population
mean of each parameter, and the signal detection interval against a difference of 0.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from beliefbias import mpt, sdt
from beliefbias.design import studies
from beliefbias.mpt.deviance import Deviance
from beliefbias.mpt.inference import estimate_parameters

RECOGNITION = """
old_X hit_X D_X + (1-D_X)*g
old_X miss_X (1-D_X)*(1-g)
new_X alarm_X (1-D_X)*g
new_X reject_X D_X + (1-D_X)*(1-g)
"""
PAIR_CLUSTERING = """
pair together c*r
pair apart (1-c)*u^2
pair one 2*(1-c)*u*(1-u)
pair none c*(1-r) + (1-c)*(1-u)^2
single recalled u
single forgotten 1-u
"""
SOURCE_MONITORING = """
a aa D*d + D*(1-d)*g + (1-D)*b*g
a ab D*(1-d)*(1-g) + (1-D)*b*(1-g)
a an (1-D)*(1-b)
b ba D*(1-d)*g + (1-D)*b*g
b bb D*d + D*(1-d)*(1-g) + (1-D)*b*(1-g)
b bn (1-D)*(1-b)
n na (1-D)*b*g
n nb (1-D)*b*(1-g)
n nn D + (1-D)*(1-b)
"""
# People, and the standard deviation of their probits.
POPULATIONS = [(20, 0.0), (20, 0.7), (60, 0.35), (200, 0.7)]


@dataclass(frozen=True)
class Design:
    """A tree, its median person, and the numbers of trials from which each person's is drawn."""

    tree: mpt.Tree
    medians: dict[str, float]
    trial_counts: tuple[int, ...]
    correlation: float = 0.0


def build_designs() -> dict[str, Design]:
    recognition = mpt.parse_tree(RECOGNITION.replace("X", "1") + RECOGNITION.replace("X", "2"))
    medians = {"D_1": 0.3, "D_2": 0.7, "g": 0.4}
    return {
        "recognition": Design(recognition, medians, (50,)),
        "recognition, correlated": Design(recognition, medians, (50,), correlation=0.5),
        "recognition, unequal trials": Design(recognition, medians, (5, 10, 20, 100)),
        "recognition, near a boundary": Design(recognition, medians | {"D_1": 0.02}, (20,)),
        "recognition, binding order": Design(
            recognition.restrict("D_1<D_2"), medians | {"D_1": 0.7}, (20,)
        ),
        "pair clustering": Design(
            mpt.parse_tree(PAIR_CLUSTERING), {"c": 0.45, "r": 0.6, "u": 0.4}, (20,)
        ),
        "source monitoring": Design(
            mpt.parse_tree(SOURCE_MONITORING), {"D": 0.6, "d": 0.5, "b": 0.35, "g": 0.55}, (16,)
        ),
    }


def measure_tree(
    design: Design, people: int, sd: float, study_count: int, rng: np.random.Generator
) -> dict[str, float]:
    tree = design.tree
    deviance = Deviance(tree)
    probits = ndtri(tree.pack_values(design.medians))
    population_means = ndtr(probits / np.sqrt(1 + sd**2))
    correlations = design.correlation + (1 - design.correlation) * np.eye(len(probits))
    is_covered = []
    is_rejected = []
    for _ in range(study_count):
        theta = ndtr(rng.multivariate_normal(probits, sd**2 * correlations, people))
        trials = rng.choice(design.trial_counts, (people, 1))
        counts = tree.draw_counts(tree.compute_probabilities(theta), trials, rng)
        fit = estimate_parameters(deviance, counts.astype(float))
        lower, upper = fit.parameters[["lower", "upper"]].to_numpy().T
        is_covered.append((lower <= population_means) & (population_means <= upper))
        is_rejected.append(fit.statistics["p"] < 0.05)
    coverage = np.mean(is_covered, axis=0)
    return {
        "min_coverage": coverage.min(),
        "max_coverage": coverage.max(),
        "false_alarms": np.mean(is_rejected),
    }


def simulate_ratings(people: int, sd: float, rng: np.random.Generator) -> pd.DataFrame:
    """Simulate 32 ratings a cell. People differ in bias and accuracy; belief shifts criteria."""
    rows = []
    for participant in range(people):
        bias, accuracy = rng.normal(0, sd, 2)
        for belief, shift in zip(sdt.BELIEFS, [-0.3, 0.3], strict=True):
            criteria = np.linspace(-0.7, 1.7, 5) + bias + shift
            own_accuracy = 1 + accuracy + rng.normal(0, sd / 2)
            counts = rng.multinomial(32, sdt.compute_probabilities(own_accuracy, 1.2, criteria))
            for validity, row in zip(sdt.VALIDITIES, counts, strict=True):
                rows.append([participant, belief, validity, *row])
    ratings = [f"r{rating}" for rating in range(1, 7)]
    return pd.DataFrame(rows, columns=["participant", "believability", "validity", *ratings])


def measure_signal_detection(
    people: int, sd: float, study_count: int, rng: np.random.Generator
) -> dict[str, float]:
    fits = [sdt.fit_counts(simulate_ratings(people, sd, rng)) for _ in range(study_count)]
    intervals = pd.DataFrame([fit.differences.loc["pooled"] for fit in fits])
    coverage = ((intervals["lower"] <= 0) & (intervals["upper"] >= 0)).mean()
    false_alarms = np.mean([fit.pooled["p"] < 0.05 for fit in fits])
    return {"min_coverage": coverage, "max_coverage": coverage, "false_alarms": false_alarms}


def measure_power_test(
    effect: str, people: int, sd: float, study_count: int, rng: np.random.Generator
) -> dict[str, float]:
    values = studies.build_true_values(effect, 0)
    seed = int(rng.integers(2**31))
    counts = studies.simulate_studies(values, people, 64, study_count, sd=sd, seed=seed)
    tests = studies.compute_likelihood_ratio_tests(counts, effect)
    return {"false_alarms": np.mean(tests.p < 0.05)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", default=Path(__file__).parent / "results" / "coverage.csv")
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    rows = {}
    for people, sd in POPULATIONS:
        settings = (people, sd, args.studies, rng)
        for name, design in build_designs().items():
            rows[name, people, sd] = measure_tree(design, *settings)
        rows["signal detection", people, sd] = measure_signal_detection(*settings)
        for effect in ("g", "r"):
            rows[f"power's test of {effect}", people, sd] = measure_power_test(effect, *settings)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["design", "people", "sd"])
    table = table.sort_index().assign(studies=args.studies)
    table.to_csv(args.output, float_format="%.3f")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
