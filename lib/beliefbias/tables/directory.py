"""A directory with a file of trials for each participant, such as a class's downloads."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import multimode

import pandas as pd

from ..errors import InputError
from ..files import TABLE_SUFFIXES
from ..results import IdentifyingNote
from .table import NoTableError, Table
from .text import format_values
from .validation import RawTable

MAX_FILES = 10_000
ANSWER_COLUMNS = ["validity", "believability", "response"]


def read_directory(
    directory: Path, read_file: Callable[[Path], Table], predictors: Sequence[str]
) -> Table:
    """Concatenate the trials in and below `directory`, without stray files and copies."""
    paths, notes = _list_tables(directory)
    tables, stray_notes = _read_tables(directory, paths, read_file)
    notes = [*stray_notes, *notes]
    for path, table in tables.items():
        notes += [_mark_file_name(note, path) for note in table.notes]
    frames, copy_notes = _drop_copied_files(directory, tables)
    for predictor in predictors:
        _check_predictor_type(tables, predictor)
    data = pd.concat(frames.values())
    notes += copy_notes + _describe_irregular_participants(directory, frames, data)
    return Table(data, notes, name=str(directory))


def _mark_file_name(note: str, path: Path) -> str:
    if str(path) not in note:
        return note
    return IdentifyingNote(note, note.replace(str(path), "one file"))


def _check_predictor_type(tables: Mapping[Path, Table], predictor: str) -> None:
    """Reject a predictor that is numeric in one file and categorical in another."""
    numeric = [path for path, table in tables.items() if table.data[predictor].dtype == float]
    for path, table in tables.items():
        if numeric and table.data[predictor].dtype != float:
            cause = f"is not a number, but this predictor is numeric in {numeric[0]}."
            is_text = table.data[predictor].notna()
            RawTable(str(path), table.data).reject_cells(is_text, cause)


def _list_tables(directory: Path) -> tuple[list[Path], list[str]]:
    files = [p for p in directory.rglob("*") if p.is_file() and not p.name.startswith((".", "~$"))]
    paths = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    if not 0 < len(paths) <= MAX_FILES:
        raise InputError(f"{directory}: has {len(paths)} tables; it needs 1 to {MAX_FILES:,}.")
    notes: list[str] = []
    if other_names := sorted(path.name for path in set(files) - set(paths)):
        note = f"Not read, since not tables: {format_values(other_names)}."
        notes.append(
            IdentifyingNote(note, f"Files not read, since not tables: {len(other_names)}.")
        )
    # Sorting by stem puts "a.csv" before its copy "a (1).csv".
    return sorted(paths, key=lambda path: (path.parent, path.stem, path.suffix)), notes


def _read_tables(
    directory: Path, paths: list[Path], read_file: Callable[[Path], Table]
) -> tuple[dict[Path, Table], list[str]]:
    """Read each file. One with no trials is left out, but an invalid cell is still an error."""
    tables, errors = {}, {}
    for path in paths:
        try:
            tables[path] = read_file(path)
        except NoTableError as error:
            errors[path] = error
    # Several files that lack just one column are data under another heading, not stray files.
    near_misses = [error for error in errors.values() if error.missing_column_count == 1]
    if len(near_misses) > 1 or not tables:
        raise (near_misses or list(errors.values()))[0]
    notes: list[str] = []
    for path, failure in errors.items():
        cause = str(failure).removeprefix(str(path)).lstrip(":, ").partition(". ")[0].rstrip(".")
        note = f"Left out {path.relative_to(directory)}, which holds no trials ({cause})."
        notes.append(IdentifyingNote(note, "Left out a file that holds no trials."))
    return tables, notes


def _drop_copied_files(
    directory: Path, tables: Mapping[Path, Table]
) -> tuple[dict[Path, pd.DataFrame], list[str]]:
    """Count the same answers once if they have the same participant or the same times."""
    frames = {}
    notes: list[str] = []
    by_participant: dict[str, tuple[Path, list[tuple[str, ...]]]] = {}
    by_times: dict[tuple[object, ...], Path] = {}
    for path, table in tables.items():
        copied_participants = []
        for participant, rows in table.data.groupby("participant", sort=False):
            answers = sorted(zip(*(rows[column] for column in ANSWER_COLUMNS), strict=True))
            times = list(rows["rt_ms"].dropna()) if "rt_ms" in rows else []
            original, first_answers = by_participant.setdefault(
                participant.casefold(), (path, answers)
            )
            if answers != first_answers:
                raise InputError(
                    f"{path}, row {rows.index[0]}: participant {participant!r} is also in "
                    f"{original}, with other answers. Remove one file, or give each person their "
                    "own id."
                )
            if original == path and len(set(times)) > 2:
                original = by_times.setdefault((*answers, *sorted(map(str, times))), path)
            if original != path:
                copied_participants.append(participant)
                note = (
                    f"Left out {path.relative_to(directory)} ({participant}): handed in twice, "
                    f"the same as {original.relative_to(directory)}."
                )
                notes.append(IdentifyingNote(note, "Left out a file that was handed in twice."))
        frames[path] = table.data[~table.data["participant"].isin(copied_participants)]
    return frames, notes


def _describe_irregular_participants(
    directory: Path, frames: Mapping[Path, pd.DataFrame], data: pd.DataFrame
) -> list[str]:
    """Name those with an unusual number of answers, and files that seem split over several ids."""
    answer_counts = data["participant"].value_counts(sort=False)
    participants_by_path = {
        path: list(frame["participant"].unique()) for path, frame in frames.items() if len(frame)
    }
    # If most files hold one participant, ids that share a file must not set the usual count.
    sole_participants = [ids[0] for ids in participants_by_path.values() if len(ids) == 1]
    has_file_per_person = 2 * len(sole_participants) >= len(participants_by_path)
    typical_counts = answer_counts[sole_participants] if has_file_per_person else answer_counts
    usual_count = max(multimode(typical_counts))
    notes: list[str] = []
    for path, participants in participants_by_path.items():
        file_name = path.relative_to(directory)
        if len(participants) > 1 and len(frames[path]) <= usual_count:
            problem = f"has one person's number of answers under {len(participants)} ids"
            handling = "which were counted as different people"
            note = f"{file_name} {problem}, {format_values(participants)}, {handling}."
            notes.append(IdentifyingNote(note, f"A file {problem}, {handling}."))
            continue
        for participant in participants:
            if (count := answer_counts[participant]) != usual_count:
                noun = "answer" if count == 1 else "answers"
                problem = f"has {count} {noun}, where most have {usual_count}"
                note = f"{participant} ({file_name}) {problem}."
                notes.append(IdentifyingNote(note, f"A participant {problem}."))
    return notes
