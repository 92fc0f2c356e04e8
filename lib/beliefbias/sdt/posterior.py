"""The result of a hierarchical signal detection fit, and opening a saved one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import pandas as pd

from beliefbias.errors import InputError
from beliefbias.files import PathLike
from beliefbias.hierarchical import storage
from beliefbias.hierarchical.loo import Loo, compute_loo
from beliefbias.hierarchical.quantities import Kind
from beliefbias.hierarchical.result import HierarchicalFit, Section
from beliefbias.hierarchical.specification import Specification
from beliefbias.hierarchical.structure import ModelOptions, build_specification
from beliefbias.sdt.family import SD_RATIO, RatingFamily

SD_RATIO_INTERCEPT = f"{SD_RATIO}:Intercept"
PARAMETER_DEFINITIONS = (
    "Accuracy, d_a, is the distance between the mean signals of valid and invalid problems, in "
    "units of their root mean square sd. criterion is the median criterion, and is lower where "
    "people accept more. sd_ratio is the valid signal's sd over the invalid one's, and gap_k is "
    "the distance between the two criteria that enclose rating k."
)
CONSTRAINT = (
    "The midpoint of the two mean signals is fixed at zero in every condition. Only that "
    "constraint separates a shift of all criteria from an opposite shift of both distributions: "
    "the two predict the same ratings, so an effect on criterion may be either."
)


@dataclass(frozen=True, eq=False)
class RatingFit(HierarchicalFit):
    """The result of `fit_hierarchical`. `hierarchical.HierarchicalFit` lists its attributes."""

    PARAMETER_NOUNS = {
        "d_a": "accuracy",
        "criterion": "response bias",
        SD_RATIO: "the ratio of the two signals' sds",
    }
    SECTIONS = (
        Section("The median person", (Kind.MEDIAN,)),
        Section("Differences between conditions", (Kind.CONTRAST,)),
        Section(
            "Coefficients and sds (log scale for sd_ratio and the gaps)",
            (Kind.COEFFICIENT, Kind.UNIT_SLOPE, Kind.SD),
        ),
        Section("Correlations between effects", (Kind.CORRELATION,)),
    )

    @property
    def _family(self) -> RatingFamily:
        return cast(RatingFamily, self.specification.family)

    @property
    def rating_count(self) -> int:
        """The number of ratings that the model distinguishes."""
        return self._family.rating_count

    def compute_answer_loo(self, answers: Mapping[int, str]) -> Loo:
        """Cross-validate the fit on coarser answers, so that it can be compared with a tree.

        Each trial's whole rating is left out, and only its answer is scored. The fit still learns
        from the other trials' full ratings, which a tree does not see.

        Parameters
        ----------
        answers
            The answer for each rating from 1 to `rating_count`, as `mpt.ternary.map_ratings`
            gives them.

        Returns
        -------
        Loo
            For `hierarchical.compare_fits`. Its categories have the ternary tree's labels, such as
            ``valid_believable_yes``.

        Raises
        ------
        InputError
            If `answers` has other keys than the ratings.
        """
        if set(answers) != set(range(1, self.rating_count + 1)):
            raise InputError(
                f"answers must have the keys 1 to {self.rating_count}, got {list(answers)}."
            )
        categories = {}
        for label, (tree, rating) in zip(self._family.labels, self._family.categories, strict=True):
            categories[label] = f"{tree}_{answers[rating]}"
        return compute_loo(self.specification, self.trace, categories)

    def _describe_variance_test(self) -> list[str]:
        if SD_RATIO_INTERCEPT not in self.bayes_factors.index:
            return []
        return [
            f"The Bayes factor of {SD_RATIO_INTERCEPT} is the test of unequal variance: its null "
            "hypothesis is a median sd_ratio of 1, as a geometric mean over conditions."
        ]

    def describe_model(self) -> list[str]:
        return [
            "A hierarchical unequal-variance signal detection model was fitted to "
            f"{self.counts.to_numpy().sum():,} ratings from {len(self.counts):,} participants, "
            f"with {self.rating_count - 1} ordered criteria.",
            PARAMETER_DEFINITIONS,
            CONSTRAINT,
            "The coefficients and priors of sd_ratio and the gaps are on the log scale.",
            *self._describe_variance_test(),
        ]

    def notes(self) -> list[str]:
        return [
            *super().notes(),
            PARAMETER_DEFINITIONS,
            CONSTRAINT,
            *self._describe_variance_test(),
        ]

    def collect_fields(self) -> dict[str, object]:
        return super().collect_fields() | self.encode_family() | {"formulas": self.options.formulas}

    def encode_family(self) -> dict[str, object]:
        return {"rating_count": self.rating_count}


def build_rating_specification(
    family: RatingFamily, counts: pd.DataFrame, data: pd.DataFrame, options: ModelOptions
) -> Specification:
    """Build the model that `options` describe, with a Bayes factor for unequal variance."""
    specification = build_specification(family, counts, data, options)
    terms = [
        replace(term, test_name=term.name) if term.name == SD_RATIO_INTERCEPT else term
        for term in specification.terms
    ]
    return replace(specification, terms=tuple(terms))


def load(path: PathLike) -> RatingFit:
    """Open a fit that `RatingFit.save` wrote.

    Parameters
    ----------
    path
        The NetCDF file.

    Returns
    -------
    RatingFit
        The fit.

    Raises
    ------
    InputError
        If the file is not a saved signal detection fit.
    """
    stored = storage.read_fit(path)
    if "rating_count" not in stored.record:
        raise InputError(f"{path}: holds a fit of a tree, which mpt.load opens.")
    family = RatingFamily(stored.record["rating_count"])
    options = ModelOptions(**stored.record["options"])
    specification = build_rating_specification(family, stored.counts, stored.data, options)
    return RatingFit(specification, options, trace=stored.trace, **stored.fit_fields)
