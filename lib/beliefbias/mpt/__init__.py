"""Multinomial processing trees: read one, restrict it, simulate it and fit it."""

from beliefbias.mpt.identify import unidentified
from beliefbias.mpt.latent import fit_latent
from beliefbias.mpt.maximum_likelihood import MLFit, fit_ml
from beliefbias.mpt.parser import parse_tree, read_tree
from beliefbias.mpt.posterior import LatentFit, load
from beliefbias.mpt.simulation import simulate
from beliefbias.mpt.tree import Tree

__all__ = [
    "LatentFit",
    "MLFit",
    "Tree",
    "fit_latent",
    "fit_ml",
    "load",
    "parse_tree",
    "read_tree",
    "simulate",
    "unidentified",
]
