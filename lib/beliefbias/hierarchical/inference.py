"""Sample a specification until it converges, and then add its checks and Bayes factors."""

import logging
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats
from threadpoolctl import threadpool_limits

from beliefbias.errors import ConvergenceError
from beliefbias.hierarchical import runner, savage_dickey
from beliefbias.hierarchical.checks import compute_checks
from beliefbias.hierarchical.density import Density, build_density
from beliefbias.hierarchical.population_kernel import decode_covariance
from beliefbias.hierarchical.quantities import compute_quantities
from beliefbias.hierarchical.runner import Plan, Runner, RunRecord
from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.trace import (
    build_coordinates,
    build_dimensions,
    compute_person_predictors,
)
from beliefbias.sampling import diagnostics
from beliefbias.sampling.settings import RunSettings

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
WINDOW_CHAINS = 2
WINDOW_DRAWS = 400
# The thinning of each attempt at an umbrella window, relative to the main run's.
WINDOW_THIN_FACTORS = (1, 4, 16)


def sample_posterior(
    specification: Specification, settings: RunSettings, test_names: Collection[str], progress: bool
) -> xr.DataTree:
    """Return the complete trace of a fit.

    Parameters
    ----------
    specification
        The model.
    settings
        The chains, draws, seed and cores. Pilot runs choose the rest.
    test_names
        The terms that get a Bayes factor.
    progress
        Whether to show progress bars.

    Raises
    ------
    ConvergenceError
        If no run converged.
    """
    # Chains run in parallel, and each multiplies matrices too small to share among threads.
    with threadpool_limits(1):
        density = build_density(specification)
        chain_runner = Runner(density, settings.seed, progress)
        plan = chain_runner.plan_run(density, replace(settings, tune=runner.TUNE))
        trace, plan = _sample_until_converged(specification, chain_runner, plan)
        trace["thinned"] = compute_person_predictors(specification, trace)
        trace["checks"] = compute_checks(specification, trace, settings.seed)
        if test_names:
            trace["bayes_factors"] = _compute_bayes_factors(
                specification, trace, test_names, chain_runner, plan
            )
    return trace


def _sample_until_converged(
    specification: Specification, chain_runner: Runner, plan: Plan
) -> tuple[xr.DataTree, Plan]:
    attempt = 1
    while True:
        settings = plan.settings
        logger.info(
            "Sampling %d chains of %s iterations.", settings.chains, f"{settings.iteration_count:,}"
        )
        trace, record = _sample_trace(specification, chain_runner, plan)
        posterior = {
            str(name): array.values for name, array in trace["posterior"].data_vars.items()
        }
        quantities = compute_quantities(specification, posterior)
        try:
            summary = diagnostics.diagnose_draws({item.name: item.draws for item in quantities})
            diagnostics.check_convergence(summary, trace)
        except ConvergenceError:
            is_hopeless = settings.chains * settings.draws < diagnostics.MIN_ESS
            if is_hopeless or attempt == MAX_ATTEMPTS or settings.thin == runner.MAX_THIN:
                raise
        else:
            return trace, plan
        del trace, posterior
        plan = record.revise_plan(settings)
        if plan.settings.target_accept == settings.target_accept:
            thin = min(max(plan.settings.thin, 2 * settings.thin), runner.MAX_THIN)
            plan = replace(plan, settings=replace(plan.settings, thin=thin))
        attempt += 1
        logger.info("That run did not converge. Starting run %d of %d.", attempt, MAX_ATTEMPTS)


def _sample_trace(
    specification: Specification, chain_runner: Runner, plan: Plan
) -> tuple[xr.DataTree, RunRecord]:
    """Run the chains, and convert their draws to the variables of `model.build_model`."""
    settings = plan.settings
    record = RunRecord(plan.density)
    posterior: dict[str, np.ndarray] = {}
    for index, chain in enumerate(chain_runner.run_chains(plan, "Sampling")):
        record.add_chain(chain)
        for name, draws in decode_positions(specification, plan.density, chain.positions).items():
            if name not in posterior:
                posterior[name] = np.empty((settings.chains, *draws.shape), draws.dtype)
            posterior[name][index] = draws
        del chain

    coordinates = build_coordinates(specification)
    coordinates |= {"chain": range(settings.chains), "draw": range(settings.draws)}
    dimensions = build_dimensions(specification)

    def build_dataset(variables: dict[str, tuple[list[str], np.ndarray]]) -> xr.Dataset:
        dataset = xr.Dataset(variables)
        return dataset.assign_coords({name: coordinates[str(name)] for name in dataset.dims})

    sample_dims = ["chain", "draw"]
    statistics = {name: (sample_dims, record.get_statistic(name)) for name in record.statistics[0]}
    groups = {
        "posterior": build_dataset(
            {name: (sample_dims + dimensions[name], draws) for name, draws in posterior.items()}
        ),
        "sample_stats": build_dataset(statistics).assign_attrs(
            cpu_seconds=chain_runner.cpu_seconds, tune=settings.tune, kept_every=settings.thin
        ),
        "observed_data": build_dataset(
            {"counts": (dimensions["counts"], specification.counts.to_numpy())}
        ),
    }
    return xr.DataTree.from_dict(groups), record


def decode_positions(
    specification: Specification, density: Density, positions: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the generative model's variables at each position, with draws on the first axis."""
    layout = density.layout
    population = density.compute_population_values(positions)
    variables = {"effect": population[:, : layout.term_count]}
    inverse_roots = []
    z_arrays = []
    for index, factor in enumerate(specification.factors):
        sigma_indices, partial_indices = layout.covariance_indices[index]
        sigma, root = decode_covariance(
            population[:, sigma_indices], population[:, partial_indices]
        )
        inverse_roots.append(np.linalg.inv(root) / sigma[:, None, :])
        # Single precision halves the trace, nearly all of which is z.
        z_arrays.append(np.empty((len(positions), *layout.effect_shapes[index]), np.float32))
        variables[factor.format_name("sigma")] = sigma
        variables[factor.format_name("correlation")] = root @ root.mT
        variables[factor.format_name("correlation_root")] = root
        variables[factor.format_name("z")] = z_arrays[-1]
    for draw, position in enumerate(positions):
        values = density.compute_values(position)
        for index, effect_indices in enumerate(layout.effect_indices):
            z_arrays[index][draw] = inverse_roots[index][draw] @ values[effect_indices]
    return variables


def _compute_bayes_factors(
    specification: Specification,
    trace: xr.DataTree,
    test_names: Collection[str],
    chain_runner: Runner,
    plan: Plan,
) -> xr.Dataset:
    """Return each tested term's log BF10 and its error, over the width of its prior."""
    terms = specification.terms
    tested = {term.test_name: index for index, term in enumerate(terms) if term.test_name}
    widths = np.unique([*savage_dickey.WIDTHS, *(terms[i].prior.scale for i in tested.values())])
    draws = np.concatenate(trace["posterior"].dataset["effect"].values)
    curves = []
    for name in test_names:
        index = tested[name]
        term = terms[index]
        # One width applies to all the terms of this kind that share this prior.
        peers = [
            i for i in tested.values() if (terms[i].kind, terms[i].prior) == (term.kind, term.prior)
        ]
        sample_window = partial(
            _sample_umbrella_window, chain_runner, plan, term.name, index, peers
        )
        curves.append(
            savage_dickey.compute_log_bayes_factor(
                draws[:, peers], peers.index(index), term.prior, widths, sample_window
            )
        )
    log_bf10, log_error = np.swapaxes(curves, 0, 1)
    dims = ("parameter", "width")
    variables = {"log_bf10": (dims, log_bf10), "log_error": (dims, log_error)}
    return xr.Dataset(variables, {"parameter": list(test_names), "width": widths})


def _sample_umbrella_window(
    chain_runner: Runner,
    plan: Plan,
    term_name: str,
    term_index: int,
    columns: list[int],
    stiffness: float,
    anchor: float,
) -> np.ndarray:
    """Return draws of the coefficients `columns`, under an umbrella potential on one of them."""
    logger.info("Bayes factor: a short run with %s anchored at %.2f.", term_name, anchor)
    density = plan.density.add_umbrella_potential(term_index, stiffness, anchor)
    # A window is a tenth of a default run, and grows with it.
    draw_count = max(WINDOW_DRAWS, plan.settings.chains * plan.settings.draws // 10)
    for thin_factor in WINDOW_THIN_FACTORS:
        thin = min(thin_factor * plan.settings.thin, runner.MAX_THIN)
        settings = replace(plan.settings, chains=WINDOW_CHAINS, draws=draw_count, thin=thin)
        chains = chain_runner.run_chains(Plan(density, settings), "Bayes factor")
        draws = np.array([density.compute_population_values(chain.positions) for chain in chains])
        r_hat = array_stats.rhat(draws[..., term_index], chain_axis=0, draw_axis=1)
        if r_hat < diagnostics.MAX_R_HAT:
            return np.concatenate(draws)[:, columns]
    raise ConvergenceError(f"The runs for the Bayes factor of {term_name} did not converge.")
