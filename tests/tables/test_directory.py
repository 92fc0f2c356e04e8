"""A class's downloads."""

import pytest
import samples
from table_samples import TRIAL_HEADER, format_trials, format_workbook

from beliefbias import tables
from beliefbias.errors import InputError


def format_download(who, times, last="no"):
    rows = zip(["yes", "dont_know", last], times, strict=True)
    return (
        TRIAL_HEADER.strip()
        + ",rt_ms\n"
        + "".join(f"{who},valid,believable,{r},{t}\n" for r, t in rows)
    )


def test_a_class_directory_says_who_was_left_out_and_why(write_file):
    slow = format_download("ann", [3000, 4100, 5200])
    write_file(slow, "class/ann.csv")
    write_file(slow.replace(",", ";"), "class/ann (1).csv")
    write_file(slow.replace("ann", "copy"), "class/copy.csv")
    write_file(format_download("bo", [3100, 4000, 5000]), "class/bo.csv")
    write_file(format_download("cy", [900, 1500, 2100]), "class/cy.csv")
    directory = write_file(b"\x00\x05", "class/._ann.csv").parent
    assert list(tables.read_trials(directory).data.participant.unique()) == ["ann", "bo", "cy"]
    table = tables.read_trials(directory, min_seconds=2)
    assert list(table.data.participant) == ["ann"] * 3 + ["bo"] * 3
    assert table.notes == [
        "Left out ann (1).csv (ann): handed in twice, the same as ann.csv.",
        "Left out copy.csv (copy): handed in twice, the same as ann.csv.",
        "Left out cy: mean time 1.50 s, under 2 s.",
    ]
    write_file(format_download("bo", [3100, 4000, 5000], "yes"), "class/bo2.csv")
    with pytest.raises(InputError, match=r"bo2\.csv.*also in.*bo\.csv"):
        tables.read_trials(directory)


@pytest.fixture
def class_directory(write_file):
    for participant, rows in samples.build_trials(4).groupby("participant"):
        path = write_file(rows.to_csv(index=False), f"class/{participant}.csv")
    return path.parent


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("roster.csv", "participant,email\np00,a@example.org"),
        ("roster.xlsx", format_workbook([["Name", "Mark"], ["Ann", 1]])),
        ("receipt.txt", 'Thank you, "Ann.\nYour file was received.'),
        ("empty.csv", ""),
        ("header.csv", TRIAL_HEADER),
        ("photo.csv", bytes(range(256))),
        ("settings.json", '{"a": 1}'),
        ("lists.csv", "participant,validity,believability\n1,valid,believable"),
    ],
    ids=lambda value: value if len(value) < 14 else "",
)
def test_a_stray_file_is_left_out_and_named_first(write_file, class_directory, name, content):
    write_file((class_directory / "p00.csv").read_text(), "class/p00 (1).csv")
    write_file(content, f"class/{name}")
    table = tables.read_trials(class_directory)
    assert len(table.data) == 32
    assert table.notes[0].startswith(f"Left out {name}, which holds no trials")


def test_files_with_data_are_never_stray(write_file, class_directory):
    write_file(format_trials("yes", "maybe"), "class/x.csv")
    with pytest.raises(InputError, match=r"x\.csv, row 3"):
        tables.read_trials(class_directory)
    for name in "xy":
        write_file(format_trials("yes").replace("participant", "id"), f"class/{name}.csv")
    with pytest.raises(InputError, match="no column 'participant'"):
        tables.read_trials(class_directory)


def test_irregular_students_are_named(write_file, class_directory):
    assert tables.read_trials(class_directory).notes == []
    rows = samples.build_trials(4, repeats=3).tail(12)
    students = {
        "few": rows.head(5).assign(participant="few"),
        "many": rows.assign(participant="many"),
        "split": rows.tail(8).assign(participant=["ann"] * 3 + ["anne"] * 5),
    }
    for name, frame in students.items():
        write_file(frame.to_csv(index=False), f"class/{name}.csv")
    few, many, split = tables.read_trials(class_directory).notes
    assert few == "few (few.csv) has 5 answers, where most have 8."
    assert many == "many (many.csv) has 12 answers, where most have 8."
    assert "split.csv" in split and "'ann', 'anne'" in split
