"""What Qualtrics, R and PsychoPy add to a table."""

import re
from collections.abc import Sequence

from .schema import Row, Schema

_QUALTRICS_CELL = re.compile(r'\{"ImportId"|(Response ID|Start Date)$')
_PSYCHOPY_HEADING = re.compile(r"psychopyVersion|expName|(.+\.)?this(Rep|Trial)?N|.+\.keys")
_ROW_NUMBER_HEADING = re.compile(r"|X|index|Unnamed: 0|\.\.\.1")


def count_qualtrics_rows(rows: Sequence[Row]) -> int:
    """Count the rows of questions and import codes that Qualtrics writes under the header."""
    row_count = 0
    for ordinal, (_, row) in enumerate(rows[:2], 1):
        if any(_QUALTRICS_CELL.match(cell) for cell in row):
            row_count = ordinal
    return row_count


def has_unnamed_row_names(header: Sequence[str], rows: Sequence[Row]) -> bool:
    """Whether each row starts with a row name that has no heading, as from R's write.table."""
    if {len(row) for _, row in rows} != {len(header) + 1}:
        return False
    are_unique = len({row[0] for _, row in rows}) == len(rows)
    return are_unique and any(row[-1] for _, row in rows)


def is_row_number_heading(heading: str) -> bool:
    """Whether R or pandas gives this heading to row numbers."""
    return bool(_ROW_NUMBER_HEADING.fullmatch(heading))


def is_psychopy_header(header: Sequence[str]) -> bool:
    return any(_PSYCHOPY_HEADING.fullmatch(heading) for heading in header)


def match_columns(header: Sequence[str], schema: Schema) -> dict[str, list[int]]:
    """As `Schema.match_header`, and with the headings that PsychoPy generates."""
    candidates = schema.match_header(header)
    if not is_psychopy_header(header):
        return candidates
    for column in schema.columns:
        if column.psychopy_pattern and column.name not in candidates:
            pattern = re.compile(column.psychopy_pattern)
            if indices := [i for i, heading in enumerate(header) if pattern.fullmatch(heading)]:
                candidates[column.name] = indices
    # pandas and R rename the second of two participant columns.
    matched_headings = [header[index] for index in candidates.get("participant", ())]
    if "participant" in matched_headings and "participant.1" in header:
        candidates["participant"] = [header.index("participant.1")]
    return candidates
