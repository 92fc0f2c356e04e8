"""Find the column that identifies the participants of a count table, whatever its heading."""

import re
from collections.abc import Sequence

import pandas as pd

from .loading import ROW_NAMES
from .text import is_number, normalize_name
from .validation import RawTable

_PERSON_HEADING = re.compile(
    r"(participante?|subject|subj|sub|person|ppt?|vpn?|proband|teilnehmer|versuchsperson|sujeto?"
    r"|proefpersoon|respondent)s?_?(id|n[or]|num|number|nummer|code|name)?"
)
_GENERIC_HEADING = re.compile(r"name|((prolific|sona|student|worker|user)_?)?[ps]?id")
_ATTRIBUTE_HEADING = re.compile(
    r"(.+_)?(group|gruppe|groupe|grupo|grp|cond|condition|bedingung|arm|treatment|session|block"
    r"|wave|time|date|study|exp|experiment|list|order|version|class|site|lab|age|alter|sex|gender"
    r"|n|trials|total|sum|score|notes?|comments?)(_.+|\d+)?"
)


def is_identifier_heading(heading: str) -> bool:
    """Whether `heading` cannot be a category's. PP or VP may be one."""
    name = normalize_name(heading)
    if len(name) <= 2:
        return name == "id"
    return bool(_PERSON_HEADING.fullmatch(name) or _GENERIC_HEADING.fullmatch(name))


def find_named_identifier(columns: Sequence[str]) -> str | None:
    """Return the column whose heading says most clearly that it identifies participants."""
    if "participant" in columns:
        return "participant"
    for pattern in (_PERSON_HEADING, _GENERIC_HEADING):
        for column in columns:
            if pattern.fullmatch(normalize_name(column)):
                return column
    return None


def find_identifier(table: RawTable, columns: Sequence[str], groups: Sequence[str]) -> str | None:
    """Return the identifier among `columns`, other than `groups`: by heading, else by values."""
    if column := find_named_identifier([c for c in columns if c not in groups]):
        return column
    named_columns = [column for column in columns if column != ROW_NAMES]
    texts = pd.DataFrame({column: table.get_text(column) for column in named_columns})
    first_column = next(column for column in table.cells if column != ROW_NAMES)
    attributes = [c for c in named_columns if _ATTRIBUTE_HEADING.fullmatch(normalize_name(c))]
    for column in named_columns:
        if column in attributes or column in groups:
            continue
        if _has_identifiers(texts, column, column == first_column):
            return column
    if ROW_NAMES in columns and not table.get_text(ROW_NAMES).map(is_number).all():
        return ROW_NAMES
    for column in attributes:  # with a row for each group, the groups are the units
        has_names = texts[column].is_unique and not texts[column].map(is_number).any()
        if column == first_column and has_names:
            return column
    return ROW_NAMES if ROW_NAMES in columns and table.get_text(ROW_NAMES).is_unique else None


def _has_identifiers(texts: pd.DataFrame, column: str, is_first_column: bool) -> bool:
    values = texts[column]
    if (values == "").any():
        return False
    if values.map(is_number).all() and not (is_first_column and values.str.isdigit().all()):
        return False
    if values.is_unique:
        return True
    distinct_count = values.nunique()
    if distinct_count < 3 and not values.str.contains(r"\d").all():
        return False
    # Repeated identifiers are crossed with a condition, or else repeat less than a group's labels.
    for other in texts.columns.drop(column):
        is_condition = 1 < texts[other].nunique() <= max(distinct_count, 4)
        is_complete = len(values) >= 0.7 * distinct_count * texts[other].nunique()
        if is_condition and is_complete and not texts.duplicated([column, other]).any():
            return True
    # A covariate repeats some of its values, but not each one equally often.
    is_covariate = values.str.isdigit().all() and values.value_counts().nunique() > 1
    return 2 * distinct_count >= len(values) and not is_covariate


def parse_participants(table: RawTable, column: str | None) -> pd.Index:
    """Return a unique label for each row: its identifier, or else its ordinal."""
    if column is None:
        return pd.RangeIndex(1, len(table.cells) + 1, name="participant").astype(str)
    if column == "participant":
        labels = table.parse_identifiers(column)
    else:
        labels = table.get_text(column)
        labels = labels.mask(labels == "", "row " + labels.index.astype(str))
    cause = (
        "has a row already, and would count as two people. For a within-person analysis, put each "
        "person's conditions side by side in one row, with a tree for each condition. If the rows "
        "are different people, give them unique ids in a column named participant."
    )
    table.reject_cells(labels.str.casefold().duplicated().rename(column), cause)
    return pd.Index(labels, name="participant").astype(str)
