"""A tree's observations as counts or trials, and the predictors of any table."""

import numpy as np
import pandas as pd
import pytest
from table_samples import CATEGORIES, LABELS, read_named_counts

from beliefbias import tables
from beliefbias.errors import InputError

TRIALS = "id,tree,response,age,load\n007,old,Hit,-1.5,none\n007,new,CR,2,high\n7,OLD,miss,3,High\n"
COUNTS = (
    "id,load,Hit,Miss,FA,CR\np1,low,8,2,3,7\np1,high,6,4,5,5\np2,low,9,1,0,10\np2,high,7,3,4,6\n"
)
EVALUATIONS = "subj,validity,believability,response,age,item\n"


@pytest.fixture
def write_table(tmp_path):
    def write_file(content, name="data.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write_file


@pytest.fixture
def read_text(write_table):
    def read_content(content, **options):
        return tables.read_observations(write_table(content), CATEGORIES, LABELS, **options)

    return read_content


def test_trials_are_one_hot_with_typed_predictors(read_text):
    table = read_text(TRIALS, predictors=["age", "load", "tree"], keep=["id"])
    expected = pd.DataFrame([[1, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0]], columns=LABELS)
    pd.testing.assert_frame_equal(table.data, expected)
    assert table.other.to_dict("list") == {
        "participant": ["007", "007", "7"],
        "id": ["007", "007", "7"],
        "age": [-1.5, 2.0, 3.0],
        "load": ["none", "high", "high"],
        "tree": ["old", "new", "old"],
    }


@pytest.mark.parametrize("renames", [{}, {"id": "participant"}])
def test_sums_equal_a_crosstab_when_trees_share_category_names(renames):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"ID": rng.integers(1, 6, 200), "trial": range(200)})
    frame["type"] = rng.choice(["old", "new"], 200)
    frame["resp"] = rng.choice(["old", "new", "none"], 200)
    categories = [(tree, name) for tree in ("new", "old") for name in ("new", "none", "old")]
    labels = [f"{tree}_{name}" for tree, name in categories]
    columns = {"type": "tree", "resp": "response"} | renames
    table = tables.read_observations(
        frame, categories, labels, predictors=["id", "type", "trial"], columns=columns
    )
    assert list(table.other["id"]) == list(frame["ID"].astype(str))
    assert list(table.other["type"]) == list(frame["type"])
    summed = tables.sum_by_participant(table)
    expected = pd.crosstab(frame["ID"].astype(str), frame["type"] + "_" + frame["resp"])
    assert summed.data.to_dict() == expected.to_dict()
    assert list(summed.other) == ["participant", "id"]
    assert tables.read_counts(table, categories, labels).data.equals(summed.data)


def test_labels_are_renamed_and_unanswered_rows_are_left_out(read_text):
    content = (
        "subject;tree;response;x\na;;;\na;old;y;0,5\na;new;NA;\na;new;CR;0\na;new;0;1\na;new;FA;NA"
    )
    renames = {"y": "Hit", "0": "skip", "x:NA": "skip"}
    table = read_text(content, predictors=["x"], label_renames=renames)
    assert list(table.data.idxmax(axis=1)) == ["Hit", "CR"]
    assert list(table.other["x"]) == [0.5, 0.0]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", "an empty cell is a missing"),
        ("NA", "'NA' is a missing"),
        ("None", "'None' is a missing"),
        ("2o", "'2o' is not a number"),
        ("none", "'none' is not a number"),
        ("inf", "'inf' is not a number"),
    ],
)
def test_a_stray_predictor_cell_is_refused(read_text, cell, message):
    with pytest.raises(InputError, match=f"data.csv, row 3, column age: {message}"):
        read_text(TRIALS.replace("CR,2", f"CR,{cell}"), predictors=["age"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (TRIALS, {"predictors": ["aeg"]}, "no column 'aeg'. Found 'id', 'tree', 'response', 'age'"),
        (COUNTS, {"keep": ["laod"]}, "no column 'laod'. Found 'id', 'load'"),
        (TRIALS, {"predictors": ["response"]}, "holds the responses"),
        (TRIALS.replace("high", "1"), {"predictors": ["load"]}, "row 3.*only numbers or only"),
        (TRIALS.replace("CR", "Hit"), {}, "row 3.*not a category of tree 'new'"),
        (TRIALS.replace("new", "lure"), {}, "row 3.*not one of the model's trees"),
        (TRIALS.replace("id", "code"), {}, "no column 'participant'"),
        (TRIALS.replace("tree", "type"), {}, "no column 'tree'. Found 'id', 'type'"),
        ("id,type,key\na,old,Hit", {}, "Found 'id', 'type', 'key'.*'tree' and 'response'"),
        ("id,tree,response,n\na,old,Hit,8\na,old,Miss,2", {}, "each category's count"),
        (COUNTS, {}, "row 3.*has a row already"),
        (COUNTS, {"keep": ["id"]}, "row 3.*has a row already"),
        (COUNTS + "P1,Low,1,1,1,1", {"predictors": ["load"]}, "row 6.*has a row already"),
        (COUNTS + COUNTS, {"predictors": ["load"]}, "copy of itself"),
        (2 * (TRIALS + "8,old,Hit,1,a\n8,new,FA,1,a\n"), {}, "copy of itself"),
    ],
)
def test_an_invalid_table_is_refused_with_its_cause(read_text, content, options, message):
    with pytest.raises(InputError, match=message):
        read_text(content, **options)


@pytest.mark.parametrize(
    ("heading", "renames"), [("id", None), ("code", None), ("code", {"code": "participant"})]
)
def test_counts_may_have_a_row_per_condition(read_text, heading, renames):
    content = COUNTS.replace("id", heading) + "Total,,30,10,12,28"
    table = read_text(content, predictors=["load"], keep=[heading], columns=renames)
    assert list(table.data["Hit"]) == [8, 6, 9, 7]
    assert table.data.index.equals(pd.RangeIndex(4))
    participants = ["p1", "p1", "p2", "p2"]
    expected = {"participant": participants, heading: participants, "load": ["low", "high"] * 2}
    assert table.other.to_dict("list") == expected


def test_counts_without_ids_are_matched_by_position_beside_a_predictor(write_table):
    path = write_table("age,V1,V2,V3,V4\n20,8,2,3,7\n31,6,4,5,5")
    table = tables.read_observations(path, CATEGORIES, LABELS, True, predictors=["age"])
    assert table.other.to_dict("list") == {"participant": ["1", "2"], "age": [20.0, 31.0]}


def test_a_table_is_accepted_as_a_source(write_table):
    counts = read_named_counts(write_table("id,age,Hit,Miss,FA,CR\n1,20,8,2,3,7\n2,31,6,4,5,5"))
    table = tables.read_observations(counts, CATEGORIES, LABELS, predictors=["age", "id"])
    expected = {"participant": ["1", "2"], "age": [20.0, 31.0], "id": ["1", "2"]}
    assert table.other.to_dict("list") == expected
    with pytest.raises(InputError, match="no column 'load'"):
        tables.read_observations(table, CATEGORIES, LABELS, keep=["load"])


def test_evaluation_trials_have_predictors_and_optional_columns(write_table, tmp_path):
    write_table(EVALUATIONS + "01,Valid,believable,yes,-2.5,A1", "a.csv")
    write_table(EVALUATIONS + "02,invalid,believable,no,30,a1", "b.csv")
    options = {"columns": {"subj": "participant"}, "optional": ["item", "study"]}
    table = tables.read_trials(tmp_path, predictors=["age", "validity"], keep=["subj"], **options)
    assert table.data.drop(columns=["believability", "response"]).to_dict("list") == {
        "participant": ["01", "02"],
        "validity": ["valid", "invalid"],
        "subj": ["01", "02"],
        "age": [-2.5, 30.0],
        "item": ["A1", "A1"],
    }
    write_table(EVALUATIONS + "03,valid,believable,yes,unknown,", "c.csv")
    assert "item" not in tables.read_trials(tmp_path, **options).data
    with pytest.raises(InputError, match=r"c\.csv, row 2, column age: 'unknown' is not a number"):
        tables.read_trials(tmp_path, predictors=["age"], **options)
    write_table("subj,validity,believability,response\n03,valid,believable,yes", "c.csv")
    with pytest.raises(InputError, match=r"c\.csv, row 1: no column 'age'"):
        tables.read_trials(tmp_path, predictors=["age"], **options)
