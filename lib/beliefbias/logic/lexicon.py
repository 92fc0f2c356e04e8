"""English word classes and inflection. Every function takes words in lower case.

LemmInflect's dictionary gives each word's classes and lemmas. The rules of `inflection` cover the
words that it lacks, such as the nonsense terms of an experiment.
"""

from functools import lru_cache

import inflection
import lemminflect

ARTICLES = {"a", "an", "the"}
RELATIVE_PRONOUNS = {"that", "which", "who"}
COPULAS = {"am", "is", "are", "was", "were"}
PREPOSITIONS = {
    *("about", "against", "among", "at", "by", "for", "from", "in", "into", "near", "of", "on"),
    *("over", "than", "to", "under", "with", "without"),
}
# Adjectives whose meaning is not that of the noun spelled alike, and that have no -er form.
ADJECTIVE_HOMOGRAPHS = {
    *("capital", "cardinal", "commercial", "compact", "complex", "content", "current", "general"),
    *("invalid", "major", "material", "minor", "minute", "novel", "objective", "official"),
    *("patient", "present", "principal", "private", "second", "standard", "terminal", "uniform"),
}


@lru_cache(maxsize=4096)
def _look_up(word: str) -> dict[str, tuple[str, ...]]:
    return lemminflect.getAllLemmas(word)


def get_noun_lemmas(word: str) -> tuple[str, ...]:
    """Return the nouns of which `word` is a form."""
    return _look_up(word).get("NOUN", ())


def get_verb_lemmas(word: str) -> tuple[str, ...]:
    """Return the verbs of which `word` is a form."""
    return _look_up(word).get("VERB", ())


def is_known(word: str) -> bool:
    """Return whether the dictionary has `word`."""
    return bool(_look_up(word))


def is_possible_noun(word: str) -> bool:
    """Return whether `word` is a noun, or is not in the dictionary."""
    return bool(get_noun_lemmas(word)) or not is_known(word)


def is_plural(word: str) -> bool:
    """Return whether `word` is the plural of a different word in the dictionary."""
    candidates = (*get_noun_lemmas(word), inflection.singularize(word))
    return is_known(word) and any(is_s_form(word, singular) for singular in candidates)


def is_singular(word: str) -> bool:
    """Return whether `word` is a noun in the dictionary whose plural is a different word."""
    return word in get_noun_lemmas(word) and not is_plural(word) and pluralize_noun(word) != word


def is_distinct_adjective(word: str) -> bool:
    """Return whether `word` is an adjective that does not mean the noun spelled alike.

    Mortals are mortal, but shorts need not be short. Having a comparative form is the test.
    """
    if word in ADJECTIVE_HOMOGRAPHS:
        return True
    if "ADJ" not in _look_up(word):
        return False
    comparatives = (word + "er", word + "r", word + word[-1] + "er", word[:-1] + "ier", "better")
    return any(word in _look_up(form).get("ADJ", ()) for form in comparatives)


@lru_cache(maxsize=4096)
def is_s_form(word: str, base: str) -> bool:
    """Return whether `word` is the plural, or the third person singular, of `base`."""
    if word == base:
        return False
    if base in get_noun_lemmas(word) or (word.endswith("s") and base in get_verb_lemmas(word)):
        return True
    if word == base + "s" and not base.endswith("s") and not is_known(word):
        return True
    return word == pluralize_noun(base) and is_possible_noun(base)


def is_same_word(first: str, second: str) -> bool:
    """Return whether two words differ at most in number, as "wolf" and "wolves" do."""
    return first == second or is_s_form(first, second) or is_s_form(second, first)


def pluralize_noun(word: str) -> str:
    """Return the plural of a noun."""
    return inflection.pluralize(word)


def pluralize_verb(word: str) -> str:
    """Return the form of a finite verb that agrees with a plural subject."""
    if word in COPULAS:
        return "were" if word in ("was", "were") else "are"
    if not is_known(word):
        return inflection.singularize(word)  # a verb's -s is spelled as a noun's
    lemmas = get_verb_lemmas(word)
    return lemmas[0] if word.endswith("s") and lemmas and word not in lemmas else word


def inflect_past_tense(verb: str) -> str:
    """Return the simple past of a verb in its base form."""
    return lemminflect.getInflection(verb, "VBD")[0]
