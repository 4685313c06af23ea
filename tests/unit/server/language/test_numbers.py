import random

import pytest

from hass_mcp.language.durations import mentions_time, parse_duration
from hass_mcp.language.numbers import Unit, parse_amount, parse_range

GERMAN_UNITS = ["ein", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun"]
GERMAN_TENS = ["zwanzig", "dreißig", "vierzig", "fünfzig", "sechzig", "siebzig", "achtzig", "neunzig"]


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("twenty-two degrees", 22, Unit.DEGREES),
        ("a hundred percent", 100, Unit.PERCENT),
        ("one hundred and four degrees Fahrenheit", 104, Unit.FAHRENHEIT),
        ("twenty seven hundred kelvin", 2700, Unit.KELVIN),
        ("twenty point five", 20.5, Unit.NONE),
        ("20 and a half degrees", 20.5, Unit.DEGREES),
        ("zwanzigeinhalb Grad", 20.5, Unit.DEGREES),
        ("zweitausendsiebenhundert Kelvin", 2700, Unit.KELVIN),
        ("2.700 K", 2700, Unit.KELVIN),
        ("二十六度半", 26.5, Unit.DEGREES),
        ("华氏七十二度", 72, Unit.FAHRENHEIT),
        ("６０℃", 60, Unit.CELSIUS),
        ("runter auf 20 Prozent", 20, Unit.PERCENT),
        ("ganz runter", 0, Unit.RANGE_PERCENT),
        ("调到最大", 100, Unit.RANGE_PERCENT),
    ],
)
def test_absolute_amount_is_parsed_with_its_unit(text, number, unit):
    assert parse_amount(text)[:3] == (number, False, unit)


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("etwas runter", -1, Unit.STEP),
        ("再亮一点", 1, Unit.STEP),
        ("高一点", 1, Unit.STEP),
        ("a little bit quieter", -1, Unit.STEP),
        ("turn the volume up by 20%", 20, Unit.PERCENT),
        ("um 20 Prozent leiser", -20, Unit.PERCENT),
        ("ein halbes Grad wärmer", 0.5, Unit.DEGREES),
        ("a degree cooler", -1, Unit.DEGREES),
        ("音量调低百分之二十", -20, Unit.PERCENT),
        ("调高一点五度", 1.5, Unit.DEGREES),
    ],
)
def test_relative_amount_is_parsed_with_its_direction(text, number, unit):
    assert parse_amount(text)[:3] == (number, True, unit)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ein",
        "an",
        "1 2",
        "1.000",
        "two three",
        "调高两三度",
        "um 7",
        "7:00",
        "volume brighter",
        "9" * 200,
    ],
)
def test_ambiguous_or_partial_amount_is_refused(text):
    assert parse_amount(text) is None


def test_every_german_compound_number_is_parsed():
    for tens, tens_word in enumerate(GERMAN_TENS, 2):
        for units, units_word in enumerate(GERMAN_UNITS, 1):
            assert parse_amount(f"{units_word}und{tens_word}").number == tens * 10 + units


@pytest.mark.parametrize("text", ["68-75", "between 68 and 75", "68 bis 75 Grad", "六十八到七十五度"])
def test_range_is_parsed_into_both_ends(text):
    assert [amount.number for amount in parse_range(text)] == [68, 75]


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("2 hours and a half", 150),
        ("an hour and a half", 90),
        ("one and a half hours", 90),
        ("half an hour", 30),
        ("a quarter of an hour", 15),
        ("three quarters of an hour", 45),
        ("for 1h30m", 90),
        ("1 Stunde, 15 Minuten und 30 Sekunden", 75.5),
        ("anderthalb Stunden", 90),
        ("fünfeinhalb Minuten", 5.5),
        ("eine halbe Stunde", 30),
        ("Viertelstunde", 15),
        ("1,5 Std.", 90),
        ("一个半小时", 90),
        ("半个小时", 30),
        ("一分半", 1.5),
        ("一小时零五分钟", 65),
        ("00:05:00", 5),
    ],
)
def test_duration_is_parsed_whole(text, minutes):
    assert parse_duration(text) == minutes * 60


@pytest.mark.parametrize(
    "text",
    ["5", "1 hour 30", "5 months", "in 10 minutes", "10分钟后", "5 min 2 hours", "2 hours or so", "-5 min"],
)
def test_partial_duration_is_refused(text):
    assert parse_duration(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in ten minutes", True),
        ("半小时后", True),
        ("7:00", True),
        ("morgen früh", True),
        ("百分之五十", False),
        ("red", False),
    ],
)
def test_mentions_time_detects_delays_and_times(text, expected):
    assert mentions_time(text) is expected


def test_random_word_sequence_never_raises_and_trailing_delay_is_never_a_duration():
    generator = random.Random(13)
    tokens = [
        *"+-=.,%°半点度分到½٣",
        "half",
        "and",
        "a",
        "one",
        "hundred",
        "up",
        "to",
        "7",
        "0",
        "min",
        "ein",
        "\n",
    ]
    for _ in range(2000):
        text = generator.choice(["", " "]).join(generator.choices(tokens, k=generator.randint(1, 6)))
        parse_amount(text)
        parse_range(text)
        assert parse_duration(f"{text} later") is None
