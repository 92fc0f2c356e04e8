"""Bring a fit that was saved in an earlier format to the current one."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from beliefbias.hierarchical import storage
from beliefbias.hierarchical.checks import compute_checks
from beliefbias.hierarchical.storage import StoredFit
from beliefbias.hierarchical.structure import ModelOptions, build_specification
from beliefbias.hierarchical.terms import PARTICIPANT
from beliefbias.mpt.family import TreeFamily


def migrate_format_1(stored: StoredFit, family: TreeFamily) -> StoredFit:
    """Add what format 2 has, and keep everything that was stored.

    Format 1 has person-level draws only in the group ``thinned``, so ``z`` is NaN at the others.
    """
    trace = stored.trace
    record = stored.record
    data = pd.DataFrame({PARTICIPANT: trace["observed_data"].dataset[PARTICIPANT].values.tolist()})
    group = "group" if len(set(record["groups"])) > 1 else None
    if group:
        data[group] = record["groups"]
    options = ModelOptions(record["within"], group, record["delta_sd"])
    specification = build_specification(family, stored.counts, data, options)

    posterior = trace["posterior"].to_dataset()
    root = np.linalg.cholesky(posterior["correlation"].values)
    person = trace["thinned"].dataset["person"]
    draws = person["draw"].values
    group_indices, _ = pd.factorize(pd.Series(record["groups"]))
    z = np.full((*root.shape[:3], len(data)), np.nan, np.float32)
    for chain in range(len(z)):
        deviations = (
            person.values[chain] - posterior["mean"].values[chain, draws][..., group_indices]
        )
        standardized = deviations / posterior["sigma"].values[chain, draws][..., None]
        z[chain, draws] = np.linalg.solve(root[chain, draws], standardized)
    trace["posterior"] = posterior.assign(
        correlation_root=(posterior["correlation"].dims, root), z=(person.dims, z)
    ).assign_coords({PARTICIPANT: person[PARTICIPANT]})
    person_p = compute_checks(specification, trace, record["seed"])["person_p"]
    trace["checks"] = trace["checks"].to_dataset().assign(person_p=person_p)
    trace["constant_data"] = storage.encode_data(data)

    additions = {
        "options": asdict(options),
        "columns": list(data.columns),
        "remarks": [*record["remarks"], *family.tree.notes()],
        "per_person": False,
        "has_loo": False,
    }
    return StoredFit(trace, record | additions)
