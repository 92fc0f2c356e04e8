"""The text and JSON formats of a result."""

import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

from beliefbias import report
from beliefbias.report.formatting import format_cell
from beliefbias.results import Result


@dataclass(frozen=True)
class ExampleResult(Result):
    table: object = ()
    fields: dict = field(default_factory=dict)
    remarks: tuple = ()

    def tables(self):
        return {"Title": self.table}

    def notes(self):
        return list(self.remarks)

    def collect_fields(self):
        return self.fields


def format_lines(table):
    return report.format_text(ExampleResult(table)).splitlines()


def test_labels_that_resemble_numbers_stay_text():
    index = pd.Index(["007", "1e3", "1.50", "nan"], name="id")
    table = pd.DataFrame({"n": [1, 20, 300, 4], "g": [0.5, np.nan, -1e-9, 12]}, index)
    assert format_lines(table) == [
        "Title",
        "  id      n       g",
        "  007     1   0.500",
        "  1e3    20       -",
        "  1.50  300   0.000",
        "  nan     4  12.000",
    ]


def test_records_and_a_frame_give_the_same_text():
    records = [{"name": "a", "valid": True, "x": 0.25}, {"name": "b", "valid": False, "x": None}]
    expected = ["Title", "  name  valid      x", "  a       yes  0.250", "  b        no      -"]
    assert format_lines(records) == expected
    assert format_lines(pd.DataFrame(records)) == expected
    assert format_lines(pd.DataFrame(records).convert_dtypes()) == expected


def test_an_index_may_share_a_name_with_a_column():
    table = pd.DataFrame({"trials": [8]}, pd.Index(["a"], name="trials"))
    assert format_lines(table)[1:] == ["  trials  trials", "  a            8"]


def test_wide_characters_are_aligned_by_display_width():
    lines = format_lines([{"id": "刘洋", "n": 1}, {"id": "abcd", "n": 2}])
    assert lines[2:] == ["  刘洋  1", "  abcd  2"]


def test_control_characters_do_not_reach_the_terminal():
    result = ExampleResult([{"a\tb": "x\x1b[2Jy\nz"}], remarks=("bell\a.",))
    assert report.format_text(result) == "Title\n  a b\n  x [2Jy z\n\n- bell .\n"


def test_an_empty_table_is_omitted():
    assert report.format_text(ExampleResult(pd.DataFrame(), remarks=("Note.",))) == "- Note.\n"


@pytest.mark.parametrize(
    ("column_name", "value", "expected"),
    [
        ("p", 0.0004, "<0.001"),
        ("p", 0.05, "0.050"),
        ("bf10", 1.234e12, "1.23e+12"),
        ("bf10", 0.00123, "0.00123"),
        ("bf10", 3.0, "3.000"),
        ("ess_bulk", np.float32(812.4), "812"),
        ("mcse", 0.00123, "0.0012"),
        ("essay", 0.25, "0.250"),
        ("c1", -np.inf, "-inf"),
        ("is_bound", np.True_, "yes"),
    ],
)
def test_a_column_has_its_own_number_format(column_name, value, expected):
    assert format_cell(value, column_name) == expected


def test_json_is_strict_and_equals_to_dict():
    fields = {"values": np.array([1.5, np.nan, np.inf]), "by_id": {7: (np.int64(1), np.True_)}}
    result = ExampleResult(fields=fields, remarks=("Note.",))
    expected = {"notes": ["Note."], "values": [1.5, None, None], "by_id": {"7": [1, True]}}
    assert result.to_dict() == expected
    assert json.loads(report.format_json(result), parse_constant=pytest.fail) == expected
