"""The words of all languages, and the splitting of a name into terms."""

import re
from collections.abc import Collection, Container, Iterable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from sys import intern
from typing import NamedTuple

from addon_core.normalization import contains_han, convert_numerals, normalize_text
from hass_mcp.language.data_files import load_language_data

_ATOM_PATTERN = re.compile(r"[\u3400-\u9fff]|\d+|[^\W\d\u3400-\u9fff]+")
"""A Han character, a number or a word."""
_INFLECTION_PATTERN = re.compile(r"(?<=...)[sne]+$")
_MAX_ATOMS_PER_TERM = 7
_MIN_COMPOUND_PART_LENGTH = 3


class TermType(Enum):
    """The table or the `grammar` key of `en/concepts.toml` that lists a word."""

    UNKNOWN = auto()
    CATEGORY = auto()
    PROPERTY = auto()
    AREA = auto()
    SYNONYM = auto()
    SETTING = auto()
    FILLER = auto()
    OPTIONAL = auto()
    QUANTIFIER = auto()
    GENERIC_NOUN = auto()
    CONJUNCTION = auto()
    WHOLE_HOME = auto()
    HERE = auto()
    CHANNEL = auto()
    POWER_SWITCH = auto()
    ON_BUTTON = auto()
    OFF_BUTTON = auto()


_TABLE_TYPES = {
    "categories": TermType.CATEGORY,
    "properties": TermType.PROPERTY,
    "areas": TermType.AREA,
    "synonyms": TermType.SYNONYM,
    "settings": TermType.SETTING,
}


class Term(NamedTuple):
    """One unit of meaning in a name: a word, part of a compound, or a fixed expression."""

    text: str
    """Normalized, without spaces."""
    type: TermType = TermType.UNKNOWN
    concept: str | None = None
    """The name that it shares with its synonyms."""
    is_plural: bool = False
    is_subtype: bool = False
    """Whether it is narrower than `concept`, as a chandelier is among pendant lights."""


class Lexicon:
    """The merged `concepts.toml` files of all languages."""

    def __init__(self) -> None:
        self.terms: dict[str, Term] = {}
        languages = load_language_data("concepts").values()
        self._plural_suffixes = tuple(dict.fromkeys(*language["plural_suffixes"] for language in languages))
        for language in languages:
            for table_name, term_type in _TABLE_TYPES.items():
                for concept, words in language[table_name].items():
                    self._add_words(words, term_type, None if concept == "other" else intern(concept))
            for concept, words in language["subtypes"].items():
                self._add_words(words, TermType.CATEGORY, intern(concept), is_subtype=True)
            for role, words in language["grammar"].items():
                self._add_words(words, TermType[role.upper()], None)
            for plural, singular in language["plurals"].items():
                key = make_term_key(plural)
                self.terms[key] = self.terms[make_term_key(singular)]._replace(text=key, is_plural=True)

    def _add_words(
        self, words: str, term_type: TermType, concept: str | None, *, is_subtype: bool = False
    ) -> None:
        for key in map(make_term_key, words.split(",")):
            self.terms[key] = Term(key, term_type, concept, is_subtype=is_subtype)

    def find_term(self, key: str) -> Term | None:
        """Return the term for `key`, which may have a plural suffix."""
        if term := self.terms.get(key):
            return term
        if not (key.endswith(self._plural_suffixes) and key.isascii()):
            return None
        for suffix in self._plural_suffixes:
            term = self.terms.get(key.removesuffix(suffix))
            # "Fans" and "TVs" are plurals, but "Baden" and "ace" are not.
            is_long_enough = len(key) - len(suffix) > _MIN_COMPOUND_PART_LENGTH or suffix == "s"
            if term and term.concept and is_long_enough:
                return term._replace(text=key, is_plural=True)
        return None


@cache
def get_lexicon() -> Lexicon:
    """Return the lexicon, which is loaded on first use."""
    return Lexicon()


def split_atoms(text: str) -> list[str]:
    """Return the normalized Han characters, numbers and words of `text`."""
    return _ATOM_PATTERN.findall(convert_numerals(normalize_text(text)))


def make_term_key(text: str) -> str:
    """Return the form of `text` in which the lexicon stores a word."""
    return "".join(split_atoms(text))


def is_han(text: str) -> bool:
    """Return whether `text` starts with a Han character."""
    return "\u3400" <= text[:1] <= "\u9fff"


def get_stem(word: str) -> str:
    """Remove the plural, possessive and case endings from a normalized word."""
    return _INFLECTION_PATTERN.sub("", word)


@lru_cache(maxsize=1024)
def split_name(name: str) -> tuple[Term, ...]:
    """Return the terms of `name`. The result is cached."""
    return split_terms(split_atoms(name))


def split_terms(atoms: list[str], proper_names: Container[str] = ()) -> tuple[Term, ...]:
    """Group `atoms` into as few terms as possible, with the fewest unknown atoms.

    Each of `proper_names`, such as the name of an area, stays one term.
    """
    find_term = get_lexicon().find_term
    # best[index] is the unknown atom count, the term count and the terms of atoms[:index].
    best: list[tuple[int, int, tuple[Term, ...]]] = [(0, 0, ())]
    for end, atom in enumerate(atoms, start=1):
        unknown_count, term_count, terms = best[-1]
        choice = (unknown_count + 1, term_count + 1, (*terms, Term(atom)))
        key = ""
        for start in range(end - 1, max(end - _MAX_ATOMS_PER_TERM, 0) - 1, -1):
            key = atoms[start] + key
            term = find_term(key)
            if term is None and key in proper_names:
                term = Term(key, TermType.AREA)
            unknown_count, term_count, terms = best[start]
            if term and (unknown_count, term_count + 1) <= choice[:2]:
                choice = (unknown_count, term_count + 1, (*terms, term))
        best.append(choice)
    return tuple(_regroup_unknown_terms(best[-1][2], proper_names))


def _regroup_unknown_terms(terms: Iterable[Term], proper_names: Container[str]) -> list[Term]:
    """Join adjacent unknown Han characters, and split unknown compounds."""
    result: list[Term] = []
    for term in terms:
        if term.type is not TermType.UNKNOWN:
            result.append(term)
        elif not is_han(term.text):
            result += _split_compound(term.text, proper_names)
        elif result and result[-1].type is TermType.UNKNOWN and is_han(result[-1].text):
            result[-1] = Term(result[-1].text + term.text)
        else:
            result.append(term)
    return result


def _split_compound(word: str, proper_names: Container[str]) -> list[Term]:
    """Split "badezimmerfenster" before its longest known ending."""
    find_term = get_lexicon().find_term
    for index in range(_MIN_COMPOUND_PART_LENGTH, len(word) - _MIN_COMPOUND_PART_LENGTH + 1):
        head = find_term(word[index:])
        if head is None or head.concept is None:
            continue
        prefix = word[:index]
        if term := find_term(prefix):
            return [term._replace(is_plural=False), head]
        if prefix in proper_names:
            return [Term(prefix, TermType.AREA), head]
        # A short ending is often a coincidence: a monitor is no "Tor".
        if len(head.text) > _MIN_COMPOUND_PART_LENGTH + head.is_plural * 2:
            return [*_split_compound(prefix, proper_names), head]
    return [Term(word)]


def join_terms(terms: Iterable[Term]) -> str:
    """Return the lookup key of `terms`."""
    key = ""
    for term in terms:
        if key[-1:].isdigit() and term.text[0].isdigit():
            key += " "
        key += term.text
    return key


def get_significant_terms(terms: Iterable[Term]) -> list[Term]:
    """Return `terms` without the words that a name may have or lack."""
    return [term for term in terms if term.type not in (TermType.FILLER, TermType.OPTIONAL)]


def iter_concepts(terms: Iterable[Term], term_type: TermType) -> Iterator[str]:
    """Yield the concept of each of `terms` that has `term_type`."""
    return (term.concept for term in terms if term.type is term_type and term.concept)


def make_search_text(names: Iterable[str], concepts: Collection[str] = ()) -> str:
    """Return the text in which `contains_term` finds each term of `names`, its synonyms, and `concepts`."""
    tokens = [f"#{concept}" for concept in concepts]
    for name in names:
        terms = split_name(name)
        tokens += [f"#{term.concept}" for term in terms if term.concept]
        tokens += [get_stem(term.text) for term in terms if not contains_han(term.text)]
        if contains_han(name):
            # Speech omits a particle that the name has: 老婆阅读灯 for 老婆的阅读灯.
            tokens += [
                join_terms(terms),
                join_terms(term for term in terms if term.type is not TermType.FILLER),
            ]
        if " " in name:  # A fixed expression such as "ceiling fan" also contains each of its words.
            tokens += [get_stem(atom) for atom in split_atoms(name) if not contains_han(atom)]
    return f" {' '.join(dict.fromkeys(tokens))} "


@lru_cache(maxsize=256)
def get_search_patterns(term: Term) -> tuple[str, ...]:
    """Return the substrings that stand for `term` and its synonyms in a search text."""
    stem = get_stem(term.text)
    if contains_han(term.text):
        patterns = [term.text]
    elif len(stem) > _MIN_COMPOUND_PART_LENGTH + 2 and term.type is TermType.UNKNOWN:
        patterns = [f" {stem}", f"{stem} "]  # "Internet" in "Internetzugang".
    elif len(stem) > _MIN_COMPOUND_PART_LENGTH + 1 and term.type is TermType.UNKNOWN and stem.isalpha():
        patterns = [f"{stem} "]  # "Radio" in "Küchenradio".
    else:
        patterns = [f" {stem} "]
    if term.concept and not term.is_subtype:
        patterns.append(f" #{term.concept} ")
    return tuple(patterns)


def contains_concept(search_text: str, concept: str) -> bool:
    """Return whether a result of `make_search_text` has a word for `concept`."""
    return f" #{concept} " in search_text


def contains_term(search_text: str, term: Term) -> bool:
    """Return whether a result of `make_search_text` has `term` or a synonym."""
    return any(map(search_text.__contains__, get_search_patterns(term)))
