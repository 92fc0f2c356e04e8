"""Lists of problems for the ternary task, by Winiger et al.'s procedure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from beliefbias import datasets, logic
from beliefbias.errors import InputError
from beliefbias.tables.loading import load_table
from beliefbias.tables.schema import Column, Schema
from beliefbias.tables.table import Source

NOTE = "The built-in content is model-written, and nobody has rated it for believability."
TRIAL_COUNT = 8
MAX_PARTICIPANTS = 20_000
MAX_WORD_LENGTH = 100
CONTENT_SCHEMA = Schema(
    row_unit="pair of nouns",
    columns=(Column("category"), Column("exemplar"), Column("nonsense", is_required=False)),
    has_options=False,
)


@dataclass(frozen=True)
class Content:
    """The words from which problems are built.

    If `is_paired`, each of `nonsense_words` belongs to the pair at its index.
    """

    pairs: list[tuple[str, str]]
    nonsense_words: list[str]
    is_paired: bool


def make(
    participants: int = 1, content: Source | None = None, seed: int | None = None
) -> pd.DataFrame:
    """Make a list of eight problems for each participant.

    A participant gets two valid and two invalid structures, each once in each of two blocks:
    believable in one and unbelievable in the other.

    Parameters
    ----------
    participants
        The number of lists.
    content
        A path or a DataFrame with plural nouns in the columns category and exemplar (trees,
        oaks), and optionally a nonsense word for each pair. The default is the built-in content.
    seed
        Makes the lists repeatable.

    Returns
    -------
    pandas.DataFrame
        A row for each problem, in the order of presentation.

    Raises
    ------
    InputError
        If an argument is out of range, or the content cannot fill a list without repeats.
    """
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise InputError(f"participants must be in [1, {MAX_PARTICIPANTS:,}], got {participants}.")
    if seed is not None and seed < 0:
        raise InputError(f"seed cannot be negative, got {seed}.")
    words = _read_content(content)
    valid = [structure for structure in logic.STRUCTURES if logic.is_valid(structure)]
    invalid = [structure for structure in logic.STRUCTURES if structure not in valid]
    rng = np.random.default_rng(seed)
    rows = []
    for participant in range(1, participants + 1):
        for trial in _draw_list(valid, invalid, words, rng):
            rows.append({"participant": participant} | trial)
    return pd.DataFrame(rows)


def _draw_list(
    valid: list[str], invalid: list[str], content: Content, rng: np.random.Generator
) -> list[dict[str, object]]:
    structures = [*rng.choice(valid, 2, replace=False), *rng.choice(invalid, 2, replace=False)]
    believable_blocks = rng.integers(1, 3, size=len(structures))
    order = [(block, index) for block in (1, 2) for index in rng.permutation(len(structures))]
    pair_indices = rng.choice(len(content.pairs), TRIAL_COUNT, replace=False)
    if content.is_paired:
        middle_terms = [content.nonsense_words[index] for index in pair_indices]
    else:
        middle_terms = list(rng.permutation(content.nonsense_words))

    trials: list[dict[str, object]] = []
    for trial_index, (block, structure_index) in enumerate(order):
        structure = str(structures[structure_index])
        is_valid = structure in valid
        is_believable = believable_blocks[structure_index] == block
        premise1, premise2, conclusion = _build_problem(
            structure,
            content.pairs[pair_indices[trial_index]],
            middle_terms[trial_index],
            is_believable,
        )
        trials.append(
            {
                "trial_number": trial_index + 1,
                "block": block,
                "structure": structure,
                "validity": "valid" if is_valid else "invalid",
                "believability": "believable" if is_believable else "unbelievable",
                "premise1": premise1,
                "premise2": premise2,
                "conclusion": conclusion,
                "correct_response": "yes" if is_valid else "no",
            }
        )
    return trials


def _build_problem(
    structure: str, pair: tuple[str, str], middle_term: str, is_believable: bool
) -> list[str]:
    """Word a structure. "Some trees are not oaks" is believable, and its converse is not."""
    _, subject, predicate = logic.build_sentences(structure)[2]
    subject_noun, predicate_noun = pair if is_believable else pair[::-1]
    terms = {subject: subject_noun, predicate: predicate_noun, "B": middle_term}
    return [f"{sentence}." for sentence in logic.build_sentences(structure, **terms)]


def _read_content(source: Source | None) -> Content:
    built_in = datasets.load("stimulus_content")
    table = load_table(built_in if source is None else source, CONTENT_SCHEMA)
    words = pd.DataFrame({c: table.map_text(c, lambda t: " ".join(t.split())) for c in table.cells})
    if "nonsense" in words and (words["nonsense"] == "").all():
        del words["nonsense"]
    table.reject_cells(words == "", "needs a plural noun, such as trees.")
    is_too_long = words.map(len) > MAX_WORD_LENGTH
    table.reject_cells(is_too_long, f"is over the limit of {MAX_WORD_LENGTH} characters.")

    keys = words.map(str.casefold)
    is_own_category = (keys["category"] == keys["exemplar"]).rename("exemplar")
    cause = "is its own category. Give one kind of it, such as oaks for trees."
    table.reject_cells(is_own_category, cause)
    unordered_pairs = keys[["category", "exemplar"]].apply(frozenset, axis=1, result_type="reduce")
    is_repeated = unordered_pairs.duplicated().rename("exemplar")
    table.reject_cells(is_repeated, "repeats an earlier pair. Remove one.")
    if len(words) < TRIAL_COUNT:
        raise InputError(
            f"{table.name}: has {len(words)} pairs. Give at least {TRIAL_COUNT}, so that nobody "
            "sees one twice."
        )

    pairs = list(zip(words["category"], words["exemplar"], strict=True))
    nouns = {*keys["category"], *keys["exemplar"]}
    if "nonsense" in words:
        is_reused = keys["nonsense"].isin(nouns) | keys["nonsense"].duplicated()
        table.reject_cells(is_reused, "is used elsewhere in the table. Make up another word.")
        return Content(pairs, list(words["nonsense"]), is_paired=True)
    unused_words = [word for word in built_in["nonsense"] if word not in nouns]
    if len(unused_words) < TRIAL_COUNT:
        raise InputError(f"{table.name}: add a column named nonsense, with a word for each pair.")
    return Content(pairs, unused_words, is_paired=False)
