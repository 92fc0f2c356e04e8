"""A published number beside the recomputed one, and the rule that decides whether they agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from beliefbias.results import Result


class Status(StrEnum):
    """The outcome of checking a claim."""

    REPRODUCED = "reproduced"
    DIFFERS = "differs"
    NOT_RERUN = "not rerun"


class Relation(StrEnum):
    """How the paper relates the true value to the number that it prints."""

    EQUAL = "equal"
    ABOVE = "above"
    BELOW = "below"


@dataclass(frozen=True)
class Claim:
    """One number from a paper.

    Attributes
    ----------
    paper, claim
        The citation, and what the number is.
    published
        The paper's value.
    recomputed
        The value from the paper's own data, or None where we lack them. A result from simulated
        or stand-in data is never entered.
    digits
        The number of decimals that the paper prints.
    error
        The standard error of the difference, where chance plays a part.
    relation
        Whether `published` is the value or a bound on it.
    note
        Why the claim differs or was not rerun.
    """

    paper: str
    claim: str
    published: float
    recomputed: float | None
    digits: int = 2
    error: float = 0.0
    relation: Relation = Relation.EQUAL
    note: str = ""

    @property
    def tolerance(self) -> float:
        """Half a unit of the last printed digit (a bound is not rounded), plus two errors."""
        rounding = 0.5 * 10.0**-self.digits if self.relation == Relation.EQUAL else 0.0
        return rounding + 2 * self.error

    @property
    def status(self) -> Status:
        """Whether the recomputed value agrees with the published one, within `tolerance`."""
        if self.recomputed is None:
            return Status.NOT_RERUN
        difference = self.recomputed - self.published
        match self.relation:
            case Relation.EQUAL:
                discrepancy = abs(difference)
            case Relation.ABOVE:
                discrepancy = -difference
            case Relation.BELOW:
                discrepancy = difference
        return Status.REPRODUCED if discrepancy < self.tolerance else Status.DIFFERS

    def format_row(self) -> dict[str, str]:
        """Format the claim. The recomputed value has one more digit, to show how it rounds."""
        digits = self.digits + 1 if self.digits else 0
        published = f"{self.published:.{self.digits}f}"
        if self.relation != Relation.EQUAL:
            published = f"{self.relation} {published}"
        recomputed = tolerance = ""
        if self.recomputed is not None:
            recomputed = f"{self.recomputed:.{digits}f}"
            if self.relation == Relation.EQUAL and self.digits:
                tolerance = f"±{self.tolerance:.{digits}f}"
        return {
            "claim": self.claim,
            "published": published,
            "ours": recomputed,
            "tolerance": tolerance,
            "status": self.status.value,
        }

    def collect_fields(self) -> dict[str, object]:
        """Return the claim's entry in the JSON output."""
        return {
            "paper": self.paper,
            "claim": self.claim,
            "published": float(self.published),
            "relation": self.relation.value,
            "ours": None if self.recomputed is None else float(self.recomputed),
            "tolerance": self.tolerance,
            "status": self.status.value,
            "note": self.note,
        }


@dataclass(frozen=True)
class Checklist(Result):
    """A list of claims, ready to be shown in a chapter or by the ``reproduce`` command."""

    claims: Sequence[Claim]

    @property
    def papers(self) -> list[str]:
        """The papers, in order of first appearance."""
        return list(dict.fromkeys(claim.paper for claim in self.claims))

    def select(self, paper: str | None = None, status: Status | None = None) -> Checklist:
        """Return the claims that have the given `paper` and `status`."""
        claims = self.claims
        if paper is not None:
            claims = [claim for claim in claims if claim.paper == paper]
        if status is not None:
            claims = [claim for claim in claims if claim.status == status]
        return Checklist(claims)

    def to_frame(self) -> pd.DataFrame:
        """Return published against recomputed values, as text, with a row for each claim."""
        rows = [claim.format_row() for claim in self.claims]
        columns = ["claim", "published", "ours", "tolerance", "status"]
        return pd.DataFrame(rows, columns=columns).set_index("claim")

    def count_statuses(self) -> pd.DataFrame:
        """Count each paper's claims by status."""
        counts = pd.DataFrame(index=pd.Index(self.papers, name="paper"))
        for status in Status:
            counts[status.value] = [len(self.select(paper, status).claims) for paper in self.papers]
        return counts

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return a table for each paper, then the summary."""
        by_paper = {paper: self.select(paper).to_frame() for paper in self.papers}
        return by_paper | {"Summary": self.count_statuses()}

    def notes(self) -> list[str]:
        """Return why claims differ or were not rerun, each reason once."""
        return list(dict.fromkeys(claim.note for claim in self.claims if claim.note))

    def collect_fields(self) -> dict[str, object]:
        """Return every claim."""
        return {"claims": [claim.collect_fields() for claim in self.claims]}
