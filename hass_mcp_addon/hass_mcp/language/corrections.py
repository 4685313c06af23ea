"""Correct the words of a name that speech recognition replaced with ones of a similar sound."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from itertools import islice, product

from hass_mcp.language.data_files import load_language_data
from hass_mcp.language.lexicon import Term, TermType, get_lexicon, is_han, make_term_key, split_atoms
from hass_mcp.language.phonetics import PhoneticIndex, get_approximate_keys
from hass_mcp.language.value_words import get_value_words

_MAX_CORRECTIONS = 4
_MAX_PIECE_COUNT = 24
_MAX_HAN_SPAN = 6
_MAX_LATIN_SPAN = 2
_MIN_LATIN_LENGTH = 3
_MIN_LEXICON_LOOKUP_LENGTH = 4
_MIN_REPLACEMENT_LENGTH = 3
"""An abbreviation sounds like too many words. A Han word may be one character shorter."""


@cache
def _get_lexicon_sounds(*, han: bool) -> PhoneticIndex[None]:
    words = [key for key, term in get_lexicon().terms.items() if term.concept and is_han(key) == han]
    return PhoneticIndex(((word, None) for word in words), get_approximate_keys)


@cache
def _get_numerals() -> dict[str, str]:
    """Return the digits for the atoms of each cardinal and ordinal number, all enclosed in spaces."""
    numerals = {word: str(number) for word, number in get_value_words().numbers.meanings.items()}
    for language in load_language_data("names").values():
        for digits, words in language["ordinals"].items():
            numerals |= dict.fromkeys(words, digits)
    return {
        f" {' '.join(split_atoms(word))} ": f" {digits} "
        for word, digits in numerals.items()
        if make_term_key(word) not in get_lexicon().terms
    }


def iter_preload_steps() -> Iterator[Callable[[], object]]:
    """Yield the functions that load what the first correction would otherwise wait for."""
    yield _get_numerals
    for han in (False, True):
        yield _get_lexicon_sounds(han=han).build_phonetic_keys


def generate_corrections(
    terms: Sequence[Term], find_homophones: Callable[[str], list[str]], known_words: Container[str]
) -> list[list[str]]:
    """Return the atoms of each variant of `terms` in which unknown words become digits or homophones.

    `find_homophones` searches the home's own words. Those in `known_words` are never replaced.
    """
    text = converted = f" {' '.join(split_atoms(' '.join(term.text for term in terms)))} "
    for words, digits in _get_numerals().items():
        converted = converted.replace(words, digits)
    if converted != text:
        return [converted.split()]
    return _replace_homophones(terms, find_homophones, known_words)


def _replace_homophones(
    terms: Sequence[Term], find_homophones: Callable[[str], list[str]], known_words: Container[str]
) -> list[list[str]]:
    pieces: list[str] = []
    unknown_indexes: set[int] = set()
    for term in terms:
        start = len(pieces)
        pieces += split_atoms(term.text) if is_han(term.text) else [term.text]
        if term.type is TermType.UNKNOWN and not term.text.isdigit() and term.text not in known_words:
            unknown_indexes.update(range(start, len(pieces)))
    if not unknown_indexes or len(pieces) > _MAX_PIECE_COUNT:
        return []
    alternatives = [[piece] for piece in pieces]
    replaced_indexes: set[int] = set()
    for length in range(_MAX_HAN_SPAN, 0, -1):
        for start in range(len(pieces) - length + 1):
            span = range(start, start + length)
            if unknown_indexes.isdisjoint(span) or not replaced_indexes.isdisjoint(span):
                continue
            if words := _find_replacements(pieces[start : start + length], find_homophones):
                alternatives[start : start + length] = [words, *([""] for _ in range(length - 1))]
                replaced_indexes.update(span)
    if not replaced_indexes:
        return []
    return [split_atoms(" ".join(words)) for words in islice(product(*alternatives), _MAX_CORRECTIONS)]


def _find_replacements(pieces: list[str], find_homophones: Callable[[str], list[str]]) -> list[str]:
    key = "".join(pieces)
    han = any(map(is_han, pieces))
    if not han and (len(pieces) > _MAX_LATIN_SPAN or len(key) < _MIN_LATIN_LENGTH):
        return []
    is_abbreviation = not han and len(key) < _MIN_LEXICON_LOOKUP_LENGTH
    words = [] if is_abbreviation else _get_lexicon_sounds(han=han).find_homophones(key)
    if len(key) == 1:
        # One syllable has too many homophones: 等 can only mean 灯, but 床 does not mean 窗.
        return [word for word in words if get_lexicon().terms[word].concept == "light"]
    return [
        word
        for word in dict.fromkeys(find_homophones(key) + words)
        if word != key and len(word) >= _MIN_REPLACEMENT_LENGTH - han
    ]
