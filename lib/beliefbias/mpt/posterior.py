"""The result of a latent-trait fit, and opening a saved one."""

from dataclasses import asdict, dataclass
from typing import Any, cast

import pandas as pd

from beliefbias.errors import InputError
from beliefbias.files import PathLike
from beliefbias.hierarchical import storage
from beliefbias.hierarchical.quantities import Kind
from beliefbias.hierarchical.result import HierarchicalFit, Section
from beliefbias.hierarchical.structure import ModelOptions, build_specification
from beliefbias.mpt import answer_rates, ternary, ternary_finding
from beliefbias.mpt.family import TreeFamily
from beliefbias.mpt.migration import migrate_format_1
from beliefbias.mpt.tree import Branch, Tree


@dataclass(frozen=True, eq=False)
class LatentFit(HierarchicalFit):
    """The result of `fit_latent`. `hierarchical.HierarchicalFit` lists its attributes."""

    SECTIONS = (
        Section("The median person", (Kind.MEDIAN, Kind.CONTRAST)),
        Section("Means over the population", (Kind.POPULATION_MEAN,)),
        Section(
            "Coefficients and sds on the probit scale", (Kind.COEFFICIENT, Kind.UNIT_SLOPE, Kind.SD)
        ),
        Section("Correlations between parameters", (Kind.CORRELATION,)),
    )

    @property
    def tree(self) -> Tree:
        """The tree that was fitted."""
        return cast(TreeFamily, self.specification.family).tree

    @property
    def is_ternary(self) -> bool:
        """Whether the model is that of `ternary.fit`: its tree, with its pairs in `within`."""
        pairs = {name: tuple(pair) for name, pair in self.within.items()}
        return self.tree == ternary.TREE and pairs == ternary.PAIRS

    def describe_effects(self) -> list[str]:
        if self.is_ternary:
            return ternary_finding.describe_belief_effects(self)
        return super().describe_effects()

    def compute_answer_rates(self) -> pd.DataFrame:
        """Return the pooled share of each answer in each tree."""
        if self.is_ternary:
            return answer_rates.compute_answer_rates(self.counts)
        return super().compute_answer_rates()

    def describe_model(self) -> list[str]:
        answer_count = self.counts.to_numpy().sum()
        return [
            f"A latent-trait multinomial processing tree (Klauer, 2010) was fitted to "
            f"{answer_count:,} answers from {len(self.counts):,} participants, with all "
            "coefficients and priors on the probit scale.",
            *self.tree.notes(),
        ]

    def encode_family(self) -> dict[str, object]:
        return {"tree": asdict(self.tree)}


def _convert_lists(value: Any) -> Any:
    """Restore the nested tuples that JSON turned into lists."""
    return tuple(map(_convert_lists, value)) if isinstance(value, list) else value


def _decode_tree(record: dict[str, Any]) -> Tree:
    fields = {name: _convert_lists(value) for name, value in record.items()}
    fields["branches"] = tuple(Branch(*branch) for branch in fields["branches"])
    return Tree(**fields)


def load(path: PathLike) -> LatentFit:
    """Open a fit that `LatentFit.save` wrote, in this or any earlier version.

    Parameters
    ----------
    path
        The NetCDF file.

    Raises
    ------
    InputError
        If the file is not a saved fit of a tree.
    """
    stored = storage.read_fit(path)
    if "tree" not in stored.record:
        raise InputError(f"{path}: holds a signal detection fit, which sdt.load opens.")
    family = TreeFamily(_decode_tree(stored.record["tree"]))
    if stored.record["format"] == 1:
        stored = migrate_format_1(stored, family)
    options = ModelOptions(**stored.record["options"])
    specification = build_specification(family, stored.counts, stored.data, options)
    return LatentFit(specification, options, trace=stored.trace, **stored.fit_fields)
