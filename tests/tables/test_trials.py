"""Trials from jsPsych and PsychoPy, and missing responses."""

import json

import pandas as pd
import pytest
import samples
from table_samples import TRIAL_HEADER, list_rows

from beliefbias import tables
from beliefbias.design import stimuli
from beliefbias.errors import InputError


def test_missing_responses_are_left_out_and_counted(write_file):
    rows = [f"p{i},valid,believable,{x}\n" for i, x in enumerate(["yes", "", "NA", "null", " "])]
    table = tables.read_trials(write_file(TRIAL_HEADER + "".join(rows)))
    assert len(table.data) == 1
    assert "4 rows with a missing response" in table.notes[0] and "3, 4, 5, 6" in table.notes[0]
    assert "'p1', 'p2', 'p3', 'p4'" in table.notes[1]


def test_jspsych_json_gives_times_and_equals_its_csv(write_file):
    trials = samples.build_trials(3).rename(columns={"rt_ms": "rt"}).assign(trial_type="button")
    trials.loc[trials.participant == "p01", "rt"] = 400
    screen = {
        "trial_type": "survey-text",
        "participant": "p00",
        "response": {"Q0": "x"},
        "rt": None,
    }
    records = [screen, *trials.to_dict("records")]
    from_json = tables.read_trials(write_file(json.dumps(records), "a.json"), min_seconds=1)
    from_csv = tables.read_trials(write_file(pd.DataFrame(records).to_csv()), min_seconds=1)
    assert list_rows(from_json) == list_rows(from_csv)
    assert list(from_json.data.participant.unique()) == ["p00", "p02"]


@pytest.mark.parametrize("list_number", ["1", "ann"])
@pytest.mark.parametrize("heading", ["participant", "participant.1"])
def test_psychopy_output_from_our_stimulus_list(write_file, list_number, heading):
    problems = stimuli.make(seed=0).assign(participant=list_number)
    responses = {"key_resp.keys": problems["correct_response"].str[0], "key_resp.rt": 2.5}
    instructions = pd.DataFrame({"intro.keys": ["space"], "intro.rt": [0.2]})
    output = pd.concat([instructions, problems.assign(**responses)]).assign(
        psychopyVersion="2025.1"
    )
    output.insert(output.shape[1], heading, "ann", allow_duplicates=True)
    path = write_file(output.to_csv(index=False).encode("utf-8-sig"))
    labels = {"y": "yes", "n": "no"}
    expected = problems.assign(participant="ann")
    expected = expected[["participant", "validity", "believability", "correct_response"]]
    assert list_rows(tables.read_trials(path, labels=labels)) == expected.to_numpy().tolist()
    assert len(tables.read_trials(path, labels=labels, min_seconds=2).data) == 8
    with pytest.raises(InputError, match="everyone's mean time is under 3 s"):
        tables.read_trials(path, labels=labels, min_seconds=3)
