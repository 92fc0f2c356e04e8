"""Category counts for a processing tree, with a row per participant."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from ..errors import InputError
from . import copies, identifiers, positions, totals
from .keywords import Renames
from .loading import load_table
from .positions import Category
from .schema import Column, Schema
from .table import Source, Table
from .text import format_values
from .validation import BLANK_COUNT, RawTable


def build_schema(categories: Sequence[Category], labels: Sequence[str]) -> Schema:
    """Accept each category as ``tree_category`` or, if no other tree has it, as ``category``."""
    tree_counts = Counter(category for _, category in categories)
    columns = [Column("participant", is_required=False)]
    for label, (tree, category) in zip(labels, categories, strict=True):
        headings = [f"{tree}_{category}"]
        if tree_counts[category] == 1:
            headings.append(category)
        headings.append(label)
        r_headings = [f"X{heading}" for heading in headings if heading[0].isdigit()]
        columns.append(Column(label, (*r_headings, *headings), is_positional=True))
    row_unit = "participant, and a column per category"
    return Schema(row_unit, tuple(columns), keeps_other_columns=True)


def read_counts(
    source: Source,
    categories: Sequence[Category],
    labels: Sequence[str],
    positional: bool = False,
    *,
    keep: Sequence[str] = (),
    columns: Renames = None,
    sheet: str | None = None,
) -> Table:
    """Read a tree's category counts.

    Parameters
    ----------
    source
        A path or a DataFrame with a row per participant, or a multiTree data file.
    categories
        The model's (tree, category) pairs.
    labels
        The column name to return for each of `categories`.
    positional
        Whether to match columns by position if the header does not name the categories.
    keep
        Further columns that must exist and be filled, such as a group.
    columns, sheet
        As for `read_trials`.

    Returns
    -------
    Table
        Its `data` has the integer columns `labels`, indexed by participant and without totals.
        Its `other` has the remaining columns.

    Raises
    ------
    InputError
        If a category has no column, a cell is not a count, or a participant has several rows.
    """
    if isinstance(source, Table):
        summed = sum_by_participant(source)
        require_columns(summed.name, list(summed.other), keep)
        return summed
    table = load_counts(source, categories, labels, positional, keep, columns, sheet)
    counts = parse_counts(table, categories, labels)
    other_columns = [column for column in table.cells if column not in labels]
    other = table.cells[other_columns].assign(**{c: table.parse_identifiers(c) for c in keep})
    identifier = identifiers.find_identifier(table, other_columns, keep)
    participants = identifiers.parse_participants(table, identifier)
    data = counts.set_axis(participants)
    return Table(data, table.notes, other.set_axis(participants), table.name)


def sum_by_participant(table: Table) -> Table:
    """Sum each participant's rows of observations.

    Parameters
    ----------
    table
        A result of `read_observations`. A result of `read_counts` is returned unchanged.

    Returns
    -------
    Table
        As from `read_counts`, with participants in order of first appearance. Its `other` has
        the columns that are constant within every participant.
    """
    if table.data.index.name == "participant" or "participant" not in table.other:
        return table
    participants = table.other["participant"]
    data = table.data.groupby(participants, sort=False).sum()
    groups = table.other.groupby(participants, sort=False)
    is_constant = groups[list(table.other)].nunique().max() <= 1
    other = table.other.drop_duplicates("participant").loc[:, is_constant]
    return replace(table, data=data, other=other.set_axis(data.index))


def require_columns(name: str, found: Sequence[str], required: Sequence[str]) -> None:
    """Reject a `Table` that was read without the `required` columns."""
    if missing := [column for column in required if column not in found]:
        raise InputError(
            f"{name}: no column {format_values(missing)}. Found {format_values(found, 30)}."
        )


def load_counts(
    source: Source,
    categories: Sequence[Category],
    labels: Sequence[str],
    positional: bool,
    keep: Sequence[str],
    columns: Renames,
    sheet: str | None,
) -> RawTable:
    """Load a count table, with its categories' columns named `labels`."""
    table = load_table(
        source,
        build_schema(categories, labels).add_columns(keep),
        columns=columns,
        sheet=sheet,
        find_unnamed_header=partial(positions.find_unnamed_header, categories)
        if positional
        else None,
    )
    _drop_empty_columns(table, [*labels, *keep])
    if table.is_named:
        table.notes.append("Columns were matched to the model's categories by name.")
    else:
        positions.match_by_position(table, categories, labels, keep)
    return table


def parse_counts(
    table: RawTable, categories: Sequence[Category], labels: Sequence[str]
) -> pd.DataFrame:
    """Drop empty rows and totals from `table`, and return the remaining rows' integer counts."""
    labels = list(labels)
    other_columns = [column for column in table.cells if column not in labels]
    table.drop_rows(table.find_missing(labels).all(axis=1), "with no counts")
    totals.drop_statistic_rows(table, labels)
    counts = table.parse_numbers(labels, is_count=True)
    totals.drop_total_rows(table, counts, other_columns)
    counts = counts.loc[table.cells.index]
    table.check_counts(counts)
    _check_blank_counts(table, counts, categories)
    copies.reject_repeated_table(table, min_distinct_count=3, key_column="participant")
    return counts.fillna(0).astype(int)


def _drop_empty_columns(table: RawTable, required_columns: Sequence[str]) -> None:
    optional_columns = table.cells.columns.difference(required_columns)
    empty_columns = [c for c in optional_columns if (table.get_text(c) == "").all()]
    table.cells = table.cells.drop(columns=empty_columns)


def _check_blank_counts(
    table: RawTable, counts: pd.DataFrame, categories: Sequence[Category]
) -> None:
    """Allow blanks only for a whole tree, which means that the participant had no such trials."""
    is_blank = counts.isna()
    if not is_blank.any(axis=None):
        return
    columns_by_tree = defaultdict(list)
    for column, (tree, _) in zip(counts, categories, strict=True):
        columns_by_tree[tree].append(column)
    for tree_columns in columns_by_tree.values():
        blanks = is_blank[tree_columns]
        table.reject_cells(blanks[~blanks.all(axis=1)], BLANK_COUNT)
