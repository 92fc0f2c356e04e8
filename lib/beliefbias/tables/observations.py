"""Observations for a processing tree, from a count table or a trial table."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..errors import InputError
from ..options import format_advice
from . import counts, identifiers, tree_trials
from .header import build_missing_column_error
from .keywords import Renames, list_renames
from .loading import ROW_NAMES, find_header, get_source_name
from .positions import Category
from .predictors import Request, build_request, reject_outcomes
from .schema import Column, Schema
from .table import NoTableError, Source, Table
from .text import format_values, normalize_name
from .validation import RawTable


def read_observations(
    source: Source,
    categories: Sequence[Category],
    labels: Sequence[str],
    positional: bool = False,
    *,
    predictors: Sequence[str] = (),
    keep: Sequence[str] = (),
    columns: Renames = None,
    label_renames: Renames = None,
    sheet: str | None = None,
) -> Table:
    """Read a tree's data from a count table, or from a trial table with `tree` and `response`.

    Parameters
    ----------
    source
        A path, a DataFrame or a `Table`. Its header decides which kind of table it is.
    categories, labels, positional
        As for `read_counts`.
    predictors
        Columns to return as floats if all their cells are numbers, or as text if none is.
    keep
        Columns to return as text, such as grouping factors. A name here or in `predictors` may
        be the participant's heading or a trial table's `tree`, both of which are always text.
    columns, sheet
        As for `read_trials`.
    label_renames
        As `labels` for `read_trials`.

    Returns
    -------
    Table
        Its `data` has the integer columns `labels` and a row per row of data, one-hot for trials.
        Its `other` has `participant`, `keep` and `predictors`, on the same `RangeIndex`.

    Raises
    ------
    InputError
        If a column is missing, a cell is invalid, a predictor has missing values or mixes numbers
        and labels, or no requested column tells a participant's rows of counts apart.
    """
    if isinstance(source, Table):
        return _select_columns(source, build_request(keep, predictors, ["participant"], columns))
    count_schema = counts.build_schema(categories, labels)
    if _is_trial_table(source, count_schema, columns, sheet):
        request = build_request(keep, predictors, ["participant", "tree", "response"], columns)
        return tree_trials.read_tree_trials(
            source,
            categories,
            labels,
            request,
            columns=columns,
            label_renames=label_renames,
            sheet=sheet,
        )

    request = build_request(keep, predictors, ["participant"], columns)
    reject_outcomes(request, labels)
    required = [column for column in request.schema_names if column != "participant"]
    try:
        table = counts.load_counts(source, categories, labels, positional, required, columns, sheet)
    except InputError as error:
        is_unreadable = isinstance(error, NoTableError) and error.missing_column_count is None
        if is_unreadable or _has_header(source, count_schema, columns, sheet):
            raise
        _reject_incomplete_trials(source, sheet)
        raise InputError(f"{error}{_describe_trial_table()}") from None
    if unused := request.apply_labels(table, label_renames):
        raise InputError(
            f"{table.name}: is a count table, so it has no tree or response to which the labels "
            f"{format_values(label for label, _ in unused)} could apply."
        )
    data = counts.parse_counts(table, categories, labels)
    other = _parse_count_attributes(table, labels, request)
    return Table(data.reset_index(drop=True), table.notes, other.reset_index(drop=True), table.name)


def _has_header(source: Source, schema: Schema, renames: Renames, sheet: str | None) -> bool:
    names = {normalize_name(name) for name in schema.required_names}
    own_renames = [pair for pair in list_renames(renames) if normalize_name(pair[1]) in names]
    return find_header(source, schema.apply_renames(own_renames), sheet) is not None


def _is_trial_table(
    source: Source, count_schema: Schema, renames: Renames, sheet: str | None
) -> bool:
    """Whether the header or `renames` name a trial table's columns, and not all categories."""
    targets = {normalize_name(target) for _, target in list_renames(renames)}
    is_declared = not targets.isdisjoint(tree_trials.SCHEMA.required_names)
    if not (is_declared or _has_header(source, tree_trials.SCHEMA, renames, sheet)):
        return False
    return not _has_header(source, count_schema, renames, sheet)


def _reject_incomplete_trials(source: Source, sheet: str | None) -> None:
    """Name the missing column if the header has only one of `tree` and `response`."""
    for name in tree_trials.SCHEMA.required_names:
        if header := find_header(source, Schema("answer", (Column(name),)), sheet):
            location = get_source_name(source)
            raise build_missing_column_error(header, [], tree_trials.SCHEMA, location) from None


def _describe_trial_table() -> str:
    description = " A table with a row per answer needs the columns 'tree' and 'response' instead."
    return description + format_advice("Name them as in {option}.", "columns", {"YOURS": "tree"})


def _parse_count_attributes(
    table: RawTable, labels: Sequence[str], request: Request
) -> pd.DataFrame:
    """Return the participant and the requested columns of each row of a count table."""
    identifier = _find_identifier(table, labels, request)
    factors = [column for column in request.schema_names if column != "participant"]
    if identifier is None or not factors:
        participants = pd.Series(identifiers.parse_participants(table, identifier))
        parsed = pd.DataFrame({"participant": participants.set_axis(table.cells.index)})
    else:
        participants = table.parse_identifiers(identifier)
        parsed = pd.DataFrame({"participant": participants, identifier: participants})
    other = parsed[["participant"]].assign(**request.parse_columns(table, parsed))
    cause = (
        f"has a row already with the same {format_values(factors)}, and would count twice. Add "
        "the column that tells the rows apart to the model, or give different people unique ids."
    )
    table.reject_cells(other.duplicated().rename(identifier), cause)
    return other


def _find_identifier(table: RawTable, labels: Sequence[str], request: Request) -> str | None:
    """As for `read_counts`, except that a requested column may be the identifier."""
    columns = [column for column in table.cells if column not in labels]
    if identifier := identifiers.find_named_identifier(columns):
        return identifier
    identifier = identifiers.find_identifier(table, columns, request.schema_names)
    if identifier not in (None, ROW_NAMES):
        return identifier
    predictor_columns = [request.columns[name] for name in request.predictors]
    factor = identifiers.find_identifier(table, columns, predictor_columns)
    keys = [column for column in request.schema_names if column in table.cells]
    return factor if factor in keys and not table.cells.duplicated(keys).any() else identifier


def _select_columns(table: Table, request: Request) -> Table:
    """Take the requested columns from the result of `read_counts` or `read_observations`."""
    cells = table.other.reindex(table.data.index)
    if "participant" not in cells:
        cells["participant"] = table.data.index.astype(str)
    cells = cells.set_axis(pd.RangeIndex(1, len(cells) + 1))
    columns = {name: name if name in cells else column for name, column in request.columns.items()}
    counts.require_columns(table.name, list(cells), list(columns.values()))
    raw_table = RawTable(table.name, cells)
    parsed = cells[["participant"]].astype(str)
    for column in columns.values():
        is_identifier = raw_table.get_text(column).equals(raw_table.get_text("participant"))
        if column == "tree" or (is_identifier and identifiers.is_identifier_heading(column)):
            parsed[column] = raw_table.parse_identifiers(column)
    requested = replace(request, columns=columns).parse_columns(raw_table, parsed)
    other = parsed[["participant"]].assign(**requested)
    return replace(
        table, data=table.data.reset_index(drop=True), other=other.reset_index(drop=True)
    )
