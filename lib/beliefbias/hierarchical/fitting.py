"""The steps that every hierarchical fit shares, from a specification to a trace."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypedDict

import xarray as xr

from beliefbias import sampling
from beliefbias.errors import InputError
from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.validation import validate_specification
from beliefbias.sampling.settings import RunSettings


class FitOptions(TypedDict, total=False):
    """The keyword arguments of every hierarchical fit. `mpt.fit_latent` describes them."""

    formula: str | Sequence[str] | None
    prior: Mapping[str, str] | None
    chains: int
    draws: int
    seed: int | None
    test: Collection[str] | None
    loo: bool
    per_person: bool
    label: str
    cores: int | None
    progress: bool


def build_settings(chains: int, draws: int, seed: int | None, cores: int | None) -> RunSettings:
    """Validate a user's sampling options. Pilot runs choose the other settings."""
    return RunSettings(chains, draws, tune=0, seed=sampling.resolve_seed(seed), cores=cores)


def fit_specification(
    specification: Specification,
    settings: RunSettings,
    test: Collection[str] | None = None,
    progress: bool = False,
) -> xr.DataTree:
    """Validate a model, and sample it until it converges.

    Parameters
    ----------
    specification
        The model.
    settings
        The result of `build_settings`.
    test
        The names of the terms that get a Bayes factor. By default, all that can.
    progress
        Whether to show progress bars.

    Raises
    ------
    InputError
        If the data cannot estimate the model.
    ConvergenceError
        If no run converged.
    """
    validate_specification(specification, settings.chains * settings.draws)
    testable = [term.test_name for term in specification.terms if term.test_name]
    test_names = testable if test is None else list(dict.fromkeys(test))
    if not set(test_names) <= set(testable):
        raise InputError(f"test must be a subset of {testable}, got {test_names}.")
    # PyMC and Numba take seconds to import, so bad input is refused first.
    sampling.prepare_caches()
    from beliefbias.hierarchical.inference import sample_posterior

    return sample_posterior(specification, settings, test_names, progress)
