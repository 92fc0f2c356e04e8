"""Marks and counts, and the codes and ratings that are neither."""

import numpy as np
import pandas as pd
import pytest
import samples
from table_samples import list_rows

from beliefbias import datasets, tables
from beliefbias.errors import InputError


@pytest.mark.parametrize("cells", ["1,,1,", "TRUE,FALSE,TRUE,FALSE", "1,0,1,0\nAI1,x,1,NA,0,0"])
def test_ticks_truth_values_and_gaps_in_endorsements(write_file, cells):
    table = tables.read_endorsements(write_file(f"syllogism,domain,A,E,I,O\nai1,X,{cells}"))
    assert list_rows(table) == [["AI1", "x", 1, 0, 1, 0]]


HEADER = "syllogism,domain,A,E,I,O\n"


@pytest.mark.parametrize("cells", ["x,,x,", "X,0,x,0", "✓,,✔,", "✓,-,1,", "yes,no,x,no"])
def test_tick_marks_are_ones(write_file, cells):
    table = tables.read_endorsements(write_file(f"{HEADER}AI1,knife,{cells}"))
    assert list_rows(table) == [["AI1", "knife", 1, 0, 1, 0]]


@pytest.mark.parametrize("cells", ["✓,x,✓,x", "1,x,1,0"])
def test_a_cross_beside_other_marks_is_refused_until_labelled(write_file, cells):
    path = write_file(f"{HEADER}AI1,x,{cells}")
    with pytest.raises(InputError, match="column E.*could be a tick or not"):
        tables.read_endorsements(path)
    assert list_rows(tables.read_endorsements(path, labels={"x": "0"})) == [
        ["AI1", "x", 1, 0, 1, 0]
    ]


@pytest.mark.parametrize("row_count", [None, 1])
@pytest.mark.parametrize("dropped_columns", [[], ["participant"]])
def test_codes_are_not_counts(row_count, dropped_columns):
    marks = samples.build_endorsements().drop(columns=dropped_columns)
    marks = marks.groupby(["syllogism", "domain"]).head(row_count or 12).reset_index(drop=True)
    with_code = marks.copy()
    with_code.loc[3, "E"] = 99
    with pytest.raises(InputError, match="row 5, column E: '99'.*not counts.*'99': 'skip'"):
        tables.read_endorsements(with_code)
    assert len(tables.read_endorsements(with_code, labels={"99": "skip"}).data) == len(marks) - 1

    recoded = marks.assign(**{column: 2 - marks[column] for column in "AEIO"})
    with pytest.raises(InputError, match="not counts.*'2': '0'"):
        tables.read_endorsements(recoded)
    table = tables.read_endorsements(recoded, labels={"2": "0"})
    assert list_rows(table) == list_rows(tables.read_endorsements(marks))


def test_slider_ratings_are_not_counts():
    sliders = samples.build_endorsements().drop(columns="participant")
    sliders[list("AEIO")] = np.random.default_rng(0).integers(0, 101, (len(sliders), 4))
    with pytest.raises(InputError, match="row 2.*not counts.*Ratings on a scale"):
        tables.read_endorsements(sliders)
    with pytest.raises(InputError, match="more than the row's number of trials"):
        tables.read_endorsements(datasets.slider_means().round())


def test_counts_may_be_split_by_study():
    counts = datasets.endorsements().drop(columns="trials")
    table = tables.read_endorsements(pd.concat([counts.assign(study=1), counts.assign(study=2)]))
    assert table.data[list("AEIO")].sum(axis=None) == 2 * 1707
