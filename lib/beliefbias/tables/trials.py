"""Evaluation trials: an answer or a rating for each problem."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from ..errors import InputError
from ..results import IdentifyingNote
from . import copies, directory, scales
from .keywords import Renames, list_renames
from .labels import apply_labels, format_label_advice, parse_labels
from .loading import find_header, load_table
from .predictors import Request, build_request, parse_predictor, reject_outcomes
from .schema import Column, Schema
from .table import NoTableError, Source, Table
from .text import format_values, is_missing, normalize_label
from .validation import RawTable

CONDITIONS = {"validity": ("valid", "invalid"), "believability": ("believable", "unbelievable")}
ANSWERS = {"yes": "yes", "no": "no"} | dict.fromkeys(
    ["dont_know", "i_dont_know", "dontknow", "do_not_know", "i_do_not_know"], "dont_know"
)
RESPONSE_COLUMNS = (
    Column("response", psychopy_pattern=r".+\.(keys|response)"),
    Column("rt_ms", ("rt_ms", "rt"), is_required=False, psychopy_pattern=r".+\.rt"),
    Column("trial_type", is_required=False),
)
SCHEMA = Schema(
    row_unit="answer",
    columns=(Column("participant"), Column("validity"), Column("believability"), *RESPONSE_COLUMNS),
)
_INTEGER = re.compile(r"-?\d{1,9}")


def read_trials(
    source: Source,
    *,
    keep: Sequence[str] = (),
    predictors: Sequence[str] = (),
    optional: Sequence[str] = (),
    min_seconds: float | None = None,
    scale: Sequence[int] | None = None,
    columns: Renames = None,
    labels: Renames = None,
    sheet: str | None = None,
) -> Table:
    """Read evaluation trials.

    Parameters
    ----------
    source
        A path or a DataFrame with a row per answer, or a directory of such files.
    keep
        Further columns to return, as text.
    predictors
        Further columns to return as floats if all their cells are numbers, or as text if none
        is. A name here or in `keep` may be one of the standard columns, or its heading in `source`.
    optional
        Further columns to return as text, but only if they exist and have no missing value.
    min_seconds
        Leave out participants whose mean response time is below this.
    scale
        The codes for "surely invalid" and "surely valid", such as ``(0, 5)`` or ``(6, 1)``.
        Required for ratings, unless they run from 1 to 6 and both ends occur.
    columns
        Maps the source's headings to the expected ones, as in ``{"subj": "participant"}``.
    labels
        Maps the source's labels to the expected ones or to "skip", as in ``{"y": "yes"}``.
    sheet
        The worksheet to read, if several hold data.

    Returns
    -------
    Table
        Its `data` has participant, validity, believability, response and the requested columns.
        A response is yes, no or dont_know, or an integer from 1 (surely invalid) to
        `rating_count` (surely valid).

    Raises
    ------
    InputError
        If a column is missing, a label or the scale is ambiguous, rows seem to be copies,
        accuracy is clearly below chance, or a predictor has missing values or mixes numbers and
        labels.
    """
    request = build_request(keep, predictors, SCHEMA.required_names, columns)
    reject_outcomes(build_request((), predictors, SCHEMA.required_names, columns), ["response"])
    optional = [name for name in optional if name not in [*request.columns, *SCHEMA.required_names]]
    if isinstance(source, Table):
        if min_seconds is None and set(request.columns) <= set(source.data):
            return _parse_predictors_again(source, request)
        scale = (1, source.rating_count) if source.rating_count else scale
    stated_scale = None if scale is None else scales.parse_scale(scale)
    schema = SCHEMA.add_columns(request.schema_names).add_optional_columns(optional)
    if min_seconds is not None:
        schema = schema.add_columns(["rt_ms"])
    read_file = partial(
        _read_file,
        schema=schema.apply_renames(columns),
        request=request,
        optional=optional,
        labels=labels,
        sheet=sheet,
        scale=stated_scale,
        parses_times=min_seconds is not None,
    )
    if not isinstance(source, pd.DataFrame | Table) and Path(source).is_dir():
        table = directory.read_directory(Path(source), read_file, predictors)
    else:
        table = read_file(source)

    data, notes = table.data.reset_index(drop=True), list(table.notes)
    optional = _select_filled_columns(data, optional, notes)
    joined = RawTable(table.name, data, notes=notes)
    for name in [*request.columns, *optional]:  # files may differ in their letter case
        if isinstance(data[name].dtype, pd.StringDtype):
            data[name] = joined.parse_identifiers(name)
    rating_scale = _resolve_scale(table, stated_scale, labels)
    if rating_scale is not None:
        ratings = {str(code): rating for rating, code in enumerate(rating_scale.codes, 1)}
        data["response"] = data["response"].map(ratings).astype(int)
    if stated_scale not in (None, scales.DEFAULT_SCALE):
        notes.append(_describe_scale(stated_scale))
    if min_seconds is not None:
        data = _drop_fast_participants(data, min_seconds, notes, table.name)
    scales.check_direction(data, rating_scale, table.name)
    returned_columns = list(dict.fromkeys([*SCHEMA.required_names, *request.columns, *optional]))
    return Table(
        data[returned_columns].reset_index(drop=True),
        notes,
        name=table.name,
        rating_count=None if rating_scale is None else len(rating_scale.codes),
    )


def _parse_predictors_again(source: Table, request: Request) -> Table:
    """Convert the predictors that `source` holds as text, having been read with `keep`."""
    names = [n for n in request.predictors if request.columns[n] not in SCHEMA.required_names]
    if not names:
        return source
    table = RawTable(source.name, source.data)
    predictors = {name: parse_predictor(table, name) for name in names}
    return replace(source, data=source.data.assign(**predictors))


def _select_filled_columns(data: pd.DataFrame, names: Sequence[str], notes: list[str]) -> list[str]:
    filled_columns = []
    for name in names:
        missing_count = data[name].isna().sum() if name in data else len(data)
        if missing_count == 0:
            filled_columns.append(name)
        elif missing_count < len(data):
            notes.append(
                f"Column {name} was not used: it is missing in {missing_count} of {len(data)} rows."
            )
    return filled_columns


def _load_trials(source: Source, schema: Schema, sheet: str | None) -> RawTable:
    """Load a table. Trials that lack a requested column are an error, even in a directory."""
    try:
        return load_table(source, schema, sheet=sheet)
    except NoTableError as error:
        standard_columns = tuple(c for c in schema.columns if c.name in SCHEMA.required_names)
        standard_schema = replace(schema, columns=standard_columns)
        if error.missing_column_count and find_header(source, standard_schema, sheet):
            raise InputError(str(error)) from None
        raise


def _list_labelled_codes(labels: Renames) -> list[str]:
    meanings = [normalize_label(meaning) for _, meaning in list_renames(labels)]
    return [meaning for meaning in meanings if _INTEGER.fullmatch(meaning)]


def _read_file(
    source: Source,
    *,
    schema: Schema,
    request: Request,
    optional: Sequence[str],
    labels: Renames,
    sheet: str | None,
    scale: scales.Scale | None,
    parses_times: bool,
) -> Table:
    """Read one table. Ratings stay as codes, since a directory's files share one scale."""
    table = _load_trials(source, schema, sheet)
    labels = request.apply_labels(table, labels)
    response_vocabulary = ["yes", "no", "dont_know", *_list_labelled_codes(labels)]
    apply_labels(table, labels, {**CONDITIONS, "response": response_vocabulary})
    _drop_instruction_rows(table)
    conditions = {
        column: parse_labels(table, column, dict(zip(levels, levels, strict=True)))
        for column, levels in CONDITIONS.items()
    }
    drop_missing_responses(table, table.find_missing(["response"])["response"])
    data = pd.DataFrame({"participant": table.parse_identifiers("participant")})
    data = data.assign(**conditions)
    data["response"] = _parse_responses(table, scale)
    data = data.assign(**request.parse_columns(table, data))
    for name in table.cells.columns.intersection(list(optional)):
        data[name] = table.get_text(name).astype(str).mask(table.find_missing([name])[name])
    if "rt_ms" in table.cells:
        is_numeric = parses_times or "rt_ms" in request.predictors
        data["rt_ms"] = _parse_times(table) if is_numeric else normalize_times(table)
    copies.remove_copied_trials(
        table, data["participant"], data[list(CONDITIONS)], data.get("rt_ms")
    )
    return Table(data.loc[table.cells.index], table.notes, name=table.name)


def _is_response(text: str) -> bool:
    label = normalize_label(text)
    return label in ANSWERS or bool(_INTEGER.fullmatch(label))


def _drop_instruction_rows(table: RawTable) -> None:
    is_instruction = table.find_missing([*CONDITIONS, "response"]).sum(axis=1) > 1
    if "trial_type" not in table.cells:  # only jsPsych logs responses to instruction screens
        is_instruction &= ~table.map_text("response", _is_response).astype(bool)
    table.drop_rows(is_instruction, "with no validity or believability, such as instructions")


def drop_missing_responses(table: RawTable, is_unanswered: pd.Series) -> None:
    """Drop unanswered trials, and name the participants who have no others."""
    if not is_unanswered.any():
        return
    participants = table.get_text("participant")
    table.drop_rows(is_unanswered, "with a missing response")
    if absent := sorted(set(participants) - {"", *participants[~is_unanswered]}):
        note = f"Left out, having given no response: {format_values(absent)}."
        anonymous_text = f"Participants left out, having given no response: {len(absent)}."
        table.notes.append(IdentifyingNote(note, anonymous_text))


def _parse_responses(table: RawTable, scale: scales.Scale | None) -> pd.Series:
    if scale is not None:
        return parse_labels(table, "response", {str(code): str(code) for code in scale.codes})
    labels = table.map_text("response", normalize_label).unique()
    codes = {label: label for label in labels if _INTEGER.fullmatch(label)}
    return parse_labels(table, "response", ANSWERS | codes)


def _parse_times(table: RawTable) -> pd.Series:
    times = table.parse_numbers(["rt_ms"])
    table.check_non_negative(times)
    is_in_seconds = table.headings["rt_ms"].endswith(".rt")  # as PsychoPy writes them
    return times["rt_ms"] * (1000 if is_in_seconds else 1)


def normalize_times(table: RawTable) -> pd.Series:
    """Times that only serve to detect copies need to be comparable, not valid."""
    times = table.cells["rt_ms"]
    numbers = pd.to_numeric(times, errors="coerce").astype(float)
    if numbers.notna().all():
        return numbers
    return table.map_text("rt_ms", _normalize_time)


def _normalize_time(text: str) -> float | str | None:
    try:
        return None if is_missing(text) else float(text.replace(",", "."))
    except ValueError:
        return text


def _resolve_scale(
    table: Table, stated_scale: scales.Scale | None, labels: Renames
) -> scales.Scale | None:
    """Return the rating scale, or None if the responses are answers."""
    if stated_scale is not None:
        return stated_scale
    responses = sorted(table.data["response"].unique())
    codes = [int(response) for response in responses if response not in ANSWERS]
    if not codes:
        return None
    if len(codes) < len(responses):
        raise InputError(
            f"{table.name}, column response: the labels found, {format_values(responses)}, could "
            f"be answers or ratings.{format_label_advice('yes')}"
        )
    return scales.infer_scale(codes, list(map(int, _list_labelled_codes(labels))), table.name)


def _describe_scale(scale: scales.Scale) -> str:
    return (
        f"Responses from {scale.invalid_code} (surely invalid) to {scale.valid_code} (surely "
        f"valid) were read as ratings 1 to {len(scale.codes)}."
    )


def _drop_fast_participants(
    data: pd.DataFrame, min_seconds: float, notes: list[str], name: str
) -> pd.DataFrame:
    mean_seconds = data.groupby("participant", sort=False)["rt_ms"].mean() / 1000
    fast = mean_seconds[mean_seconds < min_seconds]
    criterion = f"under {min_seconds:g} s"
    if len(fast) == len(mean_seconds):
        raise InputError(f"{name}: everyone's mean time is {criterion}. Is rt_ms in milliseconds?")
    for participant, seconds in fast.items():
        note = f"Left out {participant}: mean time {seconds:.2f} s, {criterion}."
        notes.append(IdentifyingNote(note, f"Left out a participant: mean time {criterion}."))
    for participant in mean_seconds.index[mean_seconds.isna()]:
        note = f"Kept {participant}, who has no times."
        notes.append(IdentifyingNote(note, "Kept a participant who has no times."))
    if fast.empty:
        notes.append(f"Nobody's mean time was {criterion}.")
    return data[~data["participant"].isin(fast.index)]
