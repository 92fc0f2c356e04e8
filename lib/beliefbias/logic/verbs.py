"""Find where the main verb of a sentence can be. Every function takes words in lower case.

Many English words are both nouns and verbs, so "No guard dogs bite" has two candidates. The other
sentences of the argument choose between them.
"""

from collections.abc import Sequence

from beliefbias.logic import lexicon
from beliefbias.logic.lexicon import ARTICLES, COPULAS, PREPOSITIONS, RELATIVE_PRONOUNS

DO_FORMS = {"do", "does", "did"}
HAVE_FORMS = {"have", "has", "had"}
MODALS = {"can", "could", "will", "would", "may", "might", "must", "shall", "should"}
AUXILIARIES = COPULAS | DO_FORMS | HAVE_FORMS | MODALS
# Words that start a clause with a verb of its own.
CLAUSE_OPENERS = RELATIVE_PRONOUNS | {
    *("whom", "whose", "what", "when", "where", "if", "because", "than", "as"),
    *("i", "you", "he", "she", "it", "we", "they"),
}
NEVER_BEFORE_MAIN_VERB = ARTICLES | PREPOSITIONS | RELATIVE_PRONOUNS | AUXILIARIES | {"not", "and"}


def find_main_verbs(words: Sequence[str], has_singular_subject: bool = False) -> list[int]:
    """Find the words that can be the main verb.

    Parameters
    ----------
    words
        The sentence after its quantifier.
    has_singular_subject
        Whether the quantifier, such as "every", requires a singular verb.

    Returns
    -------
    list of int
        The candidates' indices, in increasing order.
    """
    indices = [index for index in range(1, len(words)) if _fits_clause_structure(words, index)]
    for index in indices:
        if _is_auxiliary(words, index):
            # Only a verb of an outer clause can precede it: "All men think they are right".
            outer = [i for i in indices if i < index and _is_certain_verb(words, i)]
            return outer[:1] or [index]

    verbs = [index for index in indices if _is_finite_verb(words[index])]
    agreeing = []
    for index in verbs:
        if _agrees_with_subject(words, index, has_singular_subject):
            agreeing.append(index)
            if _is_certain_verb(words, index):
                break
    unknown = [index for index in indices if not lexicon.is_known(words[index])]
    return agreeing or verbs + unknown


def is_singular_verb(word: str) -> bool:
    """Return whether a finite verb agrees only with a singular subject."""
    return lexicon.pluralize_verb(word) != word


def is_singular_subject(head: str, verb: str) -> bool:
    """Return whether a subject is singular, by its verb or, as in "Bob can swim", by its head."""
    is_plural_verb = verb in ("are", "were") or verb in lexicon.get_verb_lemmas(verb)
    if is_plural_verb and verb not in MODALS:
        return False
    has_singular_head = lexicon.pluralize_noun(head) != head and not lexicon.is_plural(head)
    return is_singular_verb(verb) or has_singular_head


def is_simple_subject(words: Sequence[str]) -> bool:
    """Return whether a subject ends with its head noun, having no clause or phrase after it."""
    for previous, word in zip(words, words[1:], strict=False):
        if word in CLAUSE_OPENERS | PREPOSITIONS | {"and", "or"}:
            return False
        is_participle = lexicon.get_verb_lemmas(word) and word.endswith(("ed", "ing"))
        if is_participle and lexicon.is_plural(previous):
            return False
    return True


def _is_finite_verb(word: str) -> bool:
    lemmas = lexicon.get_verb_lemmas(word)
    return word in lemmas or (bool(lemmas) and not word.endswith("ing"))


def _is_auxiliary(words: Sequence[str], index: int) -> bool:
    """Return whether the word is a finite auxiliary, unlike "to have" or "tin can"."""
    word = words[index]
    if word in COPULAS:
        return True
    if word not in AUXILIARIES or words[index - 1] in AUXILIARIES | {"to", "not"}:
        return False
    if word in MODALS:
        following = words[index + 1 : index + 3]
        return any(w == "not" or w in lexicon.get_verb_lemmas(w) for w in following)
    return True


def _can_follow_previous_word(words: Sequence[str], index: int) -> bool:
    previous = words[index - 1]
    if index == 1 and previous == "a":  # the term A, not the article
        return True
    if previous == "never":
        previous = words[index - 2]
    excluded = RELATIVE_PRONOUNS if words[index] in COPULAS else NEVER_BEFORE_MAIN_VERB
    return previous not in excluded


def _fits_clause_structure(words: Sequence[str], index: int) -> bool:
    """Return whether a main verb at `index` leaves no other verb outside a subordinate clause."""
    if not _can_follow_previous_word(words, index):
        return False
    for word in words[:index]:
        if word in CLAUSE_OPENERS:
            break
        if word in COPULAS:
            return False
    for later_index in range(index + 1, len(words)):
        if words[later_index] in CLAUSE_OPENERS:
            break
        if _is_auxiliary(words, later_index):
            return False
    return True


def _is_certain_verb(words: Sequence[str], index: int) -> bool:
    """Return whether a verb's base form follows a plural noun, which rarely modifies another."""
    word = words[index]
    follows_plural = is_simple_subject(words[:index]) and lexicon.is_plural(words[index - 1])
    return follows_plural and word in lexicon.get_verb_lemmas(word)


def _agrees_with_subject(words: Sequence[str], index: int, has_singular_subject: bool) -> bool:
    verb = words[index]
    is_base_form = verb in lexicon.get_verb_lemmas(verb)
    if has_singular_subject and is_base_form:
        return False
    head = words[index - 1]
    if head == "never" or not is_simple_subject(words[:index]):
        return True
    if is_singular_verb(verb) and lexicon.is_plural(head):
        return False
    if is_base_form and lexicon.is_singular(head):
        return False
    return lexicon.is_possible_noun(head)
