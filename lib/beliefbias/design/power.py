"""How often a ternary study of a given size would detect a difference, by simulating it."""

import itertools
import warnings
from collections.abc import Iterable
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from beliefbias import sampling
from beliefbias.design import studies
from beliefbias.errors import InputError
from beliefbias.results import Result

METHODS = {
    "lrt": "a likelihood-ratio test of pooled counts at 5%, adjusted for how people differ",
    "bayes": "BF10 above 3",
}
DEFAULT_SIMULATIONS = {"lrt": 1000, "bayes": 20}
TARGET = 0.8
MAX_PEOPLE = 50_000
MAX_TRIALS = 100_000
MAX_STUDIES = 1_000_000
MAX_SD = 10
PEOPLE_PER_JOB = 100_000


class Cell(NamedTuple):
    """One combination of the settings that `power` varies."""

    difference: float
    people: int
    trials: int


def _format_sample_size(sizes: np.ndarray, powers: np.ndarray) -> str:
    """Interpolate the size at which power first reaches the target, to two digits."""
    if not (powers >= TARGET).any():
        return f"over {sizes[-1]}"
    index = int(np.argmax(powers >= TARGET))
    if index == 0:
        return f"{sizes[0]} or fewer"
    bracket = slice(index - 1, index + 1)
    size = np.exp(np.interp(TARGET, powers[bracket], np.log(sizes[bracket])))
    return f"about {float(f'{size:.2g}'):.0f}"


@dataclass(frozen=True)
class Power(Result):
    """The result of `power`.

    Attributes
    ----------
    table
        A row for each cell, with the share of studies that found the effect (`power`) and its
        standard error (`error`). At a difference of 0, that share is the false-alarm rate.
    effect, method, sd, seed
        The settings.
    """

    table: pd.DataFrame
    effect: str
    method: str
    sd: float
    seed: int

    def needed(self) -> pd.DataFrame:
        """Return the people needed for 80% power, interpolated between the simulated sizes."""
        curves = self.table[self.table["difference"] != 0].groupby(["difference", "trials"])
        rows = [
            (*key, _format_sample_size(curve["people"].to_numpy(), curve["power"].to_numpy()))
            for key, curve in curves
        ]
        return pd.DataFrame(rows, columns=["difference", "trials", "people"])

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables, keyed by title."""
        is_null = self.table["difference"] == 0
        result = {
            f"Simulated power to find a difference in {self.effect}": self.table[~is_null],
            "Simulated false alarms": self.table[is_null].rename(columns={"power": "rate"}),
            f"People needed for {TARGET:.0%} power, by simulation": self.needed(),
        }
        return {title: table for title, table in result.items() if len(table)}

    def notes(self) -> list[str]:
        """Return the assumptions, as sentences."""
        values = studies.build_true_values(self.effect, 0)
        baseline = ", ".join(f"{name} {value:g}" for name, value in values.items())
        notes = [
            f"A study finds the effect by {METHODS[self.method]}. `error` is the standard error.",
            f"With no difference, the median person has {baseline}. A difference is believable "
            f"minus unbelievable. People differ by {self.sd:g} sd on the probit scale.",
        ]
        if self.table["failed"].any():
            notes.append("Fits that did not converge count as misses.")
        notes.append(f"The seed was {self.seed}.")
        return notes

    def collect_fields(self) -> dict[str, object]:
        """Return the fields of `to_dict`, other than the notes."""
        return {
            "effect": self.effect,
            "method": self.method,
            "sd": self.sd,
            "seed": self.seed,
            "cells": self.table.to_dict("records"),
            "needed": self.needed().to_dict("records"),
        }


def _run_studies(
    method: str, effect: str, sd: float, cell: Cell, study_count: int, seed: int
) -> np.ndarray:
    """Simulate and test studies. Return 1 for each detection, and NaN for each failed fit."""
    values = studies.build_true_values(effect, cell.difference)
    counts = studies.simulate_studies(
        values, cell.people, cell.trials, study_count, sd=sd, seed=seed
    )
    if method == "lrt":
        return (studies.compute_likelihood_ratio_tests(counts, effect).p < 0.05).astype(float)
    factors = np.array([studies.compute_bayes_factor(study, effect, seed) for study in counts])
    return np.where(np.isnan(factors), np.nan, factors > 3)


def _validate_settings(effect: str, cells: list[Cell], simulations: int, sd: float) -> None:
    """Reject bad settings here, so that they do not fail in a worker."""
    if effect not in studies.EFFECTS:
        raise InputError(f"effect must be one of {', '.join(studies.EFFECTS)}, got {effect!r}.")
    if not 0 < simulations * len(cells) <= MAX_STUDIES:
        raise InputError(
            f"simulations times the {len(cells)} combinations must be in [1, {MAX_STUDIES:,}], "
            f"got {simulations * len(cells):,}."
        )
    if not 0 <= sd <= MAX_SD:
        raise InputError(f"sd must be in [0, {MAX_SD}], got {sd:g}.")
    for difference, people, trials in cells:
        studies.build_true_values(effect, difference)
        if not (isinstance(people, int) and 2 <= people <= MAX_PEOPLE):
            raise InputError(f"people must be an integer in [2, {MAX_PEOPLE:,}], got {people}.")
        if not (0 < trials <= MAX_TRIALS and trials % studies.PROBLEM_KIND_COUNT == 0):
            raise InputError(
                f"trials must be a multiple of 4 in [4, {MAX_TRIALS:,}], got {trials}."
            )


def _plan_jobs(method: str, cell: Cell, simulations: int, seed: int) -> list[tuple[int, int]]:
    """Split a cell's studies into jobs. Return each job's number of studies and its seed."""
    batch_size = PEOPLE_PER_JOB // cell.people if method == "lrt" else 1
    sizes = [
        len(batch) for batch in itertools.batched(range(simulations), batch_size, strict=False)
    ]
    entropy = [seed, round((1 + cell.difference) * 1e9), cell.people, int(cell.trials)]
    seeds = np.random.SeedSequence(entropy).generate_state(len(sizes)).tolist()
    return list(zip(sizes, seeds, strict=True))


def _get_local_executor() -> Executor:
    from loky import get_reusable_executor

    # loky mistakes a worker's import of PyMC for a memory leak. The restart loses no job.
    warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
    return get_reusable_executor(env={"OPENBLAS_NUM_THREADS": "1"})


def _summarize_outcomes(outcomes: dict[Cell, list[float]]) -> pd.DataFrame:
    detections = np.array(list(outcomes.values()))
    study_count = detections.shape[1]
    detection_counts = np.nansum(detections, axis=1)
    return pd.DataFrame(list(outcomes)).assign(
        power=detection_counts / study_count,
        error=studies.compute_rate_error(detection_counts, study_count),
        studies=study_count,
        failed=np.isnan(detections).sum(axis=1),
    )


def _sort_unique(values: float | Iterable[float]) -> list:
    return np.unique(list(values) if isinstance(values, Iterable) else values).tolist()


def power(
    effect: str = "g",
    difference: float | Iterable[float] = 0.2,
    people: int | Iterable[int] = (50, 100, 200, 400, 800, 1600),
    trials: int | Iterable[int] = 8,
    *,
    method: str = "lrt",
    simulations: int | None = None,
    sd: float = 0.5,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Power:
    """Simulate studies for every combination of difference, people and trials, and with none.

    Parameters
    ----------
    effect
        `g`, `r_v`, `r_i`, `n`, or `r` for both reasoning parameters.
    difference
        Believable minus unbelievable, in the median person's probabilities.
    people
        The sample sizes.
    trials
        The trials for each person, in multiples of 4.
    method
        `lrt` for a likelihood-ratio test that allows for differences between people, or `bayes`
        for a latent-trait fit with BF10 > 3, which is far slower.
    simulations
        The studies for each combination. The default is 1,000, or 20 for `bayes`.
    sd
        The standard deviation of people's probits.
    seed
        Repeats the result. Neither the executor nor the other combinations alter a cell.
    executor
        Where the studies run. The default is local processes.
    progress
        Show a progress bar on standard error.

    Returns
    -------
    Power
        The share of studies that found the effect.

    Raises
    ------
    InputError
        If a setting is outside its range.
    """
    if method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, got {method!r}.")
    if simulations is None:
        simulations = DEFAULT_SIMULATIONS[method]
    differences = sorted({0.0, *_sort_unique(difference)})
    combinations = itertools.product(differences, _sort_unique(people), _sort_unique(trials))
    cells = list(itertools.starmap(Cell, combinations))
    _validate_settings(effect, cells, simulations, sd)
    seed = sampling.resolve_seed(seed)
    if executor is None:
        executor = _get_local_executor()

    jobs = {}
    outcomes: dict[Cell, list[float]] = {cell: [] for cell in cells}
    try:
        for cell in cells:
            for study_count, job_seed in _plan_jobs(method, cell, simulations, seed):
                job = executor.submit(_run_studies, method, effect, sd, cell, study_count, job_seed)
                jobs[job] = cell
        for job in tqdm(as_completed(jobs), "Simulating", len(jobs), disable=not progress):
            outcomes[jobs[job]].extend(job.result())
    finally:
        for job in jobs:
            job.cancel()
    return Power(_summarize_outcomes(outcomes), effect, method, sd, seed)
