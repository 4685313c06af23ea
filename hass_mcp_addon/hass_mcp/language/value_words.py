"""Words for verbs and values, merged from `data/<language>/values.toml`. The English file documents them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any, NamedTuple

from addon_core.normalization import convert_numerals, make_lookup_key, normalize_text
from hass_mcp.language.data_files import load_language_data

MAX_VALUE_LENGTH = 100
"""A longer value is not parsed as a number, a duration or a combination of settings."""

_LETTERS_PATTERN = re.compile(r"[^\W\d_]+")


class Step(NamedTuple):
    """The meaning of a word such as "louder"."""

    direction: int
    quantity: str | None


class WordList:
    """Words that are found in the output of `normalize_value`, the longest first."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = frozenset(map(normalize_value, words))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches one word, but not inside a Latin word or at the end of a number."""
        alternatives = []
        for word in sorted(self.words, key=lambda word: (-len(word), word)):
            alternative = re.escape(word)
            if word[0].isdecimal():
                alternative = rf"(?<![\d.,]){alternative}"
            elif word[0].isascii():
                alternative = f"(?<![a-z]){alternative}"
            if word[-1].isascii():
                alternative += "(?![a-z])"
            alternatives.append(alternative)
        return re.compile(f"(?:{'|'.join(alternatives)})")

    def remove_all(self, text: str) -> str:
        """Return `text` without any of the words."""
        return " ".join(self.pattern.sub(" ", text).split())

    def split_prefix(self, text: str) -> tuple[str, str]:
        """Return the word at the start of `text`, or an empty string, and the remainder."""
        if match := self.pattern.match(text):
            return match[0], text[match.end() :].strip()
        return "", text

    def split_affix(self, text: str) -> tuple[str, str]:
        """Return the word at the start or the end of `text`, or an empty string, and the remainder."""
        for match in self.pattern.finditer(text):
            if match.start() == 0 or match.end() == len(text):
                return match[0], (text[: match.start()] + text[match.end() :]).strip()
        return "", text


class WordTable[T](WordList):
    """A `WordList` with a meaning for each word."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self.meanings = {normalize_value(word): meaning for word, meaning in entries}
        self.words = frozenset(self.meanings)


class ValueWords:
    """The word tables of all languages."""

    def __init__(self, languages: Collection[dict[str, Any]]) -> None:
        self._languages = languages
        self._load_names()
        self._load_numbers()
        self._load_phrases()

    def _load_names(self) -> None:
        """Load the tables whose keys are lookup keys."""
        self.verbs = self._build_index("verbs")
        self.modes = self._build_index("modes")
        self.colors = self._build_index("colors")
        self.whites = {key: int(kelvin) for key, kelvin in self._build_index("whites").items()}
        self.option_ranks = {key: int(rank) for key, rank in self._build_index("option_ranks").items()}
        self.default_values = self._build_index("default_values")
        self.mode_suffixes = self._merge_lists("mode_suffixes")
        self._synonyms_by_mode: dict[str, list[str]] = {}
        for word, mode in self._iter_entries("modes"):
            self._synonyms_by_mode.setdefault(make_lookup_key(mode), []).append(make_lookup_key(word))

    def _load_numbers(self) -> None:
        self.numbers = WordTable((word, int(number)) for word, number in self._iter_entries("numbers"))
        self.fractions = WordTable(self._iter_entries("fractions"))
        self.signs = WordTable(self._iter_entries("signs"))
        self.conjunctions = self._build_list("conjunctions")
        self.articles = self._build_list("articles")
        self.half_prefixes = self._build_list("half_prefixes")
        self.half_suffixes = self._build_list("half_suffixes")
        self.decimal_separators = self._build_list("decimal_separators")
        self.measure_words = self._build_list("measure_words")
        self.inexact_number_pattern = re.compile("|".join(self._merge_lists("inexact_number_patterns")))
        self.units = WordTable(self._iter_entries("units"))
        self.unit_prefixes = WordTable(self._iter_entries("unit_prefixes"))
        self.duration_units = WordTable(
            (word, float(seconds)) for word, seconds in self._iter_entries("duration_units")
        )
        self.standalone_durations = self._build_list("standalone_durations")
        self.scaled_units = {
            normalize_value(word): (dimension, float(factor))
            for dimension, factor, word in self._iter_nested_entries("scaled_units")
        }

    def _load_phrases(self) -> None:
        self.levels = WordTable((word, int(level)) for word, level in self._iter_entries("levels"))
        self.steps = WordTable(
            (word, Step(int(direction), None if quantity == "any" else quantity))
            for quantity, direction, word in self._iter_nested_entries("steps")
        )
        self.quantities = WordTable(self._iter_entries("quantities"))
        self.flags = WordTable(self._iter_entries("flags"))
        self.bounds = WordTable(self._iter_entries("bounds"))
        self.fillers = self._build_list("fillers")
        self.softeners = self._build_list("softeners")
        self.negations = self._build_list("negations")
        self.color_suffixes = self._build_list("color_suffixes")
        self.extremes = self._build_list("extremes")
        self.absolute_markers = self._build_list("absolute_markers")
        self.relative_markers = self._build_list("relative_markers")
        self.range_prefixes = self._build_list("range_prefixes")
        self.range_separators = self._build_list("range_separators")
        self.duration_prefixes = self._build_list("duration_prefixes")
        self.time_words = self._build_list("time_words")

    def _iter_entries(self, table: str) -> Iterator[tuple[str, str]]:
        for language in self._languages:
            yield from _invert_table(language.get(table, {}))

    def _iter_nested_entries(self, table: str) -> Iterator[tuple[str, str, str]]:
        for language in self._languages:
            for name, subtable in language.get(table, {}).items():
                yield from ((name, meaning, word) for word, meaning in _invert_table(subtable))

    def _build_index(self, table: str) -> dict[str, str]:
        return {make_lookup_key(word): meaning for word, meaning in self._iter_entries(table)}

    def _merge_lists(self, name: str) -> tuple[str, ...]:
        return tuple(*language.get(name, ()) for language in self._languages)

    def _build_list(self, name: str) -> WordList:
        return WordList(self._merge_lists(name))

    def remove_mode_suffix(self, key: str) -> str:
        """Return the lookup key `key` without a trailing word for "mode"."""
        for suffix in self.mode_suffixes:
            if key.endswith(suffix):
                return key.removesuffix(suffix)
        return key

    def get_mode_synonyms(self, key: str) -> list[str]:
        """Return the lookup keys of the mode that `key` names: Home Assistant's name, then its synonyms."""
        mode_key = make_lookup_key(self.modes.get(key, key))
        return [mode_key, *self._synonyms_by_mode.get(mode_key, ())]


def normalize_value(text: str) -> str:
    """Normalize the letters, Chinese numerals and spaces in `text`, and keep its symbols."""
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").replace("_", " ")
    text = _LETTERS_PATTERN.sub(lambda match: normalize_text(match[0]), text)
    return " ".join(convert_numerals(text).split())


@cache
def get_value_words() -> ValueWords:
    """Return the word tables, loading them on first use."""
    return ValueWords(load_language_data("values").values())


def _invert_table(table: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    for meaning, words in table.items():
        yield from ((word, meaning) for word in words)
