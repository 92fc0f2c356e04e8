"""Totals are left out in any language, and participants who equal a sum are not."""

import re

import numpy as np
import pandas as pd
import pytest
import samples
from table_samples import LABELS, read_named_counts

from beliefbias import tables
from beliefbias.errors import InputError

HEADER = "Hit,Miss,FA,CR"
FIRST, SECOND, SUM = "20,10,5,25", "22,8,9,21", "42,18,14,46"
WORDS = ["Total", "All", "Gesamt", "合計", "Итого", "Jumla", "Kokku", "Σ", "", "999", "N = 2"]


@pytest.mark.parametrize(
    "content",
    [
        *(f"participant,{HEADER}\np1,{FIRST}\np2,{SECOND}\n{word},{SUM}" for word in WORDS),
        f"who,{HEADER}\nKokku,{SUM}\n1,{FIRST}\n2,{SECOND}",
        f"name,{HEADER}\nAnn,{FIRST}\nTotal,{SUM}\nZoe,{SECOND}",
        f"{HEADER},id\n{FIRST},a\n{SECOND},b\n{SUM},Summe",
        f'"","id",{HEADER}\n"1","p1",{FIRST}\n"2","p2",{SECOND}\n"3","Total",{SUM}',
        f'"",{HEADER}\n"1",{FIRST}\n"2",{SECOND}\n"3",{SUM}',
        f"{HEADER}\n{FIRST}\n{SECOND}\n{SUM}",
        f"{HEADER}\n{SUM}\n{FIRST}\n{SECOND}",
        f"id,{HEADER}\np1,{FIRST}\np2,{SECOND}\nKokku,{SUM}\nKeskmine,21,9,7,23",
        f"id,{HEADER}\np1,{FIRST}\np2,{SECOND}\nMean,21,9,7,23\nSD,1.414,1.414,2.828,2.828",
        f"id,{HEADER}\np1,{FIRST}\np2,{SECOND}\nTotal,60,30,20,70",
        *(
            f"group,{HEADER}\nyoung,{FIRST}\nyoung {word},{FIRST}\nold,{SECOND}\n"
            f"old {word},{SECOND}\nGrand {word},{SUM}"
            for word in ("Total", "Kokku")
        ),
    ],
)
def test_totals_are_left_out_and_named(write_file, content):
    table = read_named_counts(write_file(content))
    assert table.data.to_numpy().tolist() == [[20, 10, 5, 25], [22, 8, 9, 21]]
    assert re.match(r"Left out \d rows? of .*rows? \d", table.notes[1])


@pytest.mark.parametrize("has_labels", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_subtotals_of_random_groups(has_labels, seed):
    rng = np.random.default_rng(seed)
    people = samples.build_counts().assign(group=np.sort(rng.permutation(np.arange(20) % 4)))
    blocks = []
    for group, rows in people.groupby("group"):
        blocks += [rows, rows[LABELS].sum().to_frame().T.assign(participant="", group=group)]
    frame = pd.concat([*blocks, people[LABELS].sum().to_frame().T])
    table = read_named_counts(frame if has_labels else frame[LABELS])
    assert table.data.to_numpy().tolist() == people[LABELS].to_numpy().tolist()


def test_group_totals_below_interleaved_groups():
    people = samples.build_counts()
    sums = people.groupby("group", as_index=False)[LABELS].sum()
    table = read_named_counts(pd.concat([people, sums]), keep=["group"])
    assert list(table.data.index) == list(people["participant"])


@pytest.mark.parametrize(
    "content",
    [
        f"participant,{HEADER}\np1,{FIRST}\np2,{SECOND}\np3,{SUM}",
        f"subject,{HEADER}\n1,{FIRST}\n2,{SECOND}\n3,{SUM}",
        f"Kennung,{HEADER}\n1,{FIRST}\n2,{SECOND}\n3,{SUM}",
        f"id,{HEADER}\n5f3a9,{FIRST}\nb77c1d,{SECOND}\n0e4f,{SUM}",
        f"id,{HEADER}\nann,{FIRST}\nbo,{SECOND}\ncy,{SUM}\ndi,1,2,3,4",
        f"{HEADER}\n{FIRST}\n{SECOND}\n{SUM}\n1,2,3,4",
        f"{HEADER}\n{FIRST}\n{FIRST}",
        f"id,{HEADER}\nann,{FIRST}\nbo,{FIRST}",
        f"id,{HEADER}\np1,{SECOND}\np2,{FIRST}\npilot,{FIRST}",
        f"id,{HEADER}\np1,{FIRST}\np2,21,9,6,24\npilot,20,10,6,24",
        f"id,{HEADER}\na1,1,2,3,4\na2,2,2,3,4\na3,3,2,3,4\nb1,{FIRST}\nb2,{SECOND}\nb3,{SUM}\na4,4,2,3,4",
        f"id,{HEADER}\nAnn,{FIRST}\nSum,{SECOND}\nSD,19,11,5,25",
    ],
)
def test_participants_who_equal_a_sum_are_kept(write_file, content):
    assert len(read_named_counts(write_file(content)).data) == content.count("\n")


@pytest.mark.parametrize(
    "content",
    [
        f"id,{HEADER}\nann,{FIRST}\nbo,{SECOND}\nkokku,{SUM}",
        f"id,{HEADER}\np1,{FIRST}\np2,{SECOND}\nkokku,41,19,14,46",
    ],
)
def test_a_row_that_could_be_either_is_refused(write_file, content):
    with pytest.raises(InputError, match="row 4, column id: 'kokku'.*sum of the other rows"):
        read_named_counts(write_file(content))


def test_sparse_counts_with_many_coincidences_are_kept():
    rng = np.random.default_rng(0)
    for _ in range(20):
        frame = pd.DataFrame(rng.integers(0, 3, (30, 4)), columns=LABELS)
        assert len(read_named_counts(frame).data) == 30


@pytest.mark.parametrize(
    ("read", "frame", "key_column"),
    [
        (tables.read_ratings, samples.build_priors(), "participant"),
        (
            tables.read_endorsements,
            samples.build_endorsements().drop(columns="participant"),
            "syllogism",
        ),
    ],
)
def test_a_total_under_ratings_or_endorsements(read, frame, key_column):
    total = frame.sum(numeric_only=True).to_frame().T.assign(**{key_column: "Kokku"})
    assert read(pd.concat([frame, total])).data.equals(read(frame).data)
