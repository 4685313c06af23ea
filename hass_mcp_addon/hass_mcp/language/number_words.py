"""Replace spelled-out numbers and halves with digits, and parse digits."""

import re
from functools import cache

from hass_mcp.language.value_words import MAX_VALUE_LENGTH, get_value_words, normalize_value

NUMBER_PATTERN = r"(?:\d{1,12}(?:[.,]\d{1,9})?|\.\d{1,9})"

_HALF = "½"
_AMBIGUOUS_NUMBER_PATTERN = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
# One letter per word: Unit (1-9), Teen, tY (20-90), Hundred, K (thousand), and & for a conjunction.
_BELOW_HUNDRED = "(?:YU|U&Y|[YTU])"
_BELOW_THOUSAND = f"(?:{_BELOW_HUNDRED}?H(?:&?{_BELOW_HUNDRED})?|{_BELOW_HUNDRED})"
_NUMBER_GRAMMAR = re.compile(f"0|{_BELOW_THOUSAND}?K(?:&?{_BELOW_THOUSAND})?|{_BELOW_THOUSAND}")


def prepare_number_text(text: str) -> str:
    """Return `text` normalized and without fillers, or an empty string if it cannot be an exact number."""
    words = get_value_words()
    if len(text) > MAX_VALUE_LENGTH or words.inexact_number_pattern.search(text):
        return ""
    return _convert_decimal_separators(words.fillers.remove_all(normalize_value(text).rstrip(".。!")))


def convert_number_words(text: str) -> str:
    """Write the numbers in the normalized `text` as digits: "two hours and a half" becomes "2.5 hours"."""
    words = get_value_words()
    half_prefix, remainder = words.half_prefixes.split_prefix(text)
    if half_prefix and remainder:
        return f"0.5 {remainder}"
    text = words.fractions.pattern.sub(lambda match: words.fractions.meanings[match[0]], text)
    for suffix in words.half_suffixes.words:
        text = text.replace(suffix, f" {_HALF}")
    # An article is a number only before another word: German "ein" and "an" also mean "on".
    text = re.sub(f"{words.articles.pattern.pattern}(?= [a-z])", "one", text)
    if text not in words.articles.words:
        text = _compile_number_run_pattern().sub(lambda match: _convert_number_run(match[0]), text)
    text = _convert_decimal_separators(words.measure_words.remove_all(text))
    text = re.sub(rf"(?<![\d.,])(\d+) *{_HALF}", r"\1.5", text)
    return re.sub(rf"(?<![\d.,])(\d+)([^\d.,]+?) *{_HALF}$", r"\1.5\2", text)


def parse_digits(digits: str, *, has_thousands: bool = False) -> float | None:
    """Parse a match of `NUMBER_PATTERN`. `1.000` is one or a thousand, so it needs `has_thousands`."""
    if not _AMBIGUOUS_NUMBER_PATTERN.fullmatch(digits):
        return float(digits.replace(",", "."))
    if has_thousands:
        return float(re.sub("[.,]", "", digits))
    return None


def _convert_decimal_separators(text: str) -> str:
    # Two digits after the separator are the minutes of a time (7点30), unless the integer part is 0.
    separator = get_value_words().decimal_separators.pattern.pattern
    return re.sub(rf"(?<=\d) ?{separator} ?(?=\d(?!\d))|(?<=(?<!\d)0) ?{separator} ?(?=\d)", ".", text)


@cache
def _compile_morpheme_pattern() -> re.Pattern[str]:
    words = get_value_words()
    return re.compile("|".join(sorted(words.numbers.words | words.conjunctions.words, key=len, reverse=True)))


@cache
def _compile_number_run_pattern() -> re.Pattern[str]:
    """Match consecutive number words, which German writes without spaces."""
    words = get_value_words()
    number = f"(?:{'|'.join(sorted(words.numbers.words, key=len, reverse=True))})"
    conjunction = f"(?:{'|'.join(words.conjunctions.words)})"
    return re.compile(f"(?<![a-z]){number}(?:[ -]?(?:{conjunction} ?)?{number})*(?![a-z])")


def _convert_number_run(run: str) -> str:
    """Return the digits for `run`, or `run` itself if its words do not form one number."""
    meanings = get_value_words().numbers.meanings
    numbers = [meanings.get(word) for word in _compile_morpheme_pattern().findall(run)]
    if not _NUMBER_GRAMMAR.fullmatch("".join(map(_classify_number, numbers))):
        return run
    thousands = remainder = 0
    for number in filter(None, numbers):
        if number == 1000:
            thousands, remainder = (remainder or 1) * 1000, 0
        elif number == 100:
            remainder = (remainder or 1) * 100
        else:
            remainder += number
    return str(thousands + remainder)


def _classify_number(number: int | None) -> str:
    if number is None:
        return "&"
    classes = ((1, "0"), (10, "U"), (20, "T"), (100, "Y"), (1000, "H"))
    return next((letter for limit, letter in classes if number < limit), "K")
