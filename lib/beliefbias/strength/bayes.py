"""The paper's four models in PyMC, built from the functions that the quadrature integrates."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from beliefbias.errors import InputError
from beliefbias.logic import QUANTIFIERS
from beliefbias.strength.catalog import PAPER_MODELS
from beliefbias.strength.data import read_data
from beliefbias.strength.exact import DEFAULT_OBJECTS, argument_strength, validate_object_count
from beliefbias.strength.models import Model, compute_base_rate_strength, mix_guesses
from beliefbias.tables import Renames, Source


def pymc_model(
    model: str = "empirical",
    endorsements: Source | None = None,
    priors: Source | None = None,
    objects: int = DEFAULT_OBJECTS,
    *,
    columns: Renames = None,
    labels: Renames = None,
    sheet: str | None = None,
) -> pm.Model:
    """Build one of the paper's four models in PyMC.

    Parameters
    ----------
    model
        ``"abstract"``, ``"within-iid"``, ``"independent"`` or ``"empirical"``.
    endorsements, priors, objects, columns, labels, sheet
        As for `fit`.

    Returns
    -------
    pymc.Model
        A model with ``phi``, any base rates ``theta``, each cell's probabilities ``p``, and the
        observed counts ``endorsed``.

    Raises
    ------
    InputError
        If `model` is not one of the four, or cannot be fitted to the data.
    """
    if model not in PAPER_MODELS:
        raise InputError(f"model must be one of {', '.join(PAPER_MODELS)}, got {model!r}.")
    definition = PAPER_MODELS[model]
    objects = validate_object_count(objects, definition.max_objects)
    data = read_data(endorsements, priors, columns=columns, labels=labels, sheet=sheet)
    data.validate_for_model(definition, objects)

    counts = data.counts.to_numpy()
    cells = data.counts.index.remove_unused_levels()
    syllogisms, domains = cells.levels
    syllogism_index, domain_index = cells.codes
    coords = {
        "domain": list(domains),
        "property": list("ABC"),
        "conclusion": QUANTIFIERS,
        "cell": [f"{syllogism} {domain}" for syllogism, domain in cells],
    }
    with pm.Model(coords=coords) as generative_model:
        phi = pm.Uniform("phi", 0, 1)
        if definition.needs_prior:
            strength = np.array(
                [
                    argument_strength(data.priors.loc[domain], code, objects)
                    for code, domain in cells
                ]
            )
        else:
            rates = pt.broadcast_to(_add_base_rates(definition), (len(domains), 3))
            a, b, c = (rates[:, index, None, None] for index in range(3))
            by_domain = compute_base_rate_strength(tuple(syllogisms), objects, a, b, c)
            strength = by_domain[domain_index, syllogism_index]
        dims = ("cell", "conclusion")
        p = pm.Deterministic("p", mix_guesses(strength, phi), dims=dims)
        pm.Multinomial("endorsed", n=counts.sum(axis=1), p=p, observed=counts, dims=dims)
    return generative_model


def _add_base_rates(definition: Model) -> pt.TensorVariable:
    """Add ``theta`` to the current model, and return it in a shape that fits (domain, property)."""
    match len(definition.per_domain):
        case 0:
            return pm.Uniform("theta", 0, 1)
        case 1:
            return pm.Uniform("theta", 0, 1, dims="domain")[:, None]
    return pm.Uniform("theta", 0, 1, dims=("domain", "property"))
