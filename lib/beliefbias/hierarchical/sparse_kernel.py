"""Products with a sequence of sparse matrices, called stages, inside a kernel.

A coefficient multiplies long runs of consecutive rows, which vectorize. The remaining entries are
stored one by one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from beliefbias.hierarchical.kernel_op import compile_kernel
from beliefbias.hierarchical.packing_kernel import (
    ENTRIES,
    ENTRY_WEIGHTS,
    RUN_WEIGHTS,
    RUNS,
    STAGES,
    get_segment,
)

MIN_RUN_LENGTH = 8


@dataclass(frozen=True)
class SparseStages:
    """The encoded matrices.

    Attributes
    ----------
    stages
        The index of each stage's first run and first entry, and then the totals.
    runs
        Each run's first row, column, length, and first index in `run_weights`.
    entries
        Each remaining entry's row and column.
    run_weights, entry_weights
        The values.
    """

    stages: np.ndarray
    runs: np.ndarray
    entries: np.ndarray
    run_weights: np.ndarray
    entry_weights: np.ndarray


def encode_stages(matrices: Sequence[sparse.csr_array]) -> SparseStages:
    """Split each matrix into runs and single entries."""
    stages = [(0, 0)]
    runs: list[np.ndarray] = []
    entries: list[np.ndarray] = []
    run_weights: list[np.ndarray] = []
    entry_weights = []
    for matrix in matrices:
        by_column = matrix.tocsc().sorted_indices().tocoo()
        rows, columns, weights = by_column.row, by_column.col, by_column.data
        is_start = (np.diff(rows, prepend=-2) != 1) | (np.diff(columns, prepend=-1) != 0)
        starts = np.flatnonzero(is_start)
        lengths = np.diff(starts, append=len(rows))
        is_long = lengths >= MIN_RUN_LENGTH
        is_in_run = np.repeat(is_long, lengths)
        starts = starts[is_long]
        lengths = lengths[is_long]
        weight_starts = sum(part.size for part in run_weights) + np.cumsum(lengths) - lengths
        runs.append(np.column_stack([rows[starts], columns[starts], lengths, weight_starts]))
        run_weights.append(weights[is_in_run])
        entries.append(np.column_stack([rows, columns])[~is_in_run])
        entry_weights.append(weights[~is_in_run])
        stages.append((stages[-1][0] + len(runs[-1]), stages[-1][1] + len(entries[-1])))
    parts = (runs, entries, run_weights, entry_weights)
    return SparseStages(np.array(stages), *map(np.concatenate, parts))


@compile_kernel()
def multiply_stage(
    reals: np.ndarray, integers: np.ndarray, stage: int, vector: np.ndarray, product: np.ndarray
) -> None:
    """Add ``matrix @ vector`` to `product`."""
    bounds = get_segment(integers, STAGES)[2 * stage :]
    runs = get_segment(integers, RUNS)
    run_weights = get_segment(reals, RUN_WEIGHTS)
    for run in range(bounds[0], bounds[2]):
        row = np.uint64(runs[4 * run])
        value = vector[runs[4 * run + 1]]
        weight_start = np.uint64(runs[4 * run + 3])
        for i in range(np.uint64(runs[4 * run + 2])):
            product[row + i] += run_weights[weight_start + i] * value
    entries = get_segment(integers, ENTRIES)[2 * bounds[1] :]
    weights = get_segment(reals, ENTRY_WEIGHTS)[bounds[1] : bounds[3]]
    for i in range(len(weights)):
        product[np.uint32(entries[2 * i])] += weights[i] * vector[np.uint32(entries[2 * i + 1])]


@compile_kernel()
def multiply_transposed_stage(
    reals: np.ndarray, integers: np.ndarray, stage: int, vector: np.ndarray, product: np.ndarray
) -> None:
    """Add ``matrix.T @ vector`` to `product`."""
    bounds = get_segment(integers, STAGES)[2 * stage :]
    runs = get_segment(integers, RUNS)
    run_weights = get_segment(reals, RUN_WEIGHTS)
    for run in range(bounds[0], bounds[2]):
        row = np.uint64(runs[4 * run])
        weight_start = np.uint64(runs[4 * run + 3])
        total = 0.0
        for i in range(np.uint64(runs[4 * run + 2])):
            total += run_weights[weight_start + i] * vector[row + i]
        product[runs[4 * run + 1]] += total
    entries = get_segment(integers, ENTRIES)[2 * bounds[1] :]
    weights = get_segment(reals, ENTRY_WEIGHTS)[bounds[1] : bounds[3]]
    for i in range(len(weights)):
        product[np.uint32(entries[2 * i + 1])] += weights[i] * vector[np.uint32(entries[2 * i])]
