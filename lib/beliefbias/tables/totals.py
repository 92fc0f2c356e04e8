"""Find the rows of a table that summarize other rows.

A total is known by its numbers. Since a real participant can equal the sum of a few others, the
numbers need support: a label unlike the other labels, or a table whose every block ends in its sum.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .exports import is_row_number_heading
from .formats import format_cell
from .identifiers import find_identifier, find_named_identifier
from .loading import ROW_NAMES
from .text import is_missing, is_number, normalize_name
from .validation import RawTable

type Counts = NDArray[np.float64]
type Mask = NDArray[np.bool_]

# A row that equals the sum of this many others is no coincidence, whatever its label.
CONCLUSIVE_ROW_COUNT = 5
# Labels that decide where the numbers cannot: in a total of one row, or of two with names for ids.
_TOTAL_WORD = re.compile(
    r"(^|_)((sub|grand)?tota+l[es]?|sums?|all|overall|pooled|(gesamt|zwischen)\w*|insgesamt|summe"
    r"|ergebnis|somme|suma|summa|soma|som|razem|celkem|toplam|yhteensä|összesen|итого?|всего|σ"
    r"|σύνολο)($|_)|[合总總小][计計]|합계|المجموع"
)
_STATISTICS = {"mean", "means", "average", "median", "stdev", "mittelwert", "moyenne"}
_ABBREVIATED_STATISTICS = {"m", "mw", "avg", "sd", "std", "se", "sem"}


def drop_statistic_rows(table: RawTable, count_columns: Sequence[str]) -> None:
    """Drop rows labelled as a mean or a standard deviation, whose cells are not counts."""
    label_columns = [column for column in table.cells if column not in count_columns]
    if not label_columns or len(table.cells) < 2:
        return
    column = find_named_identifier(label_columns) or label_columns[0]
    names = table.map_text(column, normalize_name)
    is_statistic = names.isin(_STATISTICS)
    # An abbreviation may be a participant's initials, unless the row has fractions.
    for row in names.index[names.isin(_ABBREVIATED_STATISTICS)]:
        cells = [normalize_name(format_cell(cell)) for cell in table.cells.loc[row, count_columns]]
        is_statistic[row] = any("." in cell for cell in cells) or _has_numbered_ids(names)
    table.drop_rows(is_statistic, "of means or other statistics")


def _has_numbered_ids(labels: pd.Series) -> bool:
    return 2 * labels.str.contains(r"\d").sum() >= len(labels)


def drop_total_rows(table: RawTable, numbers: pd.DataFrame, label_columns: Sequence[str]) -> None:
    """Drop totals and subtotals, and reject a row that may be either a total or a participant."""
    if len(numbers) < 2:
        return
    counts = numbers.fillna(0).to_numpy()
    texts = pd.DataFrame({c: table.get_text(c) for c in label_columns}, numbers.index)
    column = _choose_label_column(table, texts)
    labels = texts[column] if column else pd.Series("", numbers.index)
    has_total_word = np.zeros(len(counts), dtype=bool)
    for label_column in label_columns:
        matches = table.map_text(label_column, _has_total_word).to_numpy(bool)
        if label_column == column or 2 * matches.sum() < len(matches):  # else it is a condition
            has_total_word |= matches
    is_unusual = has_total_word | _find_unusual_labels(labels)

    is_total = _find_labelled_totals(counts, is_unusual, has_total_word, texts)
    remaining = np.flatnonzero(~is_total)
    candidates = _find_structural_totals(counts[remaining], labels.iloc[remaining])
    has_identifiers = column is not None and labels.iloc[remaining].is_unique
    for index, summed_count in candidates:
        row = remaining[index]
        is_conclusive = len(candidates) > 1 or not 1 < summed_count < CONCLUSIVE_ROW_COUNT
        if is_conclusive or not has_identifiers:
            is_total[row] = True
        elif re.search(r"\d", labels.iloc[row]):
            table.notes.append(
                f"Kept {labels.iloc[row]!r}, whose counts equal the sum of the other rows, since "
                "its id is like theirs."
            )
        elif summed_count > 2:
            is_total[row] = True
        else:
            _reject_row(table, row, column, "equals the sum of the other rows")
    if column:
        is_outdated = _find_outdated_totals(counts, is_unusual, is_total)
        is_total |= is_outdated & has_total_word
        for row in np.flatnonzero(is_outdated & ~has_total_word).tolist():
            _reject_row(table, row, column, "is about as large as the sum of the other rows")

    total_labels = [repr(label[:40]) for label in labels[is_total][:8] if label]
    reason = ", ".join(["of totals or means", *total_labels])
    table.drop_rows(pd.Series(is_total, numbers.index), reason)


def drop_marginal_rows(table: RawTable, numbers: pd.DataFrame, key_columns: Sequence[str]) -> None:
    """Drop rows that sum other rows and have a blank or a word for "total" in a key column."""
    texts = pd.DataFrame({column: table.get_text(column) for column in key_columns})
    is_marginal = (texts == "").any(axis=1).to_numpy(copy=True)
    for column in key_columns:
        is_marginal |= table.map_text(column, _has_total_word).to_numpy(bool)
    thousandths = np.rint(1000 * numbers.fillna(0).to_numpy())  # so that sums are exact
    is_total = _find_labelled_totals(thousandths, is_marginal, is_marginal, texts)
    table.drop_rows(pd.Series(is_total, numbers.index), "of totals or means")


def _reject_row(table: RawTable, index: int, column: str | None, evidence: str) -> None:
    cause = (
        f"{evidence}. If it is a total, delete the row. If it is a participant, give everyone "
        "a numbered id, such as p1."
    )
    table.reject_cells(pd.Series([True], table.cells.index[[index]], name=column), cause)


def _has_total_word(label: str) -> bool:
    return bool(_TOTAL_WORD.search(normalize_name(label)))


def _choose_label_column(table: RawTable, texts: pd.DataFrame) -> str | None:
    """Choose the column in which a total would be labelled, or lack an id."""
    if column := find_named_identifier(list(texts)):
        return column
    for column in texts:
        if not texts[column].map(is_number).all():
            return column
    identifier = find_identifier(table, list(texts), groups=())
    is_row_number = (
        identifier is None or identifier == ROW_NAMES or is_row_number_heading(identifier)
    )
    return None if is_row_number else identifier


def _find_unusual_labels(labels: pd.Series) -> Mask:
    """Mark blanks and codes such as 999 among other labels, and words among numbered ids."""
    is_placeholder = labels.map(is_missing) | labels.str.fullmatch(r"9{2,}|-\d+")
    has_digit = labels.str.contains(r"\d") & ~is_placeholder
    shapes = labels.str.replace(r"\d+", "#", regex=True)
    is_unusual = is_placeholder.to_numpy(bool)
    if has_digit.any() and _has_numbered_ids(labels):
        has_shared_shape = has_digit & shapes.duplicated(keep=False)
        is_ordinary = has_shared_shape if 2 * has_shared_shape.sum() > len(labels) else has_digit
        is_unusual = is_unusual | ~is_ordinary.to_numpy(bool)
    return is_unusual & (not is_unusual.all())


def _find_labelled_totals(
    counts: Counts, is_unusual: Mask, has_total_word: Mask, texts: pd.DataFrame
) -> Mask:
    """Mark unusual rows that equal the sum of adjacent rows or of a group, or the mean."""
    is_total = np.zeros(len(counts), dtype=bool)
    if not is_unusual.any():
        return is_total
    min_lengths = np.where(has_total_word | (len(counts) == 2), 1, 2)
    for order in (np.arange(len(counts)), np.arange(len(counts))[::-1]):
        running_sum = np.zeros(counts.shape[1])
        row_counts = {running_sum.tobytes(): 0}  # of the rows that make up each running sum
        row_count = 0
        for row in order[~is_total[order]]:
            if is_unusual[row] and counts[row].any():
                start = row_counts.get((running_sum - counts[row]).tobytes())
                if start is not None and row_count - start >= min_lengths[row]:
                    is_total[row] = True
                    continue
            running_sum = running_sum + counts[row]
            row_count += 1
            row_counts[running_sum.tobytes()] = row_count

    ordinary = pd.DataFrame(counts[~is_unusual])
    if len(ordinary) < 2:
        return is_total
    sums = {ordinary.sum().to_numpy().tobytes()}
    for column in texts:
        groups = ordinary.groupby(texts[column].to_numpy()[~is_unusual])
        sums.update(row.tobytes() for row in groups.sum()[groups.size() > 1].to_numpy())
    last_ordinary_row = np.flatnonzero(~is_unusual)[-1]
    mean = ordinary.mean().to_numpy()
    # A participant may well be at the rounded mean, so only a row beside a total gets that slack.
    tolerance = 0.5 if is_total.any() else 0.05
    has_variance = (ordinary.nunique() > 1).any()
    for row in np.flatnonzero(is_unusual):
        is_near_mean = np.abs(counts[row] - mean).max() <= tolerance
        is_mean = has_variance and row > last_ordinary_row and is_near_mean
        is_total[row] |= counts[row].any() and (is_mean or counts[row].tobytes() in sums)
    return is_total


def _find_structural_totals(counts: Counts, labels: pd.Series) -> list[tuple[int, int]]:
    """List (index, number of rows summed) for totals that the layout of the numbers shows."""
    last_index = len(counts) - 1
    if totals := _partition_into_blocks(counts, list(labels)):
        return totals
    if totals := _partition_into_blocks(counts[::-1], list(labels)[::-1]):
        return [(last_index - index, summed_count) for index, summed_count in totals]
    # Sorting can move a grand total to any row.
    is_grand_total = (2 * counts == counts.sum(axis=0)).all(axis=1)
    if is_grand_total.sum() == 1 and last_index > 2:
        return [(int(is_grand_total.argmax()), last_index)]
    return []


def _partition_into_blocks(counts: Counts, labels: list[str]) -> list[tuple[int, int]]:
    """List the totals if every block of rows ends in its sum, else nothing."""
    totals = []
    largest_row_sum = counts.sum(axis=1).max()
    block_sum = grand_sum = np.zeros(counts.shape[1])
    block_length = row_count = 0
    for index, row in enumerate(counts):
        # The subtotal of one row is labelled after it, as "young Total" follows "young".
        previous_label = labels[index - 1]
        extends_label = set(previous_label.split()) < set(labels[index].split())
        is_long_enough = block_length > 1 or (block_length == 1 and extends_label)
        if is_long_enough and row.any() and np.array_equal(row, block_sum):
            totals.append((index, block_length))
            block_sum = np.zeros_like(row)
            block_length = 0
        elif totals and block_length == 0 and np.array_equal(row, grand_sum):
            totals.append((index, row_count))
        else:
            block_sum = block_sum + row
            grand_sum = grand_sum + row
            block_length += 1
            row_count += 1
            if block_sum.sum() > largest_row_sum:
                return []
    return [] if block_length else totals


def _find_outdated_totals(counts: Counts, is_unusual: Mask, is_total: Mask) -> Mask:
    """Mark unusual rows far larger than any other, such as a total from before an edit."""
    row_sums = counts.sum(axis=1)
    ordinary_sums = row_sums[~is_unusual & ~is_total]
    if len(ordinary_sums) < 2:
        return np.zeros(len(counts), dtype=bool)
    ratios = row_sums / max(ordinary_sums.sum(), 1)
    is_large = (row_sums > 1.5 * ordinary_sums.max()) & (ratios > 0.7) & (ratios < 4)
    return is_unusual & ~is_total & is_large
