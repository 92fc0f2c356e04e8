"""The ternary task's answer rates, which are the whole result if the tree cannot be fitted."""

from dataclasses import dataclass

import pandas as pd

from beliefbias.errors import InputError
from beliefbias.results import FitResult

RESPONSES = ["yes", "dont_know", "no"]
CORRECT_ANSWERS = {"valid": "yes", "invalid": "no"}
RATES_TITLE = "Answer rates"


def _sum_by_problem(counts: pd.DataFrame) -> pd.DataFrame:
    """Return the totals, with a row for each validity and believability."""
    totals = counts.sum()
    totals.index = pd.MultiIndex.from_tuples(
        [tuple(label.split("_", 2)) for label in totals.index],
        names=["validity", "believability", None],
    )
    return totals.unstack(sort=False)[RESPONSES]


def compute_answer_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Compute each answer's share in each kind of problem, from a count table of the tree."""
    totals = _sum_by_problem(counts)
    answer_counts = totals.sum(axis=1)
    rates = totals.div(answer_counts, axis=0).assign(answers=answer_counts)
    return rates.set_axis(pd.Index(map(", ".join, rates.index), name="problem"))


@dataclass(frozen=True, eq=False)
class AnswerRates(FitResult):
    """The rates of a sample in which nobody answered "I don't know". It has no estimates.

    Attributes
    ----------
    counts
        Each participant's counts in the ternary tree's categories.
    remarks
        Notes from reading the data.
    label
        A prefix for the titles of tables and figures, such as "Simulated data".
    """

    counts: pd.DataFrame
    remarks: list[str]
    label: str = ""

    @property
    def is_all_correct(self) -> bool:
        """Whether every answer was correct."""
        totals = _sum_by_problem(self.counts).groupby("validity").sum()
        correct_count = sum(totals.at[cell] for cell in CORRECT_ANSWERS.items())
        return bool(correct_count == totals.to_numpy().sum())

    @property
    def finding(self) -> str:
        """The rates of "yes", and why there are no estimates, in plain sentences."""
        totals = _sum_by_problem(self.counts)
        sentences = []
        for factor, noun in [("believability", "conclusions"), ("validity", "arguments")]:
            levels = totals.groupby(factor, sort=False).sum()
            rates = (levels["yes"] / levels.sum(axis=1)).dropna()
            phrases = [f"{rate:.0%} of the {level} {noun}" for level, rate in rates.items()]
            sentences.append(f"People said yes to {' and '.join(phrases)}.")
        if self.is_all_correct:
            sentences.append(
                "Every answer was correct, so the data cannot separate reasoning from guessing: "
                "there is no sign that anyone had to guess. Harder problems would show more."
            )
        else:
            sentences.append(
                "Nobody answered “I don't know”, so the data cannot separate reasoning from "
                "guessing. That answer is how the model sees that reasoning failed. Without it, "
                "more reasoning looks just like different guessing."
            )
        return self.format_title(" ".join([*sentences, "There are no estimates."]))

    def format_title(self, title: str) -> str:
        """Return a title after the label."""
        return f"{self.label}. {title}" if self.label else title

    def tables(self) -> dict[str, pd.DataFrame]:
        return {self.format_title(RATES_TITLE): compute_answer_rates(self.counts)}

    def notes(self) -> list[str]:
        answer_count = self.counts.to_numpy().sum()
        return [f"{len(self.counts):,} participants gave {answer_count:,} answers.", *self.remarks]

    def methods(self) -> str:
        return (
            "The rates are shares of all participants' answers together. The ternary tree was not "
            "fitted: yes and no answers give four rates, which cannot identify its four reasoning "
            "and two guessing parameters."
        )

    def collect_fields(self) -> dict[str, object]:
        return {
            "finding": self.finding,
            "participants": len(self.counts),
            "trials": int(self.counts.to_numpy().sum()),
            "rates": compute_answer_rates(self.counts).to_dict("index"),
        }


class UnidentifiedError(InputError):
    """The answers cannot separate reasoning from guessing. `rates` holds what they do show."""

    rates: AnswerRates
