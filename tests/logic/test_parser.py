"""The parse of single sentences."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beliefbias.errors import InputError
from beliefbias.logic import Sentence
from beliefbias.logic.parser import MAX_SENTENCE_LENGTH, parse_sentence


def parse_uniquely(text):
    (parse,) = parse_sentence(text)
    return parse.quantifier, " ".join(parse.subject.words), " ".join(parse.predicate.words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No oaks are jubs.", ("E", "oaks", "jubs")),
        ("  SOME  oaks aren’t trees ", ("O", "oaks", "trees")),
        ("Not all oaks are trees", ("O", "oaks", "trees")),
        ("Oaks are all trees", ("A", "oaks", "trees")),
        ("Only trees are oaks", ("A", "oaks", "trees")),
        ("Therefore, every pine is a tree", ("A", "a pine", "a tree")),
        ("Some notes are notable", ("I", "notes", "notable")),
        ("None of the bulbs that are hot are on", ("E", "the bulbs that are hot", "on")),
        ("Some knives that cut well are not sharp", ("O", "knives that cut well", "sharp")),
        ("Some sharp knives do not cut well", ("O", "sharp knives", "things that cut well")),
        ("All paper cuts are wounds", ("A", "paper cuts", "wounds")),
        ("All plants need light", ("A", "plants", "things that need light")),
        ("Some people who are not rich are happy", ("I", "people who are not rich", "happy")),
        ("All dogs love men who are kind", ("A", "dogs", "things that love men who are kind")),
    ],
)
def test_sentences_as_people_type_them(text, expected):
    assert parse_uniquely(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "one main verb"),
        ("All oaks", "one main verb"),
        ("All oaks are trees and Rex is a dog", "one main verb"),
        ("Some oaks are not", "no predicate"),
        ("Most oaks are trees", "its quantifier"),
        ("A few oaks are trees", "its quantifier"),
        ("Almost all oaks are trees", "its quantifier"),
        ("Only some oaks are trees", "its quantifier"),
        ("Three oaks are trees", "its quantifier"),
        ("There are many oaks that fall", "its quantifier"),
        ("If it rains, oaks grow", "its quantifier"),
        ("All but oaks are trees", "an exception"),
        ("Some but not all oaks are trees", "an exception"),
        ("All oaks are not trees", "with 'not'"),
        ("Every oak does not grow", "with 'not'"),
        ("No oaks are not trees", "with 'not'"),
        ("Only oaks are not trees", "with 'not'"),
        ("Oaks are not always tall", "with 'not always'"),
        ("Oaks are not all tall", "with 'not all'"),
        ("Oaks sometimes fall", "with 'sometimes'"),
        ("Some men may not vote", "not the negation of 'may'"),
        ("A dog barks", "'A' can mean all or some"),
        ("All oaks, which are trees, grow", "second statement"),
        ("All oaks are " + "x" * MAX_SENTENCE_LENGTH, "at most 500 characters, got 513"),
    ],
)
def test_unreadable_or_ambiguous_sentences_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_sentence(text)


nonsense_words = st.text("bdgjkpuvz", min_size=1, max_size=8)


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.sampled_from("AEIO"), nonsense_words, nonsense_words)
def test_printing_then_parsing_gives_the_sentence_back(quantifier, subject, predicate):
    sentence = Sentence(quantifier, subject, predicate)
    assert parse_uniquely(str(sentence)) == sentence
