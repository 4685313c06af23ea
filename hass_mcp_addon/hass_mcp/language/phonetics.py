"""Phonetic keys, which match a name that speech recognition transcribed with homophones."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice, product

from addon_core.normalization import HAN_PATTERN
from hass_mcp.language.data_files import load_language_data

_MAX_PHONETIC_KEYS = 8
_DOUBLE_LETTER_PATTERN = re.compile(r"([a-z])\1+")
_NUMBER_PATTERN = re.compile("[0-9]+")


@cache
def _load_rules() -> dict[str, dict[str, str]]:
    return {code: language["phonetics"] for code, language in load_language_data("names").items()}


@cache
def _get_optional_letters_pattern() -> re.Pattern[str]:
    patterns = (rules.get("optional_letters") for rules in _load_rules().values())
    return re.compile("|".join(filter(None, patterns)))


@cache
def _load_pinyin_table() -> str:
    # Searching the text needs far less memory than a dict with 20,000 characters.
    return files(__package__).joinpath("data/pinyin.txt").read_text()


@lru_cache(maxsize=8192)
def _get_syllables(character: str) -> tuple[str, ...]:
    """Return each pronunciation of a Han character, or any other character unchanged."""
    if not HAN_PATTERN.match(character):
        return (character,)
    syllables = re.findall(rf"{character}\S* ([a-z]+)", _load_pinyin_table())
    return tuple(f"{syllable}'" for syllable in syllables) or (character,)


def _spell_out_number(match: re.Match[str]) -> str:
    """Write 10 to 99 as a Chinese number, and any other number digit by digit."""
    rules = _load_rules()["zh"]
    numerals = rules["digits"]
    digits = [int(digit) for digit in match[0]]
    if len(digits) != 2 or digits[0] == 0:
        return "".join(numerals[digit] for digit in digits)
    tens, units = digits
    text = rules["ten"]
    if tens > 1:
        text = numerals[tens] + text
    if units:
        text += numerals[units]
    return text


def get_phonetic_keys(key: str) -> list[str]:
    """Return the pronunciations of a lookup key: toneless pinyin, and Latin letters without umlauts."""
    key = _get_optional_letters_pattern().sub("", key)
    if not HAN_PATTERN.search(key):
        return [key]
    characters = _NUMBER_PATTERN.sub(_spell_out_number, key)
    pronunciations = product(*map(_get_syllables, characters))
    return ["".join(syllables) for syllables in islice(pronunciations, _MAX_PHONETIC_KEYS)]


@cache
def _load_sound_rules(script: str) -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile(pattern), replacement)
        for language in load_language_data("names").values()
        for pattern, replacement in language["similar_sounds"].get(script, ())
    ]


def get_approximate_keys(key: str) -> list[str]:
    """Like `get_phonetic_keys`, but equal also for similar sounds: "Marquise" and "Markise", zh and z."""
    script = "pinyin" if HAN_PATTERN.search(key) else "latin"
    keys = get_phonetic_keys(key)
    for pattern, replacement in _load_sound_rules(script):
        keys = [pattern.sub(replacement, key) for key in keys]
    return list(dict.fromkeys(_DOUBLE_LETTER_PATTERN.sub(r"\1", key) for key in keys))


class PhoneticIndex[T]:
    """A multimap from lookup keys to values. The phonetic keys are computed on the first phonetic lookup."""

    def __init__(
        self, items: Iterable[tuple[str, T]] = (), make_keys: Callable[[str], list[str]] = get_phonetic_keys
    ) -> None:
        self._make_keys = make_keys
        self.values_by_key: dict[str, list[T]] = {}
        self._keys_by_phonetic_key: dict[str, list[str]] | None = None
        for key, value in items:
            self.add(key, value)

    def add(self, key: str, value: T) -> None:
        """Add `value` under `key`."""
        if key in self.values_by_key:
            self.values_by_key[key].append(value)
            return
        self.values_by_key[key] = [value]
        self._add_phonetic_keys(key)

    def remove(self, key: str, value: T) -> None:
        """Remove `value`, which must have been added under `key`."""
        self.values_by_key[key].remove(value)
        if not self.values_by_key[key]:
            del self.values_by_key[key]
            self._remove_phonetic_keys(key)

    def get(self, key: str, *, phonetic: bool = False) -> list[T]:
        """Return the values under `key`. A phonetic lookup falls back to those under its homophones."""
        if key in self.values_by_key or not phonetic:
            return self.values_by_key.get(key, [])
        return [*self.values_by_key[homophone] for homophone in self.find_homophones(key)]

    def find_homophones(self, key: str) -> list[str]:
        """Return the indexed keys that sound like `key`."""
        keys_by_phonetic_key = self.build_phonetic_keys()
        homophones = [*keys_by_phonetic_key.get(phonetic_key, ()) for phonetic_key in self._make_keys(key)]
        return list(dict.fromkeys(homophones))

    def build_phonetic_keys(self) -> dict[str, list[str]]:
        """Return the indexed keys by their phonetic keys, which are computed once and then kept current."""
        if self._keys_by_phonetic_key is None:
            self._keys_by_phonetic_key = {}
            for indexed_key in self.values_by_key:
                self._add_phonetic_keys(indexed_key)
        return self._keys_by_phonetic_key

    def _add_phonetic_keys(self, key: str) -> None:
        if self._keys_by_phonetic_key is None:
            return
        for phonetic_key in self._make_keys(key):
            self._keys_by_phonetic_key.setdefault(phonetic_key, []).append(key)

    def _remove_phonetic_keys(self, key: str) -> None:
        if self._keys_by_phonetic_key is None:
            return
        for phonetic_key in self._make_keys(key):
            self._keys_by_phonetic_key[phonetic_key].remove(key)
            if not self._keys_by_phonetic_key[phonetic_key]:
                del self._keys_by_phonetic_key[phonetic_key]
