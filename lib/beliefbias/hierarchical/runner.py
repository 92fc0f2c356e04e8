"""Run the sampler on a density, with a progress bar, and tune it in pilot runs."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from arviz_stats.base import array_stats
from tqdm import tqdm

from beliefbias.hierarchical.density import Density
from beliefbias.hierarchical.preconditioner import Moments, initialize_sites
from beliefbias.sampling import diagnostics
from beliefbias.sampling.samplers import Chain, Sampler, compile_sampler
from beliefbias.sampling.settings import RunSettings

logger = logging.getLogger(__name__)

TUNE = 100
# The warm-up and kept draws of the first pilot, and of the later ones.
FIRST_PILOT = (50, 50)
LATER_PILOT = (50, 150)
MAX_PILOTS = 8
# One pilot is enough if it gave this many effective draws of every population-level value.
SUFFICIENT_PILOT_ESS = 20
# Coordinates have settled once a pilot's positions have at most this root mean square.
MAX_SETTLED_SCALE = 2
PILOT_CHAINS = 4
PILOT_DEPTH = 5
MAX_PILOT_DEPTH = 6
# Steps are about a third longer than at the usual 0.8, so a fixed-length trajectory goes further.
TARGET_ACCEPT = 0.65
MAX_TARGET_ACCEPT = 0.95
MAX_PILOT_DIVERGENCE_RATE = 0.002
# Step size × steps. A standard normal posterior needs about π; one that mixes slowly needs more.
SHORT_TRAJECTORY = 3
USUAL_TRAJECTORY = 4.2
LONG_TRAJECTORY = 9
# The effective draws per draw above which trajectories are short, and below which they are long.
HIGH_EFFICIENCY = 0.3
LOW_EFFICIENCY = 0.025
MIN_DEPTH = 3
MAX_DEPTH = 8
MAX_THIN = 24
# The effective draws to aim for: in each coefficient, and in each other population-level value.
COEFFICIENT_ESS = 250
COVARIANCE_ESS = 150
MAX_CACHED_SAMPLERS = 8

# Compiled samplers, by likelihood and length of the position. Their data can be replaced.
_samplers: dict[tuple[object, int], Sampler] = {}


@dataclass(frozen=True)
class Plan:
    """The coordinates and the settings for a run."""

    density: Density
    settings: RunSettings


class Runner:
    """Runs one model's chains, and totals their CPU time."""

    def __init__(self, density: Density, seed: int, progress: bool) -> None:
        key = (density.likelihood.function, density.layout.position_count)
        if key not in _samplers:
            logger.info("Compiling the model. The first fit on a machine takes up to a minute.")
            if len(_samplers) == MAX_CACHED_SAMPLERS:
                del _samplers[next(iter(_samplers))]
            _samplers[key] = compile_sampler(density.build_sampled_model())
        self.sampler = _samplers[key]
        self.rng = np.random.default_rng(seed)
        self.progress = progress
        self.start_time = time.process_time()

    @property
    def cpu_seconds(self) -> float:
        """The CPU time since compilation."""
        return time.process_time() - self.start_time

    def run_chains(self, plan: Plan, description: str) -> Iterator[Chain]:
        """Yield the chains of one run. Each run has its own seed."""
        settings = replace(plan.settings, seed=int(self.rng.integers(2**62)))
        with tqdm(
            desc=description,
            total=settings.chains * settings.iteration_count,
            disable=not self.progress,
            leave=False,
            mininterval=0.5,
            delay=1,
            bar_format="{desc}: {percentage:3.0f}% |{bar}| {remaining} left",
        ) as bar:

            def update_bar(finished_draws: int) -> None:
                bar.update(finished_draws - bar.n)

            yield from self.sampler.run_chains(plan.density.data, settings, update_bar)

    def plan_run(self, density: Density, settings: RunSettings) -> Plan:
        """Choose the coordinates, the trajectory length and the thinning from short pilots."""
        density = initialize_sites(density, self.rng)
        settings = replace(settings, depth=PILOT_DEPTH, target_accept=TARGET_ACCEPT)
        plan = Plan(density, settings)
        for index in range(MAX_PILOTS):
            tune, draws = LATER_PILOT if index else FIRST_PILOT
            settings = replace(
                plan.settings, depth=min(plan.settings.depth, MAX_PILOT_DEPTH), thin=1
            )
            pilot_settings = replace(settings, chains=PILOT_CHAINS, tune=tune, draws=draws)
            record = RunRecord(plan.density)
            for chain in self.run_chains(Plan(plan.density, pilot_settings), "Pilot run"):
                record.add_chain(chain)
            plan = record.revise_plan(settings)
            if record.compute_ess().min() >= SUFFICIENT_PILOT_ESS and plan.settings.thin == 1:
                break
            if index > 0 and record.position_scale <= MAX_SETTLED_SCALE:
                break
        return plan


class RunRecord:
    """What a run shows about the posterior's shape and the sampler's efficiency."""

    # Gradients are evaluated at about this many draws of each chain.
    MOMENT_DRAWS = 100

    def __init__(self, density: Density) -> None:
        self.density = density
        self.moments = Moments(density)
        self.population_draws: list[np.ndarray] = []
        self.mean_squares: list[float] = []
        self.statistics: list[dict[str, np.ndarray]] = []

    def add_chain(self, chain: Chain) -> None:
        """Record one chain."""
        step = max(1, len(chain.positions) // self.MOMENT_DRAWS)
        self.moments.add_draws(chain.positions[::step])
        self.population_draws.append(self.density.compute_population_values(chain.positions))
        population_positions = chain.positions[:, : self.density.layout.population_count]
        self.mean_squares.append(np.square(population_positions).mean())
        self.statistics.append(chain.statistics)

    @property
    def position_scale(self) -> float:
        """The root mean square of the population-level coordinates, which is 1 at best."""
        return math.sqrt(np.mean(self.mean_squares))

    def compute_ess(self) -> np.ndarray:
        """Return the bulk effective sample size of each population-level value."""
        return array_stats.ess(np.array(self.population_draws), chain_axis=0, draw_axis=1)

    def get_statistic(self, name: str) -> np.ndarray:
        """Return one of the sampler's statistics, with the shape (chain, draw)."""
        return np.array([statistics[name] for statistics in self.statistics])

    def revise_plan(self, settings: RunSettings) -> Plan:
        """Return the plan under which a run with `settings` should reach the effective draws.

        `settings` has the depth, the acceptance rate and the thinning of the recorded run.
        """
        density = replace(
            self.density,
            sites=self.moments.estimate_sites(),
            whitening=self.moments.estimate_whitening(),
        )
        step_size = np.median(self.get_statistic("step_size"))
        target_accept = settings.target_accept
        if self.get_statistic("diverging").mean() > MAX_PILOT_DIVERGENCE_RATE:
            target_accept = min((1 + target_accept) / 2, MAX_TARGET_ACCEPT)
            step_size *= 0.7

        efficiency = self.compute_ess() / sum(map(len, self.population_draws))
        depth = _choose_depth(step_size, np.nanmin(efficiency) / settings.thin)
        total_draws = settings.chains * settings.draws
        is_coefficient = np.arange(len(efficiency)) < density.layout.term_count
        target_ess = np.where(is_coefficient, COEFFICIENT_ESS, COVARIANCE_ESS)
        # Fewer draws ask for a quicker run, but never for one that cannot converge.
        target_ess = np.minimum(target_ess, max(total_draws / 10, 1.5 * diagnostics.MIN_ESS))
        # While mixing is slow, the effective draws grow with the trajectory's length.
        expected_ess = efficiency * total_draws * 2.0 ** (depth - settings.depth)
        thin = math.ceil(settings.thin * np.nanmax(target_ess / expected_ess))
        if total_draws < diagnostics.MIN_ESS:
            thin = 1
        thin = min(max(thin, 1), MAX_THIN)
        return Plan(density, replace(settings, depth=depth, target_accept=target_accept, thin=thin))


def _choose_depth(step_size: float, efficiency: float) -> int:
    """Return the smallest depth whose trajectories are long enough."""
    length = USUAL_TRAJECTORY
    if efficiency > HIGH_EFFICIENCY:
        length = SHORT_TRAJECTORY
    elif efficiency < LOW_EFFICIENCY:
        length = LONG_TRAJECTORY
    depth = math.ceil(math.log2(1 + length / step_size))
    return min(max(depth, MIN_DEPTH), MAX_DEPTH)
