"""The settings of a sampler run, and their limits."""

import secrets
from dataclasses import dataclass

from beliefbias.errors import InputError

MIN_CHAINS = 2
MAX_CHAINS = 64
MIN_DRAWS = 10
MAX_TOTAL_DRAWS = 200_000


@dataclass(frozen=True)
class RunSettings:
    """The settings of one run of Hamiltonian Monte Carlo.

    Attributes
    ----------
    chains, draws, tune
        The number of chains, and of kept and warm-up draws in each.
    seed
        The seed of the run.
    depth
        Each trajectory has at most ``2**depth - 1`` leapfrog steps.
    target_accept
        The acceptance rate to which warm-up adapts the step size.
    thin
        One draw in this many is kept.
    cores
        The number of chains that run at once. None lets the sampler choose.
    """

    chains: int
    draws: int
    tune: int
    seed: int
    depth: int = 10
    target_accept: float = 0.8
    thin: int = 1
    cores: int | None = None

    @property
    def iteration_count(self) -> int:
        """The iterations of each chain, warm-up included."""
        return self.tune + self.draws * self.thin

    def __post_init__(self) -> None:
        if not MIN_CHAINS <= self.chains <= MAX_CHAINS:
            raise InputError(
                f"chains must be in [{MIN_CHAINS}, {MAX_CHAINS}], got {self.chains}. "
                "Convergence is assessed by comparing chains."
            )
        if self.draws < MIN_DRAWS:
            raise InputError(f"draws must be at least {MIN_DRAWS}, got {self.draws}.")
        total_draws = self.chains * self.draws
        if total_draws > MAX_TOTAL_DRAWS:
            raise InputError(
                f"chains × draws must be at most {MAX_TOTAL_DRAWS:,}, got {total_draws:,}."
            )


def resolve_seed(seed: int | None) -> int:
    """Validate a seed, or generate one that the result can report.

    Parameters
    ----------
    seed
        An integer in [0, 2**63), or None for a random one.

    Returns
    -------
    int
        The seed to use.
    """
    if seed is None:
        return secrets.randbelow(10**9)
    if not 0 <= seed < 2**63:
        raise InputError(f"seed must be an integer in [0, 2^63), got {seed}.")
    return int(seed)
