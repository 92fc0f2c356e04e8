import re
from itertools import product

import pandas as pd
import pytest

from beliefbias import datasets
from beliefbias.design import stimuli
from beliefbias.errors import InputError

LISTS = stimuli.make(300, seed=0)
CONTENT = pd.DataFrame(
    {"category": [f"kinds{i}" for i in range(8)], "exemplar": [f"cases{i}" for i in range(8)]}
)


def parse_sentence(sentence):
    opening, subject, negated, predicate = re.fullmatch(
        r"(All|No|Some) (\w+) are (not )?(\w+)\.", sentence
    ).groups()
    return opening + (" not" if negated else ""), subject, predicate


def is_entailed(*sentences):
    """Look for a counterexample among three objects, reading only the English."""
    *premises, conclusion = parsed = [parse_sentence(sentence) for sentence in sentences]
    terms = sorted({term for _, *pair in parsed for term in pair})
    groups = [{i for i in range(3) if members >> i & 1} for members in range(1, 8)]

    def is_true(sentence, world):
        x, y = world[sentence[1]], world[sentence[2]]
        return {"All": x <= y, "No": not x & y, "Some": x & y, "Some not": x - y}[sentence[0]]

    worlds = (dict(zip(terms, sets, strict=True)) for sets in product(groups, repeat=3))
    return all(is_true(conclusion, w) for w in worlds if all(is_true(p, w) for p in premises))


def test_every_item_is_as_valid_as_its_label():
    items = LISTS.drop_duplicates(["structure", "believability"])
    assert len(items) == 40
    for item in items.itertuples():
        valid = is_entailed(item.premise1, item.premise2, item.conclusion)
        expected = ("valid", "yes") if valid else ("invalid", "no")
        assert (item.validity, item.correct_response) == expected


def test_each_person_gets_the_papers_design():
    for _, person in LISTS.groupby("participant"):
        assert list(person.trial_number) == list(range(1, 9))
        assert list(person.block) == [1] * 4 + [2] * 4
        assert list(person.value_counts(["validity", "believability"])) == [2] * 4
        assert person.structure.nunique() == 4
        assert not person.duplicated(["structure", "block"]).any()
        assert not person.duplicated(["structure", "believability"]).any()
        sentences = [*person.premise1, *person.premise2]
        assert (
            len({term for s in sentences for term in parse_sentence(s)[1:]}) == 24
        )  # no word twice


def test_believable_conclusions_put_the_category_first():
    content = datasets.load("stimulus_content")
    pairs = set(zip(content.category, content.exemplar, strict=True))
    for item in LISTS.itertuples():
        _, *terms = parse_sentence(item.conclusion)
        assert tuple(terms if item.believability == "believable" else terms[::-1]) in pairs
        (middle,) = set(parse_sentence(item.premise1)[1:]) & set(parse_sentence(item.premise2)[1:])
        assert middle in set(content.nonsense)


def test_neither_condition_favours_a_position():
    for column, level in [("validity", "valid"), ("believability", "believable")]:
        shares = (LISTS[column] == level).groupby(LISTS.trial_number).mean()
        assert shares.between(0.38, 0.62).all()  # four standard errors


def test_a_seed_fixes_the_lists():
    assert stimuli.make(3, seed=0).equals(LISTS.head(24))
    assert not stimuli.make(3, seed=1).equals(LISTS.head(24))


def test_content_as_excel_saves_it(tmp_path):
    path = tmp_path / "content.csv"
    saved = CONTENT.rename(columns=str.title).assign(Nonsense="")
    saved.to_csv(path, sep=";", encoding="utf-8-sig", index=False)
    lists = stimuli.make(2, path, seed=0)
    assert lists.equals(stimuli.make(2, CONTENT, seed=0))
    assert lists.conclusion.str.contains("kinds").all()


def test_own_nonsense_words_stay_with_their_pairs():
    lists = stimuli.make(2, CONTENT.assign(nonsense=[f"zogs{i}" for i in range(8)]), seed=0)
    assert all("zogs" in s and len(set(re.findall(r"\d", s))) == 1 for s in lists.premise1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONTENT.head(7), "has 7 pairs"),
        (CONTENT.replace("cases2", ""), "row 4, column exemplar: an empty cell"),
        (CONTENT.replace("cases2", "Kinds2"), "its own category"),
        (CONTENT.replace({"kinds2": "cases1", "cases2": "kinds1"}), "repeats an earlier pair"),
        (CONTENT.replace("cases2", "x" * 101), "limit"),
        (CONTENT.assign(nonsense="zogs"), "used elsewhere"),
        (CONTENT[["category"]], "no column 'exemplar'"),
    ],
)
def test_bad_content_is_explained(content, message):
    with pytest.raises(InputError, match=message):
        stimuli.make(1, content)


@pytest.mark.parametrize("participants", [0, 10**9])
def test_the_number_of_participants_has_limits(participants):
    with pytest.raises(InputError, match=r"participants must be in \[1, 20,000\]"):
        stimuli.make(participants)
