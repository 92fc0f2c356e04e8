"""Syllogisms in English, through `judge`. Sentences are separated by " / "."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beliefbias import logic
from beliefbias.errors import InputError
from beliefbias.strength import judge

# Each argument's structure, with the conclusion's direction: 1 is C to A, and 2 is A to C.
VALID = {
    "All men are mortal / Socrates is a man / Therefore, Socrates is mortal": "AA1_A1",
    "All men are mortal. Socrates is a man. So Socrates is mortal.": "AA1_A1",
    "All men are mortal, and Socrates was a man, therefore Socrates was mortal": "AA1_A1",
    "So Socrates must be mortal / All men are mortal / Socrates is a man": "AA1_A1",
    "P1: No gods are mortal / P2: Zeus is a god / ∴ Zeus is not mortal": "EA1_E1",
    "All men are mortal / Zeus isn't mortal / Hence Zeus is not a man": "AE2_E1",
    "Socrates is wise / Socrates is a Greek / Some Greeks are wise": "AA3_I1",
    "Socrates drinks wine / All who drink wine are merry / Socrates is merry": "AA4_A2",
    "ALL MEN ARE MORTAL / ALL GREEKS ARE MEN / ALL GREEKS ARE MORTAL": "AA1_A1",
    "All humans are mortal / No mortals are gods / No god is human": "AE4_E1",
    "Every Roman is a soldier / No soldiers are cowards / No Romans are cowards": "AE4_E2",
    "All wolves are hunters / Some pet is a wolf / Some pets are hunters": "AI1_I1",
    "All flowers need water / Roses are flowers / Roses need water": "AA1_A1",
    "All guard dogs bite / Some poodles are guard dogs / Some poodles bite": "AI1_I1",
    "All wolves bark / Some dogs do not bark / Some dogs are not wolves": "AO2_O1",
    "No dog likes water / All poodles are dogs / No poodles like water": "EA1_E1",
    "Every student likes sports / Ann is a student / Ann likes sports": "AA1_A1",
    "All cats chase birds / Tom doesn't chase birds / Tom is no cat": "AE2_E1",
    "All birds can fly / Penguins cannot fly / Penguins are not birds": "AE2_E1",
    "All birds lay eggs / No dog lays an egg / No dogs are birds": "AE2_E1",
    "Every dog has a tail / Some pets don't have tails / Not all pets are dogs": "AO2_O1",
    "No reptiles have fur / All snakes are reptiles / No snake has fur": "EA1_E1",
    "All metals conduct electricity / Gold is a metal / Gold conducts electricity": "AA1_A1",
    "All exercise builds muscle / All running is exercise / All running builds muscle": "AA1_A1",
    "All fish swim / Some animals never swim / Some animals are not fish": "AO2_O1",
    "All students passed / Some athletes did not pass / Some athletes are not students": "AO2_O1",
    "All winners ran fast / Bob didn't run fast / Bob is not a winner": "AE2_E1",
    "No one who smokes is healthy / Some athletes smoke / Some athletes are not healthy": "EI1_O1",
    "Everyone who studies passes / Mary studies / Mary passes": "AA1_A1",
    "Whoever lies is a sinner / Some kings lie / Some kings are sinners": "AI1_I1",
    "Those who work hard earn money / Nurses work hard / Nurses earn money": "AA1_A1",
    "Nobody rich is humble / Some bankers are rich / Some bankers are not humble": "EI1_O1",
    "Everyone needs water / All kings are people / All kings need water": "AA1_A1",
    "Only citizens can vote / Some residents can vote / Some residents are citizens": "AI1_I1",
    "None but the brave are heroes / No cowards are brave / No cowards are heroes": "AE2_E1",
    "The only pets are cats / No cats bark / No pets bark": "AE4_E2",
    "Not all that glitters is gold / Everything that glitters shines / "
    "Some things that shine are not gold": "OA3_O1",
    "Nothing cheap is rare / Some books are cheap / Some books are not rare": "EI1_O1",
    "All things that have a motor need oil / Cars have motors / Cars need oil": "AA1_A1",
    "A whale is a mammal / No fish is a mammal / A whale is not a fish": "AE2_E2",
    "There are no fish that sing / There are pets that sing / "
    "At least one pet is not a fish": "EI2_O1",
    "No addictive things are inexpensive / Some cigarettes are inexpensive / "
    "Some cigarettes are not addictive": "EI2_O1",
    "No police dogs are vicious / Some highly trained dogs are vicious / "
    "Some highly-trained dogs are not police dogs": "EI2_O1",
    "All animals with wings fly / Some mammals are animals with wings / Some mammals fly": "AI1_I1",
    "All cut flowers die / Some roses are cut flowers / Some roses die": "AI1_I1",
    "Every tin can is metal / Some boxes are tin cans / Some boxes are metal": "AI1_I1",
    "All men think they are right / Some cooks are men / Some cooks think they are right": "AI1_I1",
    "All hot bulbs are bright / Some bulbs that are on are hot / "
    "Some bright bulbs are on": "AI1_I2",
    "All jubs glorp / Some wug is a jub / Some wug glorps": "AI1_I1",
    "All M are P / All S is M / All S's are Ps": "AA1_A1",
    "All Bs are As / Some C is a B / Some Cs are As": "AI1_I1",
    "All vitamin A pills are red / No vitamin pills are red / "
    "No vitamin pills are vitamin A pills": "AE2_E1",
}
INVALID = {
    "All idle people are poor / Rockefeller is not idle / Rockefeller is not poor": "AE1_E1",
    "All men are liars. Some liars are kings. Therefore, some men are kings.": "AI4_I2",
    "All primes are odd / 9 is odd / therefore / 9 is a prime": "AA2_A1",
    "All flowers need water / Roses need water / Roses are flowers": "AA2_A1",
    "All living things need water / Roses need water / Thus, roses are living things": "AA2_A1",
    "All cats are mortal / Socrates is mortal / Socrates is a cat": "AA2_A1",
    "All roses are flowers / Some flowers fade quickly / Some roses fade quickly": "AI4_I2",
    "Only citizens can vote / Ann is a citizen / Ann can vote": "AA2_A1",
    "All dogs bark / No cats are dogs / No cats bark": "AE1_E1",
    "No fish fly / No dogs are fish / Dogs do not fly": "EE1_E1",
    "No tree are brops. / Some oaks are brops. / Some trees are not oaks.": "EI2_O2",
    "All A are B / Some B are not C / So some A are not C": "AO4_O2",
}


@pytest.mark.parametrize(("text", "structure"), (VALID | INVALID).items())
def test_textbook_syllogisms(text, structure):
    judgement = judge(*text.split(" / "))
    direction = {"CA": "1", "AC": "2"}[judgement.direction]
    assert f"{judgement.syllogism}_{judgement.conclusion}{direction}" == structure
    assert judgement.notes()[0].endswith("is valid." if text in VALID else "is invalid.")


def test_every_syllogism_reads_back_from_english():
    for code in logic.SYLLOGISMS:
        texts = map(str, logic.build_sentences(f"{code}_O2", A="oaks", B="jubs", C="trees"))
        judgement = judge(*texts)
        assert (judgement.syllogism, judgement.direction, judgement.conclusion) == (code, "AC", "O")


@pytest.mark.parametrize(
    "pair",
    [
        *("wolf/wolves", "goose/geese", "mouse/mice", "ox/oxen", "child/children"),
        *("person/people", "woman/women", "cactus/cacti", "criterion/criteria", "cookie/cookies"),
        *("party/parties", "leaf/leaves", "hero/heroes", "bus/buses", "princess/princesses"),
        *("sheep/sheep", "thesis/theses", "alumnus/alumni", "tooth/teeth", "German/Germans"),
        *("Frenchman/Frenchmen", "larva/larvae", "octopus/octopuses", "zombie/zombies"),
        *("index/indices", "louse/lice", "thief/thieves", "quiz/quizzes", "blicket/blickets"),
        "dax/daxes",
    ],
)
def test_a_plural_is_the_same_term(pair):
    singular, plural = pair.split("/")
    assert judge(f"All {plural} are red", f"Some toy is a {singular}").syllogism == "AI1"


@pytest.mark.parametrize(
    "pair",
    [
        *("princes/princesses", "cooks/cookies", "parts/parties", "cars/cares", "bras/brass"),
        *("news/new", "pass/pas", "posses/possess", "needles/needless", "plans/planes"),
        *("bats/bates", "hosts/hostesses", "shorts/short", "goods/good", "means/mean"),
        *("sweets/sweet", "patients/patient", "cops/copies", "bases/basses"),
        *("painters/paintings", "millionaires/millionairess", "smokers/non-smokers"),
    ],
)
def test_different_words_are_different_terms(pair):
    first, second = pair.split("/")
    with pytest.raises(InputError, match="three terms, got 4"):
        judge(f"All {first} are red", f"Some toys are {second}", "Some toys are red")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("All A are B / All C are D", "three terms, got 4"),
        ("All A are B / All B are A", "three terms, got 2"),
        ("All A are A / All B are C", "share exactly one"),
        ("All A are B / All B are C / All A are B", "other than 'B'"),
        ("All birds fly / No flies are pets", "got 4"),
        ("All dogs barked / Some pets bark", "got 4"),
        ("All rich people are happy / Some cakes are rich", "got 4"),
        ("All cats have a few fleas / Some pets have few fleas", "got 4"),
        ("All animals that are furry are pets / Some toys that are furry are red", "got 4"),
        ("All furry cats are pets / All cats that are pets purr / All furry things purr", "got 5"),
        ("No guard dogs bite / Some men are guards", "may or may not end at 'guard'"),
        ("All dogs trained here bark / Some pets are dogs", "may or may not end at 'dogs'"),
        ("All adults were children / No children are voters", "mix past and present"),
        ("Plato is wise / Plato is the author / The author is wise", "exactly one thing"),
        ("All men are mortal / Therefore Socrates is mortal", "2 premises, got 1"),
        ("All men are mortal", "2 or 3 sentences"),
        ("All A are B / All B are C / All C are D / All A are D", "2 or 3 sentences.*got 4"),
    ],
)
def test_sentences_that_are_not_one_syllogism(text, message):
    with pytest.raises(InputError, match=message):
        judge(*text.split(" / "))


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (
            "All flowers need water / Roses need water / Roses are flowers",
            "All flowers are things that need water / All roses are things that need water / "
            "All roses are flowers",
        ),
        (
            "Geese can swim / Bob cannot swim",
            "All geese are things that can swim / No things that are Bob are things that can swim",
        ),
        (
            "Only a man is a king / Socrates is not a man",
            "All kings are men / No things that are Socrates are men",
        ),
        (
            "No one who smokes is healthy / Someone who smokes is a nurse",
            "No people who smoke are healthy / Some people who smoke are nurses",
        ),
    ],
)
def test_the_reading_of_each_sentence_is_reported(text, readings):
    expected = dict(zip(text.split(" / "), readings.split(" / "), strict=True))
    judgement = judge(*expected)
    assert judgement.to_dict()["readings"] == expected
    for sentence, reading in expected.items():
        assert f"'{sentence}' is read as '{reading}'." in judgement.notes()


def test_an_assumption_that_the_terms_are_people_is_reported():
    note = "The sentences are taken to be about people only."
    assert note in judge("No one who smokes is healthy", "Some athletes smoke").notes()
    assert note not in judge("No smokers are healthy", "Some athletes are smokers").notes()


WORDS = "all no some not only of the that who are is do did a b c . , - oaks have can never thing"
word_lists = st.lists(st.sampled_from(WORDS.split()), max_size=6).map(" ".join)
near_misses = st.builds(
    "{} {} are {}".format, st.sampled_from(["All", "No"]), word_lists, word_lists
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.text() | word_lists | near_misses, max_size=3), st.sampled_from([None, "knife"]))
def test_no_text_raises_another_error_than_input_error(texts, domain):
    with suppress(InputError):
        judge(*texts, domain=domain)
