"""Convert Chinese, English or German text to language-independent concepts."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import product

from addon_core.normalization import HAN_PATTERN, normalize_text

type Concepts = tuple[str, ...]
type Phrase = tuple[str, ...]
type Lexicon = dict[Phrase, Concepts]
type Grammar = dict[str, list[str]]
type Analysis = list[tuple[str, Concepts | None]]
"""The stem of each word or phrase with its concepts, or with None if it is unknown."""

LITERAL_PREFIX = "'"
"""Marks a term that is a word stem and not a concept, so that words outside the lexicon can match too."""

QUESTION_MARK = "QUESTION_MARK"


def read_data_file(filename: str) -> str:
    """Read a file of the `data` directory."""
    return files(__package__).joinpath("data", filename).read_text()


_TOKEN_DATA = tomllib.loads(read_data_file("tokens.toml"))
_WORDS_BY_SYMBOL: dict[str, str] = _TOKEN_DATA["symbols"]
_SYMBOL_PATTERN = re.compile("|".join(map(re.escape, _WORDS_BY_SYMBOL)))
_NUMBER_PATTERN = re.compile(rf"(?<![a-z])\d+(?: \d+)*|{_TOKEN_DATA['numeral_pattern']}")
_CAMEL_CASE_PATTERN = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TOKEN_PATTERN = re.compile(rf"{HAN_PATTERN.pattern}|#|(?:(?!{HAN_PATTERN.pattern})\w)+")
_ALTERNATIVES_PATTERN = re.compile(r"\(([^)]*)\)")
_MIN_STEM_LENGTH = 3
_MIN_COMPOUND_PART_LENGTH = 4
_MAX_COMPOUND_LENGTH = 48
_MAX_PARTICLE_DISTANCE = 14
# If the counts of known English and German words differ by less, both languages are tried.
_MIN_LANGUAGE_MARGIN = 3
_GRAMMAR_CONCEPTS = ("QUESTION", "PAST")


def read_data_lines(filename: str) -> Iterator[str]:
    """Yield the lines of a data file, without comments and blank lines."""
    return (line for line in read_data_file(filename).splitlines() if line and not line.startswith("#"))


def tokenize_text(text: str) -> list[str]:
    """Split `text` into words, single Chinese characters, and `#` for each number."""
    text = _CAMEL_CASE_PATTERN.sub(" ", text)
    text = _SYMBOL_PATTERN.sub(lambda match: f" {_WORDS_BY_SYMBOL[match[0]]} ", text)
    text = _NUMBER_PATTERN.sub(" # ", normalize_text(text))
    if text.isascii():  # A fast path: the pattern is needed only to separate Han characters.
        return text.split()
    return _TOKEN_PATTERN.findall(text)


def _expand_entry(entry: str) -> Iterator[Phrase]:
    """Yield each phrase that an entry such as `^ (is|are) #` denotes."""
    alternatives = [part.split("|") for part in _ALTERNATIVES_PATTERN.split(entry)]
    for parts in product(*alternatives):
        tokens = []
        for index, segment in enumerate(re.split(r"([#^$])", "".join(parts))):
            if index % 2:  # `re.split` puts the captured markers at odd indexes.
                tokens.append(segment)
            else:
                tokens += tokenize_text(segment)
        yield tuple(tokens)


def _load_language(language: str) -> tuple[Grammar, Lexicon]:
    grammar: Grammar = {}
    lexicon: Lexicon = {}
    for line in read_data_lines(f"{language}.txt"):
        key, _, entries = line.partition(": ")
        if key.startswith("@"):
            grammar[key[1:]] = [normalize_text(entry) for entry in entries.split(", ")]
            continue
        concepts = () if key == "-" else tuple(key.split())
        for entry in entries.split(", "):
            for phrase in _expand_entry(entry):
                lexicon[phrase] = lexicon.get(phrase, ()) + concepts
    return grammar, lexicon


class LanguageAnalyzer:
    """Stems and looks up words. The first of `lexicons` is the language's own; the others are fallbacks."""

    def __init__(self, grammar: Grammar, *lexicons: Lexicon) -> None:
        self._suffixes = tuple(grammar["endings"])
        self._derivational_suffixes = grammar["more endings"]
        self._particles = frozenset(grammar["particles"])
        self._particle_followers = frozenset([*grammar["after particle"], "$"])
        self._has_compounds = "compounds" in grammar
        infixes = "|".join(grammar.get("infixes", ["$"]))
        self._infix_pattern = re.compile(rf"^({'|'.join(grammar['particles'])}|)(?:{infixes})(?=...)")
        self.native_words = frozenset(phrase[0] for phrase in lexicons[0] if len(phrase) == 1)
        self._concepts_by_word: dict[str, Concepts] = {}
        self._concepts_by_stems: Lexicon = {}
        self._phrase_prefixes: set[Phrase] = set()
        for lexicon in lexicons:
            for phrase, concepts in lexicon.items():
                stems = tuple(map(self._stem_word, phrase))
                self._concepts_by_stems.setdefault(stems, concepts)
                self._phrase_prefixes.update(stems[:end] for end in range(1, len(stems)))
                if len(phrase) == 1:
                    self._concepts_by_word.setdefault(phrase[0], concepts)
        self._compound_parts = self._collect_compound_parts() if self._has_compounds else {}

    def analyze_tokens(self, tokens: Sequence[str]) -> Analysis:
        """Segment `tokens` into the longest known phrases, and look up the concepts of each."""
        words = ["^", *tokens, "$"]
        analysis = self._extract_particle_verbs(words)
        stems = [self._stem_word(word) for word in words]
        # An entry anchored at the start loses to a longer one: 播放器 is a player, not "play …".
        anchored_length, _ = self._match_longest_phrase(stems, 0)
        unanchored_length, _ = self._match_longest_phrase(stems, 1)
        index = 1 if unanchored_length >= anchored_length else 0
        while index < len(words):
            length, concepts = self._match_longest_phrase(stems, index)
            if length > 1:
                analysis.append(("".join(stems[index : index + length]).strip("^$"), concepts))
            elif words[index] not in "^$":
                analysis.append((stems[index], self._look_up_word(words[index])))
            index += length
        return analysis

    def _collect_compound_parts(self) -> dict[str, Concepts]:
        """Collect the language's own nouns and verbs, the only words that can be part of a compound."""
        parts = {}
        for word in self.native_words:
            concepts = self._concepts_by_word[word]
            if not concepts or not (concepts[0].islower() or concepts[0] == "ROOM"):
                continue
            parts[word] = concepts
            if len(stem := self._stem_word(word)) >= _MIN_COMPOUND_PART_LENGTH:
                parts[stem] = concepts
        return parts

    def _stem_word(self, word: str) -> str:
        if word.endswith(self._suffixes) and not word.endswith("ss"):
            for suffix in self._suffixes:
                if word.endswith(suffix) and len(word) - len(suffix) >= _MIN_STEM_LENGTH:
                    return word.removesuffix(suffix)
        return word

    def _match_longest_phrase(self, stems: list[str], start: int) -> tuple[int, Concepts]:
        best_match: tuple[int, Concepts] = (1, ())
        phrase: Phrase = (stems[start],)
        while phrase in self._phrase_prefixes and start + len(phrase) < len(stems):
            phrase += (stems[start + len(phrase)],)
            if phrase in self._concepts_by_stems:
                best_match = len(phrase), self._concepts_by_stems[phrase]
        return best_match

    def _extract_particle_verbs(self, words: list[str]) -> Analysis:
        """Join each clause-final particle with its verb ("halte … an", "turn … off"). Modifies `words`."""
        analysis: Analysis = []
        for index, particle in enumerate(words):
            if particle not in self._particles or words[index + 1] not in self._particle_followers:
                continue
            for verb_index in range(max(1, index - _MAX_PARTICLE_DISTANCE), index):
                verb = words[verb_index]
                stem = self._stem_word(verb)
                concepts = self._concepts_by_stems.get((stem, particle))
                concepts = concepts or self._look_up_inflected(particle + verb)
                if concepts:
                    analysis.append((stem, concepts))
                    # Both words are consumed, and no phrase may span them.
                    words[verb_index] = words[index] = "$"
                    break
            else:
                concepts = self._concepts_by_stems.get((self._stem_word(particle), "$"))
                if concepts and words[index + 1] != "$":
                    analysis.append((particle, concepts))
        return analysis

    def _look_up_word(self, word: str) -> Concepts | None:
        concepts = self._look_up_inflected(word)
        if concepts is None and self._has_compounds:
            without_infix = self._infix_pattern.sub(r"\1", word)
            return self._look_up_inflected(without_infix) or self._split_compound(word) or None
        return concepts

    def _look_up_inflected(self, word: str) -> Concepts | None:
        if word in self._concepts_by_word:
            return self._concepts_by_word[word]
        stem = self._stem_word(word)
        if (stem,) in self._concepts_by_stems:
            return self._concepts_by_word.get(stem, self._concepts_by_stems[stem,])
        roots = [stem.removesuffix(suffix) for suffix in self._derivational_suffixes if stem.endswith(suffix)]
        if stem[-2:-1] == stem[-1:]:  # A doubled consonant: stopped, dimming.
            roots.append(stem[:-1])
        for root in roots:
            if len(root) >= _MIN_STEM_LENGTH and (root,) in self._concepts_by_stems:
                return self._concepts_by_stems[root,]
        return None

    def _split_compound(self, word: str) -> Concepts:
        """Return the concepts of the known parts at either end of `word`. The remainder may be any name."""
        if len(word) > _MAX_COMPOUND_LENGTH:
            return ()
        for split_index in (0, *range(2, len(word) - 2)):
            suffix = word[split_index:]
            concepts = self._compound_parts.get(suffix) or self._compound_parts.get(self._stem_word(suffix))
            if concepts:
                prefix_concepts = self._split_compound(word[:split_index])
                # A short suffix counts only after a known word: Garagentor, but not Motor.
                if prefix_concepts or split_index == 0 or len(suffix) >= _MIN_COMPOUND_PART_LENGTH:
                    return prefix_concepts + concepts
        for split_index in range(len(word) - 1, _MIN_COMPOUND_PART_LENGTH - 1, -1):
            if concepts := self._compound_parts.get(word[:split_index]):
                return concepts + self._split_compound(word[split_index:])
        return ()


class TermExtractor:
    """Extracts terms in any language. Chinese shares no token with the others, so both analyzers have it."""

    def __init__(self) -> None:
        _, chinese_lexicon = _load_language("zh")
        english_grammar, english_lexicon = _load_language("en")
        german_grammar, german_lexicon = _load_language("de")
        self._english = LanguageAnalyzer(english_grammar, english_lexicon, chinese_lexicon)
        # German borrows English nouns and verbs, but its "was" and "am" have other meanings.
        loanwords = {
            phrase: concepts
            for phrase, concepts in english_lexicon.items()
            if concepts and concepts[0] not in _GRAMMAR_CONCEPTS
        }
        self._german = LanguageAnalyzer(german_grammar, german_lexicon, loanwords, chinese_lexicon)

    def extract_terms(self, text: str) -> dict[str, bool]:
        """Return the concepts and literal terms of `text`. The value is True for a known word's literal."""
        terms: dict[str, bool] = {}
        if text.rstrip().endswith(("?", "？")):
            terms[QUESTION_MARK] = False
        previous_character = ""
        for stem, concepts in self._analyze_tokens(tokenize_text(text)):
            if concepts:
                terms.update(dict.fromkeys(concepts, False))
                if concepts[0].islower():
                    terms[LITERAL_PREFIX + stem] = True
            elif concepts is None and HAN_PATTERN.match(stem):
                # Unknown Chinese text has no word boundaries, so it is indexed as character bigrams.
                if previous_character:
                    terms[LITERAL_PREFIX + previous_character + stem] = False
                previous_character = stem
                continue
            elif concepts is None and len(stem) > 1:
                terms[LITERAL_PREFIX + stem] = False
            previous_character = ""
        return terms

    def _analyze_tokens(self, tokens: list[str]) -> Analysis:
        english_count = len(self._english.native_words.intersection(tokens))
        german_count = len(self._german.native_words.intersection(tokens))
        primary, secondary = self._english, self._german
        if german_count > english_count:
            primary, secondary = secondary, primary
        if abs(english_count - german_count) >= _MIN_LANGUAGE_MARGIN:
            return primary.analyze_tokens(tokens)
        return min(primary.analyze_tokens(tokens), secondary.analyze_tokens(tokens), key=_count_unknown_words)


def _count_unknown_words(analysis: Analysis) -> int:
    return sum(concepts is None for _, concepts in analysis)
