"""The names and dimensions in a fit's trace, and the linear predictors that its draws give."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from scipy import sparse

from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.terms import PARTICIPANT

# Checks, cross-validation and person-level estimates use one draw in four, or more in a short run.
MAX_THINNING_STEP = 4
MIN_THINNED_DRAWS = 1000


def _has_row_per_participant(specification: Specification) -> bool:
    return specification.data[PARTICIPANT].is_unique


def build_coordinates(specification: Specification) -> dict[str, list[str] | range]:
    """Return the labels of each dimension of the model."""
    coordinates: dict[str, list[str] | range] = {
        "term": [term.name for term in specification.terms],
        "category": list(specification.family.labels),
        PARTICIPANT: list(specification.data[PARTICIPANT].unique()),
    }
    if not _has_row_per_participant(specification):
        coordinates["observation"] = range(len(specification.data))
    dimensions = build_dimensions(specification)
    for factor, (_, labels) in zip(specification.factors, specification.levels, strict=True):
        for dimension in dimensions[factor.format_name("correlation")]:
            coordinates[dimension] = [effect.name for effect in factor.effects]
        coordinates[dimensions[factor.format_name("z")][1]] = labels
    return coordinates


def build_dimensions(specification: Specification) -> dict[str, list[str]]:
    """Return the dimensions of each variable of the model."""
    row_dimension = PARTICIPANT if _has_row_per_participant(specification) else "observation"
    dimensions = {"effect": ["term"], "counts": [row_dimension, "category"]}
    for factor in specification.factors:
        effect = factor.format_name("parameter")
        level = PARTICIPANT if factor.columns == (PARTICIPANT,) else factor.format_name("level")
        dimensions[factor.format_name("sigma")] = [effect]
        dimensions[factor.format_name("z")] = [effect, level]
        dimensions[factor.format_name("correlation")] = [effect, factor.format_name("other")]
        dimensions[factor.format_name("correlation_root")] = [effect, factor.format_name("other")]
    return dimensions


def select_thinned_draws(trace: xr.DataTree) -> np.ndarray:
    """Return the evenly spaced draw indices of the group ``thinned``."""
    if "thinned" in trace:
        return trace["thinned"].dataset["draw"].values
    sizes = trace["posterior"].sizes
    step = np.clip(sizes["chain"] * sizes["draw"] // MIN_THINNED_DRAWS, 1, MAX_THINNING_STEP)
    return np.arange(0, sizes["draw"], step)


def iterate_coefficients(specification: Specification, trace: xr.DataTree) -> Iterator[np.ndarray]:
    """Yield each thinned draw as a vector over the columns of `Specification.build_matrix`."""
    posterior = {name: array.values for name, array in trace["posterior"].data_vars.items()}
    for chain in range(trace["posterior"].sizes["chain"]):
        for draw in select_thinned_draws(trace):
            parts = [posterior["effect"][chain, draw]]
            for factor in specification.factors:
                sigma = posterior[factor.format_name("sigma")][chain, draw]
                root = posterior[factor.format_name("correlation_root")][chain, draw]
                z = posterior[factor.format_name("z")][chain, draw]
                parts.append(((sigma[:, None] * root) @ z).ravel())
            yield np.concatenate(parts)


def iterate_probabilities(specification: Specification, trace: xr.DataTree) -> Iterator[np.ndarray]:
    """Yield each thinned draw's probabilities, with the shape (row, category)."""
    family = specification.family
    matrix = specification.build_matrix()
    for coefficients in iterate_coefficients(specification, trace):
        linear_predictors = (matrix @ coefficients).reshape(len(family.parameters), -1)
        yield family.compute_probabilities(linear_predictors.T)


def compute_person_predictors(specification: Specification, trace: xr.DataTree) -> xr.Dataset:
    """Return the group ``thinned``: each person's linear predictors, averaged over their trials."""
    merged = specification.merged
    family = merged.family
    participants = merged.participant_matrix
    averages = []
    for weights in (merged.trials @ family.dependencies).T:
        # A person with no trial that depends on a parameter gets the mean over their rows.
        weighted = participants.multiply(weights + 1e-9)
        averages.append(sparse.diags_array(1 / weighted.sum(axis=1)) @ weighted)
    matrix = sparse.block_diag(averages, format="csr") @ merged.build_matrix()
    coordinates: dict[str, np.ndarray | list[str]] = {
        "chain": trace["posterior"].dataset["chain"].values,
        "draw": select_thinned_draws(trace),
        "parameter": list(family.parameters),
        PARTICIPANT: list(merged.participant_counts.index),
    }
    person = np.empty([len(labels) for labels in coordinates.values()], np.float32)
    rows = person.reshape(-1, matrix.shape[0])
    for row, coefficients in zip(rows, iterate_coefficients(merged, trace), strict=True):
        row[:] = matrix @ coefficients
    return xr.Dataset({"person": (list(coordinates), person)}, coordinates)
