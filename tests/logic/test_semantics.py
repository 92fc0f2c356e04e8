"""Validity against the traditional list of valid forms."""

from itertools import product

from beliefbias import logic

# The vowels of the medieval names are the quantifiers of the premises and the conclusion.
NAMED = {
    "1": "barbara celarent darii ferio barbari celaront",
    "2": "cesare camestres festino baroco cesaro camestros",
    "3": "darapti disamis datisi felapton bocardo ferison",
    "4": "bramantip camenes dimaris fesapo fresison camenos",
}


def test_the_24_valid_forms():
    expected = {
        "".join(c for c in name.upper() if c in "AEIO") + figure
        for figure, names in NAMED.items()
        for name in names.split()
    }
    actual = {s[:2] + q + s[2] for s in logic.SYLLOGISMS for q in logic.valid_conclusions(s)}
    assert len(expected) == 24
    assert actual == expected


def test_reversing_the_conclusion_is_exchanging_the_premises():
    mirror = {"1": "4", "2": "2", "3": "3", "4": "1"}
    for p, q, figure in logic.SYLLOGISMS:
        reverse = logic.valid_conclusions(p + q + figure, "AC")
        assert reverse == logic.valid_conclusions(q + p + mirror[figure])


def test_winigers_structures_are_nine_valid_and_eleven_invalid():
    assert [logic.is_valid(s) for s in logic.STRUCTURES] == [True] * 9 + [False] * 11


def test_a_structure_in_words():
    assert list(map(str, logic.build_sentences("EI2_O1", A="oaks", B="jubs", C="trees"))) == [
        "No oaks are jubs",
        "Some trees are jubs",
        "Some trees are not oaks",
    ]


def test_codes_survive_a_round_trip_in_either_order():
    for code, step in product(logic.SYLLOGISMS, (1, -1)):
        assert logic.encode_premises(*logic.get_premises(code)[::step]) == code
