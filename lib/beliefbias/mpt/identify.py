"""Which parameters the data can separate.

If some direction in parameter space leaves every category's probability unchanged, no amount of
data tells where along it the truth lies. Those directions are the Jacobian's null space.
"""

from collections.abc import Sequence

import numpy as np

from beliefbias.mpt.tree import Tree


def find_flat_directions(jacobian: np.ndarray, tolerance: float = 1e-9) -> tuple[int, np.ndarray]:
    """Return the Jacobian's rank, and a mask of the parameters that are in its null space."""
    _, singular_values, directions = np.linalg.svd(jacobian)
    rank = int((singular_values > tolerance * singular_values.max(initial=1)).sum())
    return rank, np.linalg.norm(directions[rank:], axis=0) > 1e-4


def compute_generic_jacobian(tree: Tree, seed: int = 0) -> np.ndarray:
    """Compute the Jacobian of the log probabilities, in which rare categories count too.

    Its rank is the same at almost every point, so one random point is enough.
    """
    theta = np.random.default_rng(seed).uniform(0.2, 0.8, len(tree.parameters))
    probabilities = np.maximum(tree.compute_probabilities(theta), 1e-300)
    return tree.compute_jacobian(theta) / probabilities[:, None]


def unidentified(tree: Tree, categories: Sequence[str] | None = None) -> list[str]:
    """List the parameters that no data can separate.

    Parameters
    ----------
    tree
        The model.
    categories
        The labels of the categories that are observed. The default is all of them.

    Returns
    -------
    list of str
        The names of the parameters that are not identified.
    """
    is_observed = np.isin(tree.labels, tree.labels if categories is None else categories)
    _, is_flat = find_flat_directions(compute_generic_jacobian(tree)[is_observed])
    return [name for name, flat in zip(tree.parameters, is_flat, strict=True) if flat]
