"""The result of the `stimuli` command."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from beliefbias.results import Result, ResultTable

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class StimulusLists(Result):
    """The table from `design.stimuli.make`, whose text format is CSV."""

    trials: pd.DataFrame
    content_notes: list[str]

    def tables(self) -> dict[str, ResultTable]:
        return {"Trials": self.trials}

    def notes(self) -> list[str]:
        return self.content_notes

    def collect_fields(self) -> dict[str, object]:
        return {"trials": self.trials.to_dict("records")}

    def format_csv(self) -> str:
        from beliefbias import tables  # deferred: every command imports this module

        return tables.format_csv(self.trials)

    def save(self, path: str) -> None:
        from beliefbias import tables

        tables.write_csv(self.trials, path)
