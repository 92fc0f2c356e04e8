"""Parse an English sentence into a quantifier, a subject and a predicate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from beliefbias.errors import InputError
from beliefbias.logic import lexicon, verbs
from beliefbias.logic.lexicon import COPULAS, PREPOSITIONS, RELATIVE_PRONOUNS
from beliefbias.logic.terms import Phrase

MAX_SENTENCE_LENGTH = 500
MAX_PARSES = 12
STANDARD_FORMS = "'All X are Y', 'No X are Y', 'Some X are Y' or 'Some X are not Y'"

CONCLUSION_WORDS = "therefore|thus|hence|consequently|ergo|it follows that"
CONCLUSION_MARKER = re.compile(
    rf"^(?:(?:and )?(?:{CONCLUSION_WORDS}|so|then|conclusion)[,:]? |∴ ?)+", re.IGNORECASE
)
PREMISE_MARKER = re.compile(
    r"^(?:(?:(?:major |minor )?premise ?\d?|p\d|\(?\d)[.:)] )?(?:(?:and|but|since|because) )?",
    re.IGNORECASE,
)
# Applied in order, to reduce the ways of wording a sentence to those in `OPENINGS`.
REWRITES = (
    (r"\bcan(?:'t|not)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"\bmust be\b", "are"),
    (r"^there (?:is|are|exists?) (no .+?|nothing|nobody) (?:that|which|who) ", r"\1 "),
    (
        r"^there (?:is|are|exists?) (?:some |an? |at least one )?(.+?) (?:that|which|who) ",
        r"some \1 ",
    ),
    (r"^(?:none|no[ -]one|nobody|nothing) but ", "only "),
    (r"^(?:no-one|nobody|no one) ", "no person "),
    (r"^nothing ", "no thing "),
    (r"^((?:not )?every|any|some)(?:one|body) ", r"\1 person "),
    (r"^((?:not )?every|any|some)thing ", r"\1 thing "),
    (r"^(?:whoever|he who|she who|one who) ", "any person who "),
    (r"^(?:whatever|that which) ", "any thing that "),
)


class Opening(NamedTuple):
    """What the first words of a sentence say."""

    quantifier: str
    is_singular: bool = False
    is_converse: bool = False  # "Only X are Y" says that all Y are X
    is_implicit: bool = False


OPENINGS = {
    "all": Opening("A"),
    "every": Opening("A", is_singular=True),
    "each": Opening("A", is_singular=True),
    "any": Opening("A"),
    "the only": Opening("A"),
    "only": Opening("A", is_converse=True),
    "no": Opening("E"),
    "none": Opening("E"),
    "not one": Opening("E"),
    "not a single": Opening("E"),
    "some": Opening("I"),
    "at least one": Opening("I"),
    "at least some": Opening("I"),
    "not all": Opening("O"),
    "not every": Opening("O", is_singular=True),
}
NO_OPENING = Opening("A", is_implicit=True)

# A subject that starts with one of these has a quantifier or connective other than A, E, I and O.
UNSUPPORTED_OPENINGS = re.compile(
    r"(?:most|many|much|more|few|fewer|less|several|various|numerous|countless|certain|half|both"
    r"|almost|nearly|hardly|scarcely|barely|practically|virtually|exactly|just|about|at"
    r"|(?:an? |the )?(?:few|lots?|number|couple|majority|minority|plenty)(?= of )|a few|a little"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|\d+%?(?! is )"
    r"|dozens|hundreds|thousands|millions"
    r"|all|some|no|not|never|only|if|unless|when|either|neither|there|it) "
)
FREQUENCY_ADVERBS = {
    *("sometimes", "often", "usually", "generally", "typically", "normally", "mostly"),
    *("frequently", "occasionally", "rarely", "seldom", "hardly", "probably"),
}
EXCEPTIVE_WORDS = {"but", "except", "alone"}
# "Not" after these denies the verb, not the modal: "may not vote" does not deny "may vote".
NARROW_SCOPE_MODALS = {"may", "might", "must", "shall", "should"}


@dataclass(frozen=True)
class Parse:
    """One way to read a sentence as A, E, I or O.

    Attributes
    ----------
    quantifier, subject, predicate
        The sentence in standard form.
    copula
        The main verb, if it is a form of "be".
    may_truncate_subject
        Whether the verb could instead be part of the subject, like "dogs" in "guard dogs bite".
    """

    quantifier: str
    subject: Phrase
    predicate: Phrase
    copula: str | None = None
    may_truncate_subject: bool = False


def is_marked_as_conclusion(text: str) -> bool:
    """Return whether a sentence starts with a word such as "therefore"."""
    return bool(CONCLUSION_MARKER.match(_clean_text(text)))


def parse_sentence(text: str) -> list[Parse]:
    """Parse a sentence such as "Some dogs do not bark" or "Socrates is a man".

    Parameters
    ----------
    text
        The sentence.

    Returns
    -------
    list of Parse
        A parse for each word that can be the main verb, in order. There is at least one.

    Raises
    ------
    InputError
        If the sentence has no verb, has another quantifier, or is ambiguous in its logic.
    """
    if len(text) > MAX_SENTENCE_LENGTH:
        raise InputError(
            f"A sentence may have at most {MAX_SENTENCE_LENGTH} characters, got {len(text):,}."
        )
    opening, words = _split_opening(_split_words(text))
    lower = [word.lower() for word in words]
    if UNSUPPORTED_OPENINGS.match(" ".join(lower)):
        _reject_sentence(text, "its quantifier is not all, no, some or not all")
    verb_indices = verbs.find_main_verbs(lower, opening.is_singular)
    if not 1 <= len(verb_indices) <= MAX_PARSES:
        _reject_sentence(text, "it needs one subject and one main verb")
    return [
        _build_parse(text, opening, words, index, has_later_verb=index != max(verb_indices))
        for index in sorted(verb_indices)
    ]


def _reject_sentence(text: str, reason: str) -> NoReturn:
    raise InputError(f"Cannot read {text!r}: {reason}. Reword it as {STANDARD_FORMS}.")


def _clean_text(text: str) -> str:
    text = " ".join(text.replace("’", "'").split()).strip(' .,;!?"“”')
    return PREMISE_MARKER.sub("", text)


def _split_words(text: str) -> list[str]:
    sentence = CONCLUSION_MARKER.sub("", _clean_text(text))
    if re.search(r", (?:which|who) ", sentence, re.IGNORECASE):
        _reject_sentence(text, "the clause after the comma may be a second statement")
    sentence = sentence.replace(",", " ")
    if sentence.isupper():
        sentence = sentence.lower()
    for pattern, replacement in REWRITES:
        sentence = re.sub(pattern, replacement, sentence, flags=re.IGNORECASE)
    return sentence.split()


def _split_opening(words: list[str]) -> tuple[Opening, list[str]]:
    """Separate the quantifier from the rest, which is made to start with a noun phrase."""
    opening = NO_OPENING
    for length in (3, 2, 1):
        key = " ".join(words[:length]).lower()
        if key in OPENINGS:
            opening = OPENINGS[key]
            words = words[length:]
            break
    if words and words[0].lower() == "of":
        words = words[1:]
    match [word.lower() for word in words[:2]]:
        case ["who", _]:
            words = ["people", *words]
        case ["those", "who"]:
            words = ["people", *words[1:]]
        case ["that" | "which", _] if not opening.is_implicit:
            words = ["things", *words]
        case ["those", "that" | "which"]:
            words = ["things", *words[1:]]
    return opening, words


def _build_parse(
    text: str, opening: Opening, words: list[str], verb_index: int, has_later_verb: bool
) -> Parse:
    subject_words = words[:verb_index]
    verb = words[verb_index].lower()
    rest = words[verb_index + 1 :]

    adverbs = []
    if len(subject_words) > 1 and _is_sentence_adverb(subject_words[-1]):
        adverbs.append(subject_words.pop().lower())
    if verb in verbs.AUXILIARIES:
        while rest and (_is_sentence_adverb(rest[0]) or (verb in COPULAS and rest[0] == "no")):
            adverbs.append(rest.pop(0).lower())
    if verb in COPULAS and not rest:
        _reject_sentence(text, "it has no predicate")
    if EXCEPTIVE_WORDS & {word.lower() for word in subject_words}:
        _reject_sentence(text, "an exception makes two statements")

    quantifier = _apply_adverbs(text, opening, adverbs)
    is_negated = quantifier != opening.quantifier
    if is_negated and verb in NARROW_SCOPE_MODALS:
        _reject_sentence(text, f"'{verb} not' is not the negation of '{verb}'")

    subject = _build_subject(subject_words, opening, verb)
    predicate = _build_predicate(verb, rest, is_negated)
    is_definition = verb == "is" and predicate.has_indefinite_article
    if opening.is_implicit and subject.has_indefinite_article and not is_definition:
        _reject_sentence(text, f"'{words[0]}' can mean all or some")
    if opening.is_converse:
        subject, predicate = predicate, subject
    is_simple = verbs.is_simple_subject([word.lower() for word in subject_words])
    copula = verb if verb in COPULAS else None
    return Parse(quantifier, subject, predicate, copula, has_later_verb and is_simple)


def _is_sentence_adverb(word: str) -> bool:
    return word.lower() in {"not", "never", "always", "all", "also", *FREQUENCY_ADVERBS}


def _apply_adverbs(text: str, opening: Opening, adverbs: Sequence[str]) -> str:
    """Return the quantifier of the sentence, given the adverbs beside its verb."""
    is_universal = opening.quantifier == "A" and not opening.is_converse
    match [adverb for adverb in adverbs if adverb != "also"]:
        case []:
            return opening.quantifier
        case ["all" | "always"] if is_universal:
            return "A"
        case ["not" | "never" | "no"] if opening.quantifier == "I":
            return "O"
        case ["not" | "never" | "no"] if opening.is_implicit:
            return "E"
    _reject_sentence(text, f"with '{' '.join(adverbs)}' it has more than one reading")


def _build_subject(words: list[str], opening: Opening, verb: str) -> Phrase:
    first = words[0].lower()
    is_pronoun = first in ("thing", "person") and len(words) > 1
    if is_pronoun and words[1].lower() not in RELATIVE_PRONOUNS | PREPOSITIONS:
        relative_pronoun = "who" if first == "person" else "that"
        words = [first, relative_pronoun, "is", *words[1:]]  # "nothing expensive"
    if opening.is_singular and first not in lexicon.ARTICLES:
        words = ["a", *words]  # marks the noun as countable, so that its label is plural
    phrase = Phrase(tuple(words))
    if not (opening.is_implicit or opening.is_converse) or phrase.has_indefinite_article:
        return phrase

    is_individual = verbs.is_singular_subject(phrase.head, verb)
    is_common_word = lexicon.is_known(first) or first in lexicon.ARTICLES
    if opening.is_implicit and is_common_word and (not is_individual or len(words) > 1):
        words = [first, *words[1:]]  # its capital only started the sentence
    return Phrase(tuple(words), is_individual=is_individual)


def _build_predicate(verb: str, rest: list[str], is_negated: bool) -> Phrase:
    if verb in COPULAS:
        return Phrase(tuple(rest), is_complement=True)
    if verb in verbs.DO_FORMS and is_negated and rest:
        is_past = verb == "did"
        verb, *rest = rest
        if is_past:
            verb = lexicon.inflect_past_tense(verb.lower())
    else:
        verb = lexicon.pluralize_verb(verb)
    return Phrase(("things", "that", verb, *rest))
