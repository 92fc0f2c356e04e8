"""A processing tree as a hierarchical likelihood, with a probit link for every parameter."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr

from beliefbias.hierarchical.family import Family, LikelihoodKernel, Link
from beliefbias.mpt.tree import Tree

if TYPE_CHECKING:
    from pytensor.tensor import TensorVariable


@dataclass(frozen=True)
class TreeFamily(Family):
    """The likelihood of `tree`, as a function of its parameters' probits."""

    tree: Tree

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.tree.parameters

    @property
    def links(self) -> tuple[Link, ...]:
        return (Link.PROBIT,) * len(self.parameters)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tree.labels

    @property
    def same_tree(self) -> np.ndarray:
        return self.tree.same_tree

    @cached_property
    def dependencies(self) -> np.ndarray:
        matrix = np.zeros((len(self.labels), len(self.parameters)), bool)
        for category, branch in zip(
            self.tree.arrays.category_index, self.tree.branches, strict=True
        ):
            for name, _ in branch.factors:
                matrix[category, self.parameters.index(name)] = True
        return matrix

    def compute_probabilities(self, linear_predictors: np.ndarray) -> np.ndarray:
        return self.tree.compute_probabilities(ndtr(linear_predictors))

    def draw_counts(
        self, probabilities: np.ndarray, trials: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        return self.tree.draw_counts(probabilities, trials, rng)

    def build_probabilities(self, linear_predictors: TensorVariable) -> TensorVariable:
        import pymc as pm

        factors = {}
        for index, name in enumerate(self.parameters):
            factors[name, True] = pm.math.invprobit(linear_predictors[..., index])
            factors[name, False] = pm.math.invprobit(-linear_predictors[..., index])
        probabilities = [pm.math.zeros_like(linear_predictors[..., 0])] * len(self.labels)
        for category, branch in zip(
            self.tree.arrays.category_index, self.tree.branches, strict=True
        ):
            product = math.prod(factors[factor] for factor in branch.factors)
            probabilities[category] = probabilities[category] + branch.constant * product
        return pm.math.stack(probabilities, axis=-1)

    def load_kernel(self) -> LikelihoodKernel:
        from beliefbias.mpt.kernel import compute_log_likelihood

        branches = []
        for category, branch in zip(
            self.tree.arrays.category_index, self.tree.branches, strict=True
        ):
            branches += [category, len(branch.factors)]
            for name, is_success in branch.factors:
                branches.append(2 * self.parameters.index(name) + (0 if is_success else 1))
        constants = np.array([branch.constant for branch in self.tree.branches], float)
        return LikelihoodKernel(compute_log_likelihood, constants, np.array(branches))
