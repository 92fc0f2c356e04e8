"""Posteriors and evidence by numerical integration, with no random numbers.

Every parameter is a function of a uniform number u, so the evidence is the likelihood's mean over
a unit cube. A lattice rule covers the cube, and is shifted and scaled until it matches the
posterior, however narrow that is. Given the shared parameters the domains are independent, so each
domain's own parameters get a lattice of their own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtr, softmax

from beliefbias.errors import ConvergenceError
from beliefbias.strength.models import PARAMETERS, Items, Model, compute_log_likelihood

KOROBOV_MULTIPLIER = 7867  # found by search; it spreads 2**k nodes evenly
MIN_NODES = 2**10
MAX_NODES = 2**15
MAX_ITERATIONS = 60
CHUNK_SIZE = 1024


class Observations(NamedTuple):
    """One domain's items, and their counts with shape (syllogism, response)."""

    items: Items
    counts: np.ndarray


class Proposal(NamedTuple):
    """Where a lattice lies on the scale z = probit(u), on which the prior is standard normal."""

    mean: np.ndarray
    covariance: np.ndarray
    matches_posterior: bool = False


class Lattice(NamedTuple):
    """Nodes for some parameters: their z, their log weights, and the parameters' values."""

    z: np.ndarray
    log_weights: np.ndarray
    values: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Integrand:
    """A model with its fixed parameters, and the nodes at which to evaluate the others."""

    model: Model
    fixed: Mapping[str, int]
    shared_lattice: Lattice
    domain_lattices: list[Lattice]

    @property
    def lattices(self) -> list[Lattice]:
        """The shared lattice, then each domain's."""
        return [self.shared_lattice, *self.domain_lattices]

    def iterate_predictions(
        self, items: Items, domain_index: int
    ) -> Iterator[tuple[tuple[slice, slice], np.ndarray]]:
        """Yield the predictions at every (shared node, domain node), in chunks with their index."""
        domain_lattice = self.domain_lattices[domain_index]
        shared_chunk_size = 32 if domain_lattice.values else CHUNK_SIZE
        shared_chunks = _split_range(len(self.shared_lattice.z), shared_chunk_size)
        domain_chunks = _split_range(len(domain_lattice.z), CHUNK_SIZE // 4)
        for rows, columns in product(shared_chunks, domain_chunks):
            arguments = {}
            for name, values in self.shared_lattice.values.items():
                arguments[name] = values[rows, None, None, None]
            for name, values in domain_lattice.values.items():
                arguments[name] = values[None, columns, None, None]
            yield (rows, columns), self.model.predict(items, **self.fixed, **arguments)

    def compute_log_likelihood(self, observations: Observations, domain_index: int) -> np.ndarray:
        """Compute one domain's log-likelihood at every (shared node, domain node)."""
        shape = (len(self.shared_lattice.z), len(self.domain_lattices[domain_index].z))
        log_likelihood = np.zeros(shape)
        if observations.counts.any():
            for index, predicted in self.iterate_predictions(observations.items, domain_index):
                log_likelihood[index] = compute_log_likelihood(predicted, observations.counts)
        return log_likelihood


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weighted nodes. For each domain, `log_joints` has shape (shared node, domain node)."""

    integrand: Integrand
    log_joints: list[np.ndarray]
    log_evidence: float

    @cached_property
    def log_weights(self) -> list[np.ndarray]:
        """The marginal log weights of each of the integrand's lattices."""
        shared = _compute_log_sum(self.log_joints[0], axis=1)
        return [shared, *(_compute_log_sum(log_joint, axis=0) for log_joint in self.log_joints)]

    @cached_property
    def weights(self) -> list[np.ndarray]:
        """The same as probabilities."""
        return [softmax(log_weights) for log_weights in self.log_weights]

    @property
    def error(self) -> float:
        """How far the log evidence moves if every second node is dropped."""
        return sum(estimate_error(weights) for weights in self.weights if len(weights) > 1)

    def remove_observations(self, data: Sequence[Observations]) -> Posterior | None:
        """Divide out the likelihood of `data`. Return None if the nodes no longer suffice."""
        log_shared = self.log_weights[0]
        log_conditionals = []
        for index, observations in enumerate(data):
            log_likelihood = self.integrand.compute_log_likelihood(observations, index)
            log_conditionals.append(self.log_joints[index] - log_shared[:, None] - log_likelihood)
        reduced = _build_posterior(self.integrand, self.log_evidence + log_shared, log_conditionals)
        retained_fraction = min(
            count_effective_nodes(after) / count_effective_nodes(before)
            for before, after in zip(self.weights, reduced.weights, strict=True)
        )
        return reduced if retained_fraction > 0.6 and reduced.error < 0.02 else None

    def predict(self, items: Items, domain_index: int = 0) -> np.ndarray:
        """Compute the posterior predictive mean, with that domain's own parameters."""
        weights = softmax(self.log_joints[domain_index])
        chunks = self.integrand.iterate_predictions(items, domain_index)
        return np.sum([np.tensordot(weights[index], chunk) for index, chunk in chunks], axis=0)

    def fit_proposals(self) -> list[Proposal]:
        """Fit a proposal to the weighted nodes of each of the integrand's lattices."""
        nodes = [lattice.z for lattice in self.integrand.lattices]
        return list(map(fit_proposal, nodes, self.log_weights, strict=True))


def _compute_log_sum(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """As scipy.special.logsumexp, whose overhead would double the time of a comparison."""
    maximum = values.max(axis, keepdims=True)
    return np.log(np.exp(values - maximum).sum(axis)) + maximum.squeeze(axis)


def _split_range(length: int, chunk_size: int) -> list[slice]:
    return [slice(start, start + chunk_size) for start in range(0, length, chunk_size)]


def count_effective_nodes(weights: np.ndarray) -> float:
    """Count the equally weighted nodes that would be as precise as these normalized weights."""
    return 1 / float(weights @ weights)


def estimate_error(weights: np.ndarray) -> float:
    """Return how far the log of a lattice's sum moves if every second node is dropped."""
    return abs(weights[::2].sum() - weights[1::2].sum())


def summarize_nodes(
    values: np.ndarray, weights: np.ndarray, is_discrete: bool = False
) -> dict[str, float]:
    """Compute the mean, standard deviation and central 95% interval of weighted values."""
    mean = float(weights @ values)
    sd = np.sqrt(weights @ (values - mean) ** 2)
    support, inverse = np.unique(values, return_inverse=True)
    mass = np.bincount(inverse, weights)
    levels = [0.025, 0.975]
    if is_discrete:
        lower, upper = support[np.searchsorted(mass.cumsum(), levels)]
    else:
        lower, upper = np.interp(levels, mass.cumsum() - mass / 2, support)
    return {"mean": mean, "sd": sd, "lower": lower, "upper": upper}


def compute_nodes(proposal: Proposal, node_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Compute a lattice's z, and the log weights that integrate over a standard normal prior."""
    dimension = len(proposal.mean)
    generator = np.array([pow(KOROBOV_MULTIPLIER, k, node_count) for k in range(dimension)])
    uniform = (np.arange(node_count)[:, None] * generator % node_count + 0.5) / node_count
    # Logistic tails are wider than the proposal's. Width wastes nodes, more so in many dimensions.
    width = max(1.1 - dimension / 10, 0.6)
    scale = width * np.linalg.cholesky(proposal.covariance)
    z = proposal.mean + logit(uniform) @ scale.T
    log_prior = -(z**2) / 2 - np.log(2 * np.pi) / 2
    log_jacobian = np.log(np.diag(scale) / (uniform * (1 - uniform)))
    return z, (log_prior + log_jacobian).sum(axis=1) - np.log(node_count)


def _build_lattice(names: Sequence[str], proposal: Proposal, node_count: int) -> Lattice:
    z, log_weights = compute_nodes(proposal, node_count if names else 1)
    u = ndtr(z).clip(1e-9, 1 - 1e-9)
    values = {name: PARAMETERS[name].quantile(u[:, k]) for k, name in enumerate(names)}
    return Lattice(z, log_weights, values)


def fit_proposal(z: np.ndarray, log_weights: np.ndarray) -> Proposal:
    """Match the weighted nodes' moments, tempering the weights while few nodes carry them."""
    required_nodes = {0: 0, 1: 8}.get(z.shape[1], 60)
    inverse_temperature = 1.0
    weights = softmax(log_weights)
    while count_effective_nodes(weights) < required_nodes:
        inverse_temperature *= 0.7
        weights = softmax(inverse_temperature * log_weights)
    matches_posterior = inverse_temperature == 1
    mean = weights @ z
    # A center halfway back inflates the covariance along the direction of travel.
    center = mean if matches_posterior else (mean + z.mean(axis=0)) / 2
    deviations = z - center
    return Proposal(mean, (weights * deviations.T) @ deviations, matches_posterior)


def _build_posterior(
    integrand: Integrand, log_shared: np.ndarray, log_conditionals: Sequence[np.ndarray]
) -> Posterior:
    """Normalize the shared nodes' weights, and each domain's weights given the shared node."""
    log_marginals = [
        _compute_log_sum(log_conditional, axis=1) for log_conditional in log_conditionals
    ]
    log_shared = log_shared + sum(log_marginals)
    log_evidence = float(_compute_log_sum(log_shared))
    log_joints = [
        log_conditional + (log_shared - log_evidence - log_marginal)[:, None]
        for log_conditional, log_marginal in zip(log_conditionals, log_marginals, strict=True)
    ]
    return Posterior(integrand, log_joints, log_evidence)


def _compute_posterior(integrand: Integrand, data: Sequence[Observations]) -> Posterior:
    log_conditionals = []
    for index, observations in enumerate(data):
        log_prior = integrand.domain_lattices[index].log_weights
        log_conditionals.append(log_prior + integrand.compute_log_likelihood(observations, index))
    return _build_posterior(integrand, integrand.shared_lattice.log_weights, log_conditionals)


def integrate_posterior(
    model: Model,
    data: Sequence[Observations],
    fixed: Mapping[str, int],
    warm_start: Posterior | None = None,
) -> Posterior:
    """Adapt the lattices to the posterior, then refine them until the evidence is accurate.

    Parameters
    ----------
    model
        The model.
    data
        Each domain's observations.
    fixed
        Values of the parameters that are not integrated over.
    warm_start
        The model's posterior for similar data, which locates the first nodes.

    Returns
    -------
    Posterior
        The weighted nodes and the evidence.

    Raises
    ------
    ConvergenceError
        If `MAX_NODES` nodes do not give an accurate integral.
    """
    shared_names = [name for name in model.shared if name not in fixed]
    if warm_start:
        proposals = warm_start.fit_proposals()
    else:
        dimensions = [len(shared_names)] + [len(model.per_domain)] * len(data)
        proposals = [Proposal(np.zeros(size), np.eye(size)) for size in dimensions]

    # The models with many shared parameters have discrete ones, which make the integrand jump.
    has_many_shared = len(shared_names) > 2
    tolerance = 0.02 if warm_start or has_many_shared else 0.004
    needs_more_nodes = has_many_shared or (len(model.per_domain) > 1 and not warm_start)
    required_nodes = 4 * MIN_NODES if needs_more_nodes else MIN_NODES

    node_count = MIN_NODES
    matched_before = warm_start is not None
    for iteration in range(1, MAX_ITERATIONS):
        # Models with parameters for each domain share only phi, which needs few nodes.
        shared_node_count = min(node_count // 32, 64) if model.per_domain else node_count
        shared_lattice = _build_lattice(shared_names, proposals[0], shared_node_count)
        domain_lattices = [
            _build_lattice(model.per_domain, proposal, node_count) for proposal in proposals[1:]
        ]
        integrand = Integrand(model, fixed, shared_lattice, domain_lattices)
        posterior = _compute_posterior(integrand, data)

        proposals = posterior.fit_proposals()
        matches_now = all(proposal.matches_posterior for proposal in proposals)
        is_stable = matched_before and matches_now
        matched_before = matches_now
        is_accurate = posterior.error < (0.1 if node_count == MAX_NODES else tolerance)
        if is_stable and is_accurate and node_count >= required_nodes and iteration > 1:
            return posterior
        if node_count == MAX_NODES:
            break
        if is_stable and iteration == 1:
            node_count = required_nodes
        elif is_stable or iteration % 12 == 0:
            node_count = max(2 * node_count, required_nodes)
    raise ConvergenceError(
        "The posterior could not be integrated accurately. That happens when very many answers "
        "cannot separate the parameters: add more kinds of syllogism, or fit a simpler model."
    )
