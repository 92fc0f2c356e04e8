"""Trials for a processing tree: a tree and a response category in each row."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..options import format_advice
from .copies import remove_copied_trials
from .identifiers import find_named_identifier
from .keywords import Renames, list_renames
from .labels import apply_labels, format_label_advice
from .loading import find_header, load_table
from .positions import Category
from .predictors import Request, reject_outcomes
from .schema import Column, Schema
from .table import Source, Table
from .text import format_values, is_missing, normalize_label, normalize_name
from .trials import RESPONSE_COLUMNS, drop_missing_responses, normalize_times
from .validation import RawTable

SCHEMA = Schema(
    row_unit="answer",
    columns=(Column("participant", is_required=False), Column("tree"), *RESPONSE_COLUMNS),
)
_FREQUENCY_HEADINGS = {"n", "count", "counts", "freq", "frequency"}
_MAX_CONDITION_LEVELS = 4


def read_tree_trials(
    source: Source,
    categories: Sequence[Category],
    labels: Sequence[str],
    request: Request,
    *,
    columns: Renames,
    label_renames: Renames,
    sheet: str | None,
) -> Table:
    """Read a trial table as one-hot counts. See `read_observations`."""
    reject_outcomes(request, ["response"])
    schema = SCHEMA.add_columns([c for c in request.schema_names if c != "participant"])
    schema = schema.apply_renames(columns)
    header = find_header(source, schema, sheet) or []
    if identifier := _find_identifier(header, schema, columns):
        schema = schema.apply_renames({identifier: "participant"})
        request = _alias_participant(request, identifier)
        own_columns = [c for c in schema.columns if not _is_alias(c.name, identifier)]
        schema = replace(schema, columns=tuple(own_columns))
    frequency_columns = [h for h in header if normalize_name(h) in _FREQUENCY_HEADINGS]
    has_participants = "participant" in schema.match_header(header)
    schema = replace(schema, keeps_other_columns=bool(frequency_columns) or not has_participants)
    table = load_table(source, schema, sheet=sheet)
    if not has_participants:
        _assume_one_participant(table, request)

    trees = list(dict.fromkeys(tree for tree, _ in categories))
    responses = list(dict.fromkeys([*(category for _, category in categories), *labels]))
    vocabularies = {
        "tree": [normalize_label(tree) for tree in trees],
        "response": [normalize_label(response) for response in responses],
    }
    apply_labels(table, request.apply_labels(table, label_renames), vocabularies)
    _drop_unanswered_rows(table, trees, responses)
    parsed = pd.DataFrame({"participant": table.parse_identifiers("participant")})
    parsed["tree"] = _parse_trees(table, trees)
    indices = _parse_categories(table, parsed["tree"], categories, labels)
    other = parsed[["participant"]].assign(**request.parse_columns(table, parsed))
    unrequested_columns = [c for c in frequency_columns if c not in request.schema_names]
    _reject_frequencies(table, parsed.assign(response=indices), unrequested_columns)
    times = normalize_times(table) if "rt_ms" in table.cells else None
    conditions = other.assign(tree=parsed["tree"])
    remove_copied_trials(table, parsed["participant"], conditions, times)

    rows = table.cells.index
    counts = np.zeros((len(rows), len(labels)), dtype=int)
    counts[np.arange(len(rows)), indices[rows]] = 1
    data = pd.DataFrame(counts, columns=list(labels))
    return Table(data, table.notes, other.loc[rows].reset_index(drop=True), table.name)


def _find_identifier(header: Sequence[str], schema: Schema, renames: Renames) -> str | None:
    """Return the heading of the participants, if `schema` does not match them already."""
    if "participant" in schema.required_names or "participant" in schema.match_header(header):
        return None
    renamed = {normalize_name(heading) for heading, _ in list_renames(renames)}
    return find_named_identifier([h for h in header if normalize_name(h) not in renamed])


def _is_alias(name: str, identifier: str) -> bool:
    return normalize_name(name) == normalize_name(identifier)


def _alias_participant(request: Request, identifier: str) -> Request:
    columns = {
        name: "participant" if _is_alias(column, identifier) else column
        for name, column in request.columns.items()
    }
    return replace(request, columns=columns)


def _assume_one_participant(table: RawTable, request: Request) -> None:
    """Values cannot identify participants here, since items and blocks repeat just as they do."""
    known_columns = {column.name for column in SCHEMA.columns} | {"trial"}
    known_columns |= {request.columns[name] for name in request.predictors}
    candidates = [c for c in table.cells if c not in known_columns and table.headings[c]]
    if candidates or "participant" in request.schema_names:
        template = "If it is there under another name, add {option}."
        raise InputError(
            f"{table.name}: no column 'participant'. Found "
            f"{format_values(table.headings.values(), 30)}. Add one, even for a single person."
            + format_advice(template, "columns", {"YOURS": "participant"})
        )
    table.cells["participant"] = "1"
    table.notes.append("There is no participant column, so all trials were read as one person's.")


def _match_name(text: str, names: Collection[str]) -> str | None:
    """Match a model's name. Case counts only if it tells two names apart."""
    if text in names:
        return text
    matches = [name for name in names if normalize_label(name) == normalize_label(text)]
    return matches[0] if len(matches) == 1 else None


def _find_missing(table: RawTable, column: str, names: Collection[str]) -> pd.Series:
    """Mark missing values, except those that are also `names`, such as a category "none"."""
    mask = table.map_text(column, lambda text: is_missing(text) and not _match_name(text, names))
    return mask.astype(bool)


def _drop_unanswered_rows(table: RawTable, trees: list[str], responses: list[str]) -> None:
    is_instruction = _find_missing(table, "tree", trees)
    if "trial_type" not in table.cells:  # only jsPsych logs responses to instruction screens
        is_instruction &= table.map_text("response", lambda t: _match_name(t, responses)).isna()
    table.drop_rows(is_instruction, "with no tree, such as instructions")
    drop_missing_responses(table, _find_missing(table, "response", responses))


def _parse_trees(table: RawTable, trees: list[str]) -> pd.Series:
    values = table.map_text("tree", lambda text: _match_name(text, trees))
    cause = (
        f"is not one of the model's trees, {format_values(trees)}. Labels found: "
        f"{format_values(table.get_text('tree').unique())}.{format_label_advice(trees[0])}"
    )
    table.reject_cells(values.isna(), cause)
    return values.astype(str)


def _parse_categories(
    table: RawTable, trees: pd.Series, categories: Sequence[Category], labels: Sequence[str]
) -> pd.Series:
    """Return each row's index into `categories`. A response is looked up within its own tree."""
    indices = []
    for tree, responses in table.get_text("response").groupby(trees, sort=False):
        own = {category: i for i, (owner, category) in enumerate(categories) if owner == tree}
        by_name = {labels[index]: index for index in own.values()} | own
        names = responses.map({text: _match_name(text, by_name) for text in responses.unique()})
        cause = (
            f"is not a category of tree {tree!r}, which has {format_values(own)}. Labels found: "
            f"{format_values(responses.unique())}.{format_label_advice(next(iter(own)))}"
        )
        table.reject_cells(names.isna(), cause)
        indices.append(names.map(by_name))
    return pd.concat(indices).reindex(trees.index).astype(int)


def _reject_frequencies(table: RawTable, keys: pd.DataFrame, columns: Sequence[str]) -> None:
    """Reject counts in long format, of which each row would be read as a single answer."""
    for column in table.cells.columns.intersection(list(columns)):
        others = table.cells.drop(columns=[column, *keys])
        conditions = others.loc[:, others.nunique() <= _MAX_CONDITION_LEVELS]
        has_row_per_category = not keys.join(conditions).duplicated().any()
        if has_row_per_category and table.get_text(column).str.isdigit().all():
            raise InputError(
                f"{table.name}, column {column}: seems to hold each category's count, but a table "
                "with tree and response has a row per answer. Reshape it to a column per "
                "category, or rename the column if it does not hold counts."
            )
