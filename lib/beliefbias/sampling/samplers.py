"""Hamiltonian Monte Carlo: nutpie where it is installed, and otherwise PyMC's own NUTS."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Protocol

import numpy as np
import pymc as pm
import xarray as xr

from beliefbias.sampling.settings import RunSettings, resolve_seed

HAS_NUTPIE = find_spec("nutpie") is not None
# nutpie stores every draw, so a run with more values than this goes to a temporary directory.
MAX_VALUES_IN_MEMORY = 30_000_000
# Our names for the sampler's statistics, which are nutpie's, and PyMC's names for them.
STATISTICS = {
    "diverging": "diverging",
    "energy": "energy",
    "n_steps": "n_steps",
    "step_size": "step_size",
    "depth": "tree_depth",
    "logp": "lp",
}

type ProgressCallback = Callable[[int], None]


def sample(
    model: pm.Model,
    *,
    chains: int = 4,
    draws: int = 1000,
    tune: int = 500,
    seed: int | None = None,
    target_accept: float = 0.8,
    cores: int | None = None,
    progress: bool = False,
) -> xr.DataTree:
    """Sample any PyMC model with NUTS.

    Parameters
    ----------
    model
        The model.
    chains, draws, tune
        The number of chains, and of kept and warm-up draws in each.
    seed
        Repeats the run on the same machine.
    target_accept
        The acceptance rate to which warm-up adapts the step size.
    cores
        The number of chains that run at once. By default the sampler chooses.
    progress
        Whether to show a progress bar.

    Returns
    -------
    xarray.DataTree
        The trace. Its convergence is not checked: see `check_convergence`.
    """
    settings = RunSettings(chains, draws, tune, resolve_seed(seed), cores=cores)
    trace = pm.sample(
        draws,
        tune=tune,
        chains=chains,
        cores=cores,
        random_seed=settings.seed,
        target_accept=target_accept,
        nuts_sampler="nutpie" if HAS_NUTPIE else "pymc",
        progressbar=progress,
        compute_convergence_checks=False,
        model=model,
    )
    _check_complete(trace, chains, draws)
    return trace


def _check_complete(trace: xr.DataTree, chains: int, draws: int) -> None:
    """Re-raise the interrupt that `pm.sample` answers with a partial trace."""
    sizes = trace["posterior"].sizes
    if sizes["chain"] < chains or sizes["draw"] < draws:
        raise KeyboardInterrupt


@dataclass(frozen=True)
class Chain:
    """One chain of a model whose only free variable is a vector.

    Attributes
    ----------
    positions
        The draws, of shape (draw, coordinate).
    statistics
        An array over draws for each key of `STATISTICS`.
    """

    positions: np.ndarray
    statistics: dict[str, np.ndarray]


class Sampler(Protocol):
    """A model whose only free variable is a vector, prepared for repeated runs on new data."""

    def run_chains(
        self, data: Mapping[str, np.ndarray], settings: RunSettings, on_progress: ProgressCallback
    ) -> Iterator[Chain]:
        """Yield each chain in turn, so that only one need be in memory.

        Parameters
        ----------
        data
            A value for each `pm.Data` of the model.
        settings
            The settings of the run.
        on_progress
            Receives the number of draws so far, over all chains and with warm-up.
        """


class NutpieSampler(Sampler):
    """nutpie, with trajectories of a fixed length.

    The U-turn criterion follows the many person-level coordinates, and would end a trajectory
    too early for the few population-level ones.
    """

    def __init__(self, model: pm.Model) -> None:
        import nutpie

        self.variable_name = model.free_RVs[0].name
        self.compiled_model = nutpie.compile_pymc_model(model)

    def run_chains(
        self, data: Mapping[str, np.ndarray], settings: RunSettings, on_progress: ProgressCallback
    ) -> Iterator[Chain]:
        import nutpie

        def report_progress(chains: list[nutpie.ChainProgress]) -> None:
            on_progress(sum(chain.finished_draws for chain in chains))

        draw_count = settings.chains * settings.iteration_count
        is_large = draw_count * self.compiled_model.n_dim > MAX_VALUES_IN_MEMORY
        with tempfile.TemporaryDirectory(prefix="beliefbias-") as directory:
            # A blocking call would answer an interrupt with a partial trace.
            run = nutpie.sample(
                self.compiled_model.with_data(**data),
                chains=settings.chains,
                draws=settings.draws * settings.thin,
                tune=settings.tune,
                seed=settings.seed,
                cores=settings.cores,
                target_accept=settings.target_accept,
                maxdepth=settings.depth,
                check_turning=False,
                save_warmup=False,
                progress_bar=False,
                progress_callback=report_progress,
                zarr_store=nutpie.zarr_store.LocalStore(directory) if is_large else None,
                blocking=False,
            )
            try:
                trace = run.wait()
            except KeyboardInterrupt:
                run.cancel()
                raise
            for index in range(settings.chains):
                statistics = {name: name for name in STATISTICS}
                yield _extract_chain(trace, index, self.variable_name, statistics, settings.thin)


class PyMCSampler(Sampler):
    """PyMC's own NUTS, one chain at a time in this process."""

    def __init__(self, model: pm.Model) -> None:
        self.model = model

    def run_chains(
        self, data: Mapping[str, np.ndarray], settings: RunSettings, on_progress: ProgressCallback
    ) -> Iterator[Chain]:
        finished_draws = 0

        def report_progress(**_: object) -> None:
            nonlocal finished_draws
            finished_draws += 1
            on_progress(finished_draws)

        pm.set_data(dict(data), model=self.model)
        step = pm.NUTS(
            target_accept=settings.target_accept,
            max_treedepth=settings.depth,
            early_max_treedepth=settings.depth,
            model=self.model,
        )
        variable = self.model.free_RVs[0]
        for rng in np.random.default_rng(settings.seed).spawn(settings.chains):
            trace = pm.sample(
                settings.draws * settings.thin,
                tune=settings.tune,
                chains=1,
                step=step,
                initvals={variable.name: rng.uniform(-1, 1, variable.type.shape)},
                random_seed=rng,
                quiet=True,
                compute_convergence_checks=False,
                callback=report_progress,
                model=self.model,
            )
            _check_complete(trace, 1, settings.draws * settings.thin)
            yield _extract_chain(trace, 0, variable.name, STATISTICS, settings.thin)


def _extract_chain(
    trace: xr.DataTree, index: int, variable_name: str, statistics: Mapping[str, str], thin: int
) -> Chain:
    """Load one chain's thinned draws. `statistics` maps our names to the trace's."""
    kept = (index, slice(thin - 1, None, thin))
    positions = np.ascontiguousarray(trace["posterior"].dataset[variable_name][kept].values)
    sample_stats = trace["sample_stats"].dataset
    return Chain(
        positions, {name: sample_stats[key][kept].values for name, key in statistics.items()}
    )


def compile_sampler(model: pm.Model) -> Sampler:
    """Prepare the fastest installed sampler for a model whose only free variable is a vector."""
    return NutpieSampler(model) if HAS_NUTPIE else PyMCSampler(model)
