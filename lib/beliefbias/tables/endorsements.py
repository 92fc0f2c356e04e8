"""Endorsements of the conclusions A, E, I and O: marks for each trial, or counts for each cell."""

from functools import partial

import pandas as pd

from ..options import format_advice
from . import copies, totals
from .keywords import Renames
from .labels import apply_labels
from .loading import load_table
from .schema import Column, Schema
from .table import Source, Table
from .text import format_values, normalize_label, normalize_name
from .validation import BLANK_COUNT, RawTable

CONCLUSIONS = list("AEIO")
SCHEMA = Schema(
    row_unit="trial, or per syllogism and domain",
    columns=(
        *map(Column, ["syllogism", "domain", *CONCLUSIONS]),
        Column("participant", ("participant", "subject", "subj"), is_required=False),
        Column("trials", ("trials", "n_trials"), is_required=False),
        Column(
            "sample", ("sample", "study", "experiment", "batch", "wave", "group"), is_required=False
        ),
    ),
)
CHECK_MARKS = {"✓", "✔", "✔\ufe0f", "☑", "✅", "√"}
CROSSES = {"x", "×", "✗", "✘", "☒"}
TRUTH_VALUES = {"true": 1, "yes": 1, "false": 0, "no": 0} | dict.fromkeys(CHECK_MARKS, 1)
MISSING_VALUE_CODES = {9, 77, 88, 98, 99, 999, 9999}


def read_endorsements(
    source: Source, *, columns: Renames = None, labels: Renames = None, sheet: str | None = None
) -> Table:
    """Read endorsements, row for row.

    Parameters
    ----------
    source
        A path or a DataFrame: 0 or 1 with a row per trial, or counts with a row per syllogism
        and domain.
    columns, labels, sheet
        As for `read_trials`.

    Returns
    -------
    Table
        Its `data` has syllogism, domain (in lower case) and the integers A, E, I and O. Its
        `other` has each row's number of ``trials``, if the source determines them all.

    Raises
    ------
    InputError
        If a column is missing, or the values are neither marks nor counts.
    """
    if isinstance(source, Table):
        return source
    table = load_table(source, SCHEMA, columns=columns, sheet=sheet)
    mark_vocabularies = dict.fromkeys(CONCLUSIONS, ("0", "1"))
    apply_labels(table, labels, {"syllogism": None, "domain": None, **mark_vocabularies})
    _convert_marks(table)
    counts = table.parse_numbers(CONCLUSIONS, is_count=True)
    _drop_unanswered_rows(table, counts)
    counts = counts.loc[table.cells.index]
    totals.drop_marginal_rows(table, counts, ["syllogism", "domain"])
    counts = counts.loc[table.cells.index]
    table.check_counts(counts)
    has_counts = (counts > 1).any(axis=None)
    if not has_counts and (counts == 0).any(axis=None):  # without zeros, a blank is an empty box
        table.drop_rows(counts.isna().any(axis=1), "with a missing response")

    codes = table.map_text("syllogism", lambda text: normalize_name(text).upper().replace("_", ""))
    is_code = codes.str.fullmatch("[AEIO]{2}[1-4]").astype(bool)
    table.reject_cells(~is_code, "is not a syllogism's code, such as AI1.")
    data = pd.DataFrame({"syllogism": codes.astype(str), "domain": table.parse_domains()})
    if has_counts:
        _check_are_counts(table, data, counts)
        table.reject_cells(counts.isna(), BLANK_COUNT)
    copies.reject_repeated_table(table, min_distinct_count=8)
    trial_counts = _count_trials(table, has_counts)
    other = pd.DataFrame()
    if trial_counts is not None:
        other = trial_counts.astype(int).to_frame("trials").reset_index(drop=True)
    data = data.join(counts.fillna(0).astype(int))
    return Table(data.reset_index(drop=True), table.notes, other, name=table.name)


def _drop_unanswered_rows(table: RawTable, counts: pd.DataFrame) -> None:
    """Drop the rows with no value. Among tick boxes, such a row says that nothing follows."""
    is_blank = counts.isna().all(axis=1)
    has_tick_boxes = counts[~is_blank].isna().any(axis=None) and not (counts == 0).any(axis=None)
    if has_tick_boxes:
        is_trial = is_blank & ~table.find_missing(["syllogism", "domain"]).any(axis=1)
        if is_trial.any():
            table.notes.append(f"Rows with no tick ({is_trial.sum()}) count as 'nothing follows'.")
        is_blank &= ~is_trial
    table.drop_rows(is_blank, "with no response")


def _count_trials(table: RawTable, has_counts: bool) -> pd.Series | None:
    """Return each row's number of trials, or None if any is missing or ambiguous."""
    has_column = "trials" in table.cells
    if has_counts:
        if not has_column:
            return None
        trial_counts = table.parse_numbers(["trials"], is_count=True)["trials"]
        return trial_counts if (trial_counts % 1 == 0).all() else None
    # Beside marks, the column could be a trial's index, its cell's size or a row's frequency.
    is_ambiguous = has_column and "participant" not in table.cells
    if is_ambiguous and pd.to_numeric(table.cells["trials"], errors="coerce").ne(1).any():
        return None
    return pd.Series(1, index=table.cells.index)


def _convert_marks(table: RawTable) -> None:
    """Replace truth values and tick marks by 0 and 1."""
    columns = table.cells[CONCLUSIONS].select_dtypes(exclude=["number", "bool"]).columns
    spellings = {label for c in columns for label in table.map_text(c, normalize_label).unique()}
    meanings = dict(TRUTH_VALUES)
    # Beside check marks a cross means no, and beside both 0 and 1 it may mean missing.
    if not (spellings & CHECK_MARKS or spellings >= {"0", "1"}):
        meanings |= dict.fromkeys(CROSSES, 1)
    for column in columns:
        labels = table.map_text(column, normalize_label)
        if meanings.keys().isdisjoint(CROSSES):
            advice = format_advice("Say which, as in {option}.", "labels", {"x": "1"})
            cause = f"could be a tick or not, given the table's other marks.{advice}"
            table.reject_cells(labels.isin(CROSSES), cause)
        marks = labels.map(meanings)
        table.cells[column] = marks.astype(object).where(marks.notna(), table.cells[column])


def _check_are_counts(table: RawTable, data: pd.DataFrame, counts: pd.DataFrame) -> None:
    """Reject values above 1 that are codes or slider ratings for single trials."""
    if "trials" in table.cells:
        trial_counts = table.parse_numbers(["trials"], is_count=True)["trials"]
        cause = "is more than the row's number of trials, so these are not counts."
        table.reject_cells(counts.gt(trial_counts, axis=0), cause)
        return
    values = set(counts.stack().dropna().astype(int))
    if "sample" in table.cells:
        data = data.assign(sample=table.get_text("sample"))
    has_trial_rows = data.duplicated().any() or "participant" in table.cells
    has_missing_code = len(values) <= 3 and values - {0, 1} <= MISSING_VALUE_CODES
    has_codes = values == {1, 2} or has_missing_code
    if not (has_trial_rows or (has_codes and len(data) > 1)):
        return
    cause = (
        "is not 0 or 1, and these are not counts: counts have one row per syllogism and domain, "
        "or a column named trials. "
        f"Values found: {format_values(sorted(values))}."
    )
    advise = partial(format_advice, keyword="labels")
    if values == {1, 2}:
        cause += advise("If 2 means not endorsed, add {option}.", value={"2": "0"})
    elif len(values - {0, 1}) == 1:
        cause += advise("If it means missing, add {option}.", value={str(max(values)): "skip"})
    else:
        cause += " Ratings on a scale cannot be fitted."
    table.reject_cells(counts > 1, cause)
