"""Copied rows count once or are refused, and consistent answers are not copies."""

import numpy as np
import pandas as pd
import pytest
import samples
from table_samples import LABELS, list_rows, read_named_counts

from beliefbias import datasets, tables
from beliefbias.errors import InputError

JOINS = {
    "twice": lambda frame: pd.concat([frame, frame]),
    "three times": lambda frame: pd.concat([frame] * 3),
    "sorted": lambda frame: pd.concat([frame, frame]).sort_index(kind="stable"),
    "one participant twice": lambda frame: pd.concat([frame, frame[frame.participant == "p03"]]),
}


@pytest.mark.parametrize("join", JOINS)
def test_copies_with_times_count_once(write_file, join):
    trials = samples.build_trials(10)
    table = tables.read_trials(write_file(JOINS[join](trials).reset_index(drop=True).to_csv()))
    assert list_rows(table) == list_rows(tables.read_trials(trials))
    assert "repeating earlier answers" in table.notes[0]


@pytest.mark.parametrize("join", JOINS)
@pytest.mark.parametrize("dropped_columns", [["rt_ms"], ["rt_ms", "repeat"]])
def test_copies_without_times_are_refused_until_numbered(join, dropped_columns):
    joined = JOINS[join](samples.build_trials(10, repeats=4).drop(columns=dropped_columns))
    with pytest.raises(InputError, match="joined to a copy"):
        tables.read_trials(joined)
    assert len(tables.read_trials(joined.assign(number=range(len(joined)))).data) == len(joined)


def test_consistent_participants_are_not_copies():
    trials = samples.build_trials(200).drop(columns=["rt_ms", "repeat"])
    assert len(tables.read_trials(trials).data) == len(trials)
    correct = trials.assign(response=np.where(trials.validity == "valid", "yes", "no"))
    assert len(tables.read_trials(correct).data) == len(trials)


def test_real_ratings_are_read_whole(sources):
    assert len(tables.read_trials(datasets.trippas_trials()).data) == 53_075


def test_other_tables_joined_to_themselves():
    priors = samples.build_priors()
    assert len(tables.read_ratings(pd.concat([priors, priors])).data) == len(priors)
    with pytest.raises(InputError, match="joined to a copy"):
        tables.read_endorsements(pd.concat([samples.build_endorsements()] * 2))
    with pytest.raises(InputError, match="row 22.*joined to a copy"):
        read_named_counts(pd.concat([samples.build_counts()[LABELS]] * 2))
