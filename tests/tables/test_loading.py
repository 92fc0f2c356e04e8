"""Each program's way of saving a table gives the clean table's result, or a refusal."""

import csv
import json
import random
import zipfile

import pandas as pd
import pytest
from table_samples import (
    CLEAN_ROWS,
    RATINGS_PREFIX,
    TRIAL_HEADER,
    TYPES,
    format_text,
    format_trials,
    format_workbook,
    list_rows,
    read_named_counts,
    read_numbered_counts,
)

from beliefbias import files, options, tables
from beliefbias.design import stimuli
from beliefbias.errors import InputError
from beliefbias.tables import formats


def use_decimal_commas(rows, fmt=""):
    def format_cell(x):
        return x if isinstance(x, str) else format(x, fmt).replace(".", ",")

    return [[format_cell(x) for x in row] for row in rows]


def add_row_names(rows):
    return [[str(i), *row] for i, row in enumerate(rows[1:], 1)]


def add_qualtrics_rows(rows, codes=True):
    above = [["ResponseId", *rows[0]], ["Response ID", *(f"Your {x},\nplease" for x in rows[0])]]
    above += [[f'{{"ImportId":"QID{i}"}}' for i in range(len(rows[0]) + 1)]] * codes
    return above + [["R_1", *row] for row in rows[1:]]


def add_instruction_row(rows, name, blank):
    first = [blank if column != "participant" else rows[1][0] for column in rows[0]]
    page = '<p class="a">Read this,\nthen go on</p>'
    return [[*rows[0], name], [*first, page], *([*row, "x"] for row in rows[1:])]


def format_json(rows):
    return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]], indent=1)


def put_in_one_column(rows, separator=","):
    """A spreadsheet that expects another separator unquotes only the first field of each line."""
    lines = format_text(rows, separator, quoting=csv.QUOTE_ALL).decode().splitlines()
    return [[line.replace('"', "", 2)] for line in lines]


EXPORT_FORMATS = {
    "Excel CSV UTF-8": lambda t: format_text(t, encoding="utf-8-sig", end="\r\n"),
    "Excel in Germany": lambda t: format_text(use_decimal_commas(t), ";", "cp1252", "\r\n"),
    "Excel Unicode text": lambda t: format_text(t, "\t", "utf-16", "\r\n"),
    "Excel sep line": lambda t: b"sep=;\n" + format_text(t, ";"),
    "old Mac line ends": lambda t: format_text(t, end="\r"),
    "title and gaps": lambda t: format_text(
        [["Study 1, wave 2"], [], *t[:2], [""] * 4, *t[2:], [" "]]
    ),
    "xlsx": lambda t: format_workbook(t),
    "xlsx with title and margin": lambda t: format_workbook(
        [["Notes"]], [["Study"], [], *([None, *r] for r in t)]
    ),
    "R write.csv": lambda t: format_text(
        [["", *t[0]], *add_row_names(t)], quoting=csv.QUOTE_NONNUMERIC
    ),
    "R write.csv2": lambda t: format_text(
        use_decimal_commas([["", *t[0]], *add_row_names(t)]), ";"
    ),
    "R write.table": lambda t: format_text(
        [t[0], *add_row_names(t)], " ", quoting=csv.QUOTE_NONNUMERIC
    ),
    "R write.table, tabs": lambda t: format_text([t[0], *add_row_names(t)], "\t"),
    "SPSS": lambda t: format_text(use_decimal_commas(t, ".4f"), ";", "utf-8-sig", "\r\n"),
    "jsPsych": lambda t: format_text(
        add_instruction_row(t, "trial_type", "null"), quoting=csv.QUOTE_ALL
    ),
    "PsychoPy": lambda t: format_text(
        [[*r, ""] for r in add_instruction_row(t, "intro", "")], encoding="utf-8-sig"
    ),
    "Qualtrics CSV": lambda t: format_text(add_qualtrics_rows(t)),
    "Qualtrics TSV": lambda t: format_text(add_qualtrics_rows(t), "\t", "utf-16"),
    "Qualtrics xlsx": lambda t: format_workbook(add_qualtrics_rows(t, codes=False)),
    "padded capitals": lambda t: format_text(
        [[f" {x.upper()} " for x in t[0]], *([f" {x}\xa0" for x in r] for r in t[1:])]
    ),
    "reversed, with extras": lambda t: format_text(
        [["age", *t[0][::-1]], *([20, *r[::-1]] for r in t[1:])]
    ),
    "trailing separators": lambda t: format_text([t[0], *([*row, ""] for row in t[1:])]),
    "two exports joined": lambda t: (
        format_text(t[:2], encoding="utf-8-sig") + format_text([t[0], *t[2:]], encoding="utf-8-sig")
    ),
    "jsPsych JSON": lambda t: format_json(t).encode(),
    "JSON under trials": lambda t: f'{{"trials": {format_json(t)}}}'.encode(),
    "JSON arrays joined": lambda t: f"{format_json(t[:2])}\n{format_json([t[0], *t[2:]])}".encode(),
    "one column, CSV": lambda t: format_text(put_in_one_column(t), ";", "cp1252"),
    "one column, padded": lambda t: format_text([[*r, "", ""] for r in put_in_one_column(t)], ";"),
    "one column, commas": lambda t: format_text(put_in_one_column(t)),
    "one column of semicolons": lambda t: format_workbook(put_in_one_column(t, ";")),
    "one column, xlsx": lambda t: format_workbook(put_in_one_column(t)),
}


@pytest.mark.parametrize("export_format", EXPORT_FORMATS)
@pytest.mark.parametrize("read", CLEAN_ROWS, ids=lambda read: read.__name__)
def test_every_table_as_every_program_saves_it(write_file, read, export_format):
    assert (
        list_rows(read(write_file(EXPORT_FORMATS[export_format](CLEAN_ROWS[read]))))
        == CLEAN_ROWS[read][1:]
    )


@pytest.mark.parametrize("read", CLEAN_ROWS, ids=lambda read: read.__name__)
def test_a_frame_reads_like_a_file_and_a_table_passes_through(read):
    table = read(pd.DataFrame(CLEAN_ROWS[read][1:], columns=CLEAN_ROWS[read][0]))
    assert list_rows(table) == list_rows(read(table.data)) == CLEAN_ROWS[read][1:]
    assert read(table) is table


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (tables.read_trials, format_trials(1, 0, 2), r"column response.*'0', '1', '2'.*labels="),
        (tables.read_trials, format_trials(1, 2, 3), r"'1', '2', '3', could be answers or ratings"),
        (tables.read_trials, format_trials("yes", 5), "could be answers or ratings"),
        (tables.read_trials, format_trials("yes", "maybe"), "row 3.*'maybe'"),
        (tables.read_trials, format_trials("yes", "yes,no", "no"), "row 3: has 5 cells"),
        (tables.read_trials, format_trials("yes", '"no', "no"), "row 3: a quotation mark"),
        (
            tables.read_trials,
            format_trials("yes") + ",valid,believable,no",
            "row 3, column participant",
        ),
        (tables.read_trials, format_trials("yes") + "p,,,no", "row 3, column validity"),
        (tables.read_trials, format_trials("yes") + "p,valid,no", "row 3, column believability"),
        (tables.read_trials, format_trials("NA"), "no usable rows.*missing response"),
        (
            tables.read_trials,
            format_trials("yes").replace("participant", "id"),
            "columns={'YOURS': 'participant'}",
        ),
        (tables.read_trials, "Response," + format_trials("yes,no"), "could each be 'response'"),
        (tables.read_trials, TRIAL_HEADER, "no rows"),
        (tables.read_trials, b"", "is empty"),
        (tables.read_trials, bytes(range(256)), "not text"),
        (read_named_counts, format_workbook(CLEAN_ROWS[read_named_counts])[:2000], "damaged"),
        (
            read_named_counts,
            format_workbook(CLEAN_ROWS[read_named_counts], CLEAN_ROWS[read_named_counts]),
            "sheet='Sheet1'",
        ),
        (read_named_counts, "V1,V2,V3,V4\n1,2,3,4", "no column 'Hit'"),
        (
            read_named_counts,
            "Hit,Miss,FA,CR\n1,2,3,4\n1,-2,3,4",
            "row 3, column Miss: '-2' is negative",
        ),
        (read_named_counts, "Hit,Miss,FA,CR\n.8,.2,.3,.7", "row 2, column Hit.*whole number"),
        (read_named_counts, "Hit,Miss,FA,CR\n1,2,inf,4", "row 2, column FA.*not a number"),
        (read_named_counts, "Hit,Miss,FA,CR\n1,2,1e99,4", "over the limit"),
        (read_named_counts, "Hit,Miss,FA,CR\n1,,3,4", "row 2, column Miss.*zero or a lost count"),
        (read_named_counts, "Hit;Miss;FA;CR\n1.000;2;3;4", "row 2, column Hit.*thousands"),
        (
            read_named_counts,
            "participant,Hit,Miss,FA,CR\na,1,2,3,4\na,1,2,3,4",
            "row 3.*has a row already",
        ),
        (read_numbered_counts, "id,a,b,c,d\n1,2,3,4,5", "5 columns"),
        (read_numbered_counts, "subject,a,b,c\n1,2,3,4", "cannot be matched by position"),
        (read_numbered_counts, "V4,V3,V2,V1\n5,6,7,8", "out of their numbered order"),
        (read_numbered_counts, "a,b,c\n1,2,3", "a column per category"),
        (read_numbered_counts, "a,b,c,d\n5,x,7,8\n1,2,3,4", "row 2.*'x' is not a number"),
        (read_numbered_counts, "5,NA,7,8\n1,2,3,4", "row 1.*zero or a lost count"),
        (read_numbered_counts, "a,b,c,d\n5,6,7\n1,2,3,4", "row 2.*zero or a lost count"),
        (tables.read_ratings, RATINGS_PREFIX + "1,234", "row 2, column p111.*thousands"),
        (tables.read_ratings, RATINGS_PREFIX + "1.234", "row 2, column p111.*thousands"),
        (tables.read_endorsements, "syllogism,domain,A,E,I,O\nAI5,x,1,0,0,0", "row 2.*'AI5'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_wrong_or_ambiguous_file_is_refused_with_its_row(write_file, read, content, message):
    with pytest.raises(InputError, match=r"data\.csv.*" + message):
        read(write_file(content))


@pytest.mark.parametrize("number", ["1,234.5", "1.234,5", "1 234,5", "1'234.5", "1,2345E+03"])
def test_digit_groups_that_have_one_reading(write_file, number):
    assert tables.read_ratings(write_file(RATINGS_PREFIX + number)).data["p111"].item() == 1234.5


def test_a_sheet_can_be_chosen(write_file):
    path = write_file(
        format_workbook(CLEAN_ROWS[read_named_counts], CLEAN_ROWS[read_named_counts][:2]),
        "two.xlsx",
    )
    assert list_rows(read_named_counts(path, sheet="Sheet2")) == CLEAN_ROWS[read_named_counts][1:2]


def test_input_past_a_limit_is_refused(write_file, tmp_path):
    with open(tmp_path / "large.csv", "wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as z:
        z.write(tmp_path / "large.csv")
    write_file(TRIAL_HEADER + "x\n" * formats.MAX_ROWS, "long.csv")
    write_file("x," * formats.MAX_COLUMNS + TRIAL_HEADER, "wide.csv")
    write_file("," * (formats.MAX_LINE_LENGTH + 1), "line.csv")
    for name in ("large.csv", "packed.xlsx", "long.csv", "wide.csv", "line.csv"):
        with pytest.raises(InputError, match=f"{name}.*limit"):
            tables.read_trials(tmp_path / name)


@pytest.mark.parametrize(
    "read", [*CLEAN_ROWS, read_numbered_counts], ids=lambda read: read.__name__
)
def test_damaged_files_are_read_or_refused_and_never_crash(write_file, read):
    rng, refused = random.Random(0), 0
    pieces = [*(bytes([b]) for b in b',;\t "\n\r\x00\xff-.e0'), b"NA", b"", b",,", b"1e999"]
    for _ in range(60):
        data = bytearray(format_text(CLEAN_ROWS.get(read, [[*"abcd"], [5, 6, 7, 8], [9, 0, 3, 4]])))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 3)] = rng.choice(pieces)
        try:
            assert read(write_file(bytes(data))).data.notna().all(axis=None)
        except InputError as error:
            assert "data.csv" in str(error)
            refused += 1
    assert 0 < refused < 60


def test_a_frames_numbers_are_not_parsed_as_text():
    frame = pd.DataFrame(
        CLEAN_ROWS[tables.read_ratings][1:], columns=["participant", "domain", *TYPES]
    )
    frame["p000"] = [1.234, 0.1 + 0.2]  # as text beside a decimal comma, 1.234 is ambiguous
    frame["p001"] = ["0,5", "1,5"]
    assert list(tables.read_ratings(frame).data["p000"]) == [1.234, 0.1 + 0.2]


@pytest.mark.parametrize("read", CLEAN_ROWS, ids=lambda read: read.__name__)
def test_frames_with_other_dtypes_or_a_late_header(read):
    header, *rows = CLEAN_ROWS[read]
    frame = pd.DataFrame(rows, columns=header)
    blank = [None] * len(header)
    title = ["Study 1", *blank[1:]]
    assert list_rows(read(frame.convert_dtypes())) == rows
    assert list_rows(read(frame.astype("category"))) == rows
    assert list_rows(read(frame.assign(extra=[[1]] * len(rows)))) == rows
    assert list_rows(read(pd.DataFrame([title, blank, header, *rows, blank]))) == rows


@pytest.mark.parametrize(
    "content",
    [
        "StartDate,ResponseId,Q1,Q2\nStart Date,Response ID,Valid?,Valid?\n2024,R_1,Yes,No",
        "participant,item_1,item_2,item_3,item_4\na,yes,no,no,yes",
        "id,valid believable,valid unbelievable,invalid believable\na,yes,no,no",
        "participant,VB,VU,IB,IU\na,yes,no,no,yes",
    ],
)
def test_a_wide_file_is_told_to_reshape_and_not_to_rename(write_file, content):
    with pytest.raises(InputError, match="needs a row per answer. Reshape") as error:
        tables.read_trials(write_file(content))
    assert "columns=" not in str(error.value)


def test_advice_suits_the_interface(write_file):
    path = write_file(format_trials("yes").replace("participant", "id"))
    flags = {"columns": "--column"}
    with options.COMMAND_FLAGS.set(flags), pytest.raises(InputError, match="--column YOURS="):
        tables.read_trials(path)
    with options.COMMAND_FLAGS.set({}), pytest.raises(InputError, match=r"row per answer\.$"):
        tables.read_trials(path)


def test_renaming_is_not_advised_without_a_spare_column_or_the_option(write_file):
    with pytest.raises(InputError, match=r"row per answer\.$"):
        tables.read_trials(write_file("participant,validity,response\na,valid,yes"))
    with pytest.raises(InputError, match=r"column per category\.$"):
        read_named_counts(write_file("StartDate,ResponseId,Q1,Q2\n2024,R_1,Yes,No"))
    with pytest.raises(InputError, match="columns={'YOURS': 'Hit'}"):
        read_named_counts(write_file("id,a,b,c,d\nann,1,2,3,4"))
    with pytest.raises(InputError, match=r"pair of nouns\.$"):
        stimuli.make(content=write_file("category,kind\ntrees,oaks"))


@pytest.mark.parametrize("content", ['[{"a": 1}, 2]', '[{"a": 1}', '{"a":' * 200_000], ids=len)
def test_malformed_json_is_refused(write_file, content):
    with pytest.raises(InputError, match="JSON"):
        tables.read_trials(write_file(content, "data.json"))
