"""Which claims each chapter closes with."""

from collections.abc import Callable

from beliefbias.claims import tessler, tessler_2022, tessler_goodman, winiger
from beliefbias.claims.claim import Checklist, Claim
from beliefbias.errors import InputError


def _compute_abstract_model_claims() -> list[Claim]:
    return [*tessler_goodman.compute_claims(), *tessler_2022.compute_claims()]


CHAPTERS: dict[str, Callable[[], list[Claim]]] = {
    "ontology": tessler.compute_model_claims,
    "priors": tessler.compute_prior_claims,
    "fits": tessler.compute_fit_claims,
    "ternary": winiger.compute_claims,
    "abstract-model": _compute_abstract_model_claims,
}


def reproduce(chapter: str | None = None) -> Checklist:
    """Recompute the papers' numerical claims from the shipped data.

    Parameters
    ----------
    chapter
        The page name of one chapter, such as ``"fits"``. The default is every chapter.

    Returns
    -------
    Checklist
        Each published value beside the recomputed one.

    Raises
    ------
    InputError
        If `chapter` has no claims.
    """
    if chapter is not None and chapter not in CHAPTERS:
        raise InputError(f"chapter must be one of {', '.join(CHAPTERS)}, got {chapter!r}.")
    claims = []
    for name in CHAPTERS if chapter is None else [chapter]:
        claims += CHAPTERS[name]()
    return Checklist(claims)
