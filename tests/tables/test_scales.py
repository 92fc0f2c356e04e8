"""A rating scale is stated or unambiguous, and points the right way."""

import re

import numpy as np
import pytest
import samples
from table_samples import TRIAL_HEADER, format_trials, list_rows

from beliefbias import tables
from beliefbias.errors import InputError


def test_ratings_are_integers_however_written(write_file):
    path = write_file(TRIAL_HEADER + 'a,valid,believable,6.0\nA,valid,believable,"1,00"\n')
    assert list_rows(tables.read_trials(path)) == [["a", "valid", "believable", r] for r in (6, 1)]


@pytest.mark.parametrize("codes", [range(1, 6), range(6), range(1, 8), range(2, 7), range(-3, 4)])
def test_any_scale_but_one_to_six_must_be_stated(write_file, codes):
    path = write_file(format_trials(*codes))
    scale = (codes[0], codes[-1])
    with pytest.raises(InputError, match=re.escape(f"scale={scale}")):
        tables.read_trials(path)
    table = tables.read_trials(path, scale=scale)
    assert list(table.data["response"]) == list(range(1, len(codes) + 1))
    assert table.rating_count == len(codes)


def test_button_indices_without_a_zero(write_file):
    table = tables.read_trials(write_file(format_trials(1, 3, 5)), scale=(0, 5))
    assert (list(table.data["response"]), table.rating_count) == ([2, 4, 6], 6)


def test_labels_for_both_ends_state_the_scale(write_file):
    path = write_file(format_trials("surely not", 3))
    assert tables.read_trials(path, labels={"surely not": "1", "surely": "6"}).rating_count == 6


def test_a_stray_code_is_not_a_rating(write_file):
    path = write_file(format_trials(1, 6, 99))
    with pytest.raises(InputError, match="'response:99': 'skip'"):
        tables.read_trials(path)
    with pytest.raises(InputError, match="row 4, column response: '99'"):
        tables.read_trials(path, scale=(1, 6))
    assert len(tables.read_trials(path, labels={"response:99": "skip"}).data) == 2


@pytest.mark.parametrize("scale", [(3, 3), (1,), (1, 2, 3), (0, 1000), (1.5, 6), "16"])
def test_an_invalid_scale_is_refused(scale):
    with pytest.raises(InputError, match="scale must be two different integers"):
        tables.read_trials(samples.build_trials(2), scale=scale)


def test_a_reversed_scale_is_refused_until_it_is_stated():
    trials = samples.build_trials(10, ratings=True)
    reversed_trials = trials.assign(response=7 - trials["response"])
    with pytest.raises(InputError, match=r"below chance.*scale=\(6, 1\)"):
        tables.read_trials(reversed_trials)
    table = tables.read_trials(reversed_trials, scale=(6, 1))
    assert list(table.data["response"]) == list(trials["response"])


def test_swapped_answers_are_refused():
    with pytest.raises(InputError, match="below chance.*swapped"):
        tables.read_trials(samples.build_trials(), labels={"yes": "no", "no": "yes"})


def test_guessing_and_belief_bias_are_not_below_chance():
    trials = samples.build_trials()
    rng = np.random.default_rng(0)
    for _ in range(10):
        guesses = trials.assign(response=rng.permutation(trials["response"]))
        assert len(tables.read_trials(guesses).data) == len(trials)
    conflicts = trials[(trials.validity == "valid") != (trials.believability == "believable")]
    beliefs = conflicts.assign(response=np.where(conflicts.validity == "valid", "no", "yes"))
    assert len(tables.read_trials(beliefs).data) == len(conflicts)
