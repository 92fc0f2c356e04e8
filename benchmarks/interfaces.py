"""Time every command, function and chapter: python benchmarks/interfaces.py [commands] [chapters]

Each command runs in a new process, on simulated input of the usual size and of ten times that.
Its function is timed in the same process, from the moment that the command calls it.
"""

import argparse
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import studies
from measurement import measure_process, write_results

from beliefbias import datasets, mpt
from beliefbias.mpt import ternary

ROOT = Path(__file__).parents[1]
SIZES = {"Usual": 1, "×10": 10}
# The command itself, with a timer around the function that it calls.
TIMED_COMMAND = """
import sys, time
from beliefbias import cli
from beliefbias.cli import commands
name, seconds = sys.argv[1], float("nan")
function = getattr(commands, name, None)
def call_timed(arguments):
    global seconds
    start = time.perf_counter()
    result = function(arguments)
    seconds = time.perf_counter() - start
    return result
setattr(commands, name, call_timed)
status = cli.main(sys.argv[2:])
print(seconds)
sys.exit(status)
"""


@dataclass(frozen=True)
class Job:
    description: str
    function_name: str
    arguments: str


def write_inputs(directory: Path, scale: int) -> list[Job]:
    """Write input of `scale` times the usual size, and return the commands that read it."""
    answers = ternary.simulate(studies.TERNARY_VALUES, 100 * scale, 64, seed=scale)
    lowest_ratings = answers["response"].map({"no": 1, "dont_know": 3, "yes": 5})
    ratings = lowest_ratings + np.random.default_rng(scale).integers(2, size=len(answers))
    answers.assign(response=ratings).to_csv(directory / "ratings.csv", index=False)
    counts = mpt.simulate(studies.SOURCE_TREE, studies.SOURCE_VALUES, 40 * scale, 16, seed=scale)
    counts.to_csv(directory / "counts.csv")
    (directory / "model.eqn").write_text(str(studies.SOURCE_TREE))
    patterns = datasets.patterns()
    trials = patterns.loc[patterns.index.repeat(patterns["trials"])].drop(columns="trials")
    trials = trials.sample(len(trials) * scale, replace=True, random_state=scale, ignore_index=True)
    trials.to_csv(directory / "endorsements.csv")
    fit_strength = "fit strength endorsements.csv"
    fit_mpt = "fit mpt model.eqn counts.csv"
    return [
        Job("--help", "none", "--help"),
        Job(f"judge, {4 * scale} objects", "run_judge", f"judge AI1 --objects {4 * scale}"),
        Job(f"fit strength, {len(trials):,} trials", "run_fit_strength", fit_strength),
        Job("--model independent", "run_fit_strength", f"{fit_strength} --model independent"),
        Job("--model endorsement", "run_fit_strength", f"{fit_strength} --model endorsement"),
        Job("compare", "run_compare", "compare endorsements.csv"),
        Job(f"fit sdt, {len(answers):,} trials", "run_fit_sdt", "fit sdt ratings.csv"),
        Job(f"fit mpt, {len(counts)} people", "run_fit_mpt", fit_mpt),
        Job("--per-person", "run_fit_mpt", f"{fit_mpt} --per-person"),
        Job("--method latent-trait", "run_fit_mpt", f"{fit_mpt} --method latent-trait --seed 1"),
        Job(
            f"stimuli, {100 * scale} lists", "run_stimuli", f"stimuli --participants {100 * scale}"
        ),
        Job(
            f"power, {100 * scale} a cell",
            "run_power",
            f"power --simulations {100 * scale} --seed 1",
        ),
        Job("reproduce", "run_reproduce", "reproduce"),
    ]


def time_commands() -> None:
    rows: dict[int, dict[str, object]] = {}
    for size_name, scale in SIZES.items():
        with tempfile.TemporaryDirectory() as name:
            for index, job in enumerate(write_inputs(Path(name), scale)):
                arguments = [sys.executable, "-c", TIMED_COMMAND, job.function_name]
                process = measure_process([*arguments, *job.arguments.split()], cwd=Path(name))
                function_seconds = float(process.output.split()[-1])
                seconds = f"{process.seconds:.2f}"
                if not math.isnan(function_seconds):
                    seconds += f" ({function_seconds:.2f})"
                row = rows.setdefault(index, {"Command": f"`{job.description}`"})
                row[f"{size_name}: s"] = seconds
                row[f"{size_name}: MB"] = round(process.megabytes)
    write_results("commands", list(rows.values()))


def time_chapters() -> None:
    """Rerun each chapter under nbval, which also checks it. One that lacks sources is skipped."""
    rows = []
    for path in sorted(ROOT.glob("chapters/*.ipynb")):
        arguments = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", path]
        process = measure_process(arguments, cwd=ROOT)
        if "skipped" not in process.output:
            rows.append({"Chapter": path.stem, "Seconds": round(process.seconds)})
    total = {"Chapter": "All", "Seconds": sum(row["Seconds"] for row in rows)}
    write_results("chapters", [*rows, total])


PARTS = {"commands": time_commands, "chapters": time_chapters}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(PARTS))
    for part in parser.parse_args().parts or PARTS:
        PARTS[part]()
