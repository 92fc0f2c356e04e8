"""The user's own labels."""

import pytest
from table_samples import TRIAL_HEADER, format_trials, list_rows

from beliefbias import tables
from beliefbias.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("label", ["I don't know", "I don’t know", "Don’t Know", "DONT_KNOW"])
def test_spellings_of_dont_know(write_file, label, encoding):
    path = write_file(f"{TRIAL_HEADER}p1,Valid,BELIEVABLE,{label}\n".encode(encoding))
    assert list_rows(tables.read_trials(path)) == [["p1", "valid", "believable", "dont_know"]]


def test_columns_and_labels_are_mapped(write_file):
    path = write_file(
        "subj,validity,believability,response,key\na,1,0,7,1\na,0,1,7,0\na,0,0,7,2\na,1,1,7,9"
    )
    labels = [("1", "valid"), ("0", "invalid"), ("1", "believable"), ("0", "unbelievable")]
    labels += [("response:1", "yes"), ("0", "no"), ("2", "dont_know"), ("9", "skip")]
    table = tables.read_trials(
        path, columns={"Subj": "participant", "key": "response"}, labels=labels
    )
    assert list_rows(table) == [
        ["a", "valid", "unbelievable", "yes"],
        ["a", "invalid", "believable", "no"],
        ["a", "invalid", "unbelievable", "dont_know"],
    ]


@pytest.mark.parametrize(
    ("plus", "minus"), [("+", "-"), ("+", "−"), ("", "'"), ("", "*"), (">", "<")]
)
def test_labels_that_differ_only_in_punctuation(write_file, plus, minus):
    path = write_file(f"{TRIAL_HEADER}a,V{plus},B{plus},yes\na,V{minus},B{minus},no")
    labels = {f"V{plus}": "valid", f"V{minus}": "invalid"}
    labels |= {f"B{plus}": "believable", f"B{minus}": "unbelievable"}
    assert list_rows(tables.read_trials(path, labels=labels)) == [
        ["a", "valid", "believable", "yes"],
        ["a", "invalid", "unbelievable", "no"],
    ]


@pytest.mark.parametrize("label", ["yes?", "?yes", "yes!", "yes.", "(yes)", "yes-", "YES"])
def test_a_label_leaves_the_plain_word_alone(write_file, label):
    path = write_file(format_trials("yes", label, "no"))
    labels = {label: "dont_know"} | ({"yes": "yes"} if label == "YES" else {})
    responses = tables.read_trials(path, labels=labels).data["response"]
    assert list(responses) == ["yes", "dont_know", "no"]


def test_an_unexplained_sign_is_refused(write_file):
    with pytest.raises(InputError, match=r"row 3.*'yes\?'"):
        tables.read_trials(write_file(format_trials("yes", "yes?")))
    path = write_file(f"{TRIAL_HEADER}a,V+,believable,yes\na,V-,believable,no")
    with pytest.raises(InputError, match="row 3.*'V-'"):
        tables.read_trials(path, labels={"V+": "valid"})


def test_punctuation_that_distinguishes_nothing_is_ignored(write_file):
    path = write_file(format_trials("Yes!", "No.", "Not-sure", "['n']"))
    table = tables.read_trials(path, labels={"not sure": "dont_know", "n": "no"})
    assert list(table.data["response"]) == ["yes", "no", "dont_know", "no"]
