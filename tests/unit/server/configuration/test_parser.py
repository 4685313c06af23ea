import json
import re
import textwrap

import pytest
import yaml
from hypothesis import assume, example, given
from hypothesis import strategies as st

from addon_core.errors import InvalidInputError
from hass_mcp.configuration.parser import parse_config

CANONICAL_YAML = """\
alias: 早安\u3000Küche
triggers:
  - trigger: state
    to: "on"
  - at: 07:30:00
actions:
  - if: "{{ is_state('sun.sun', 'x') }}"
    data: {code: 0123, day: 2027-01-02, level: 1.5, count: 12, flag: True, none: ~}
"""
DATA = {"code": "0123", "day": "2027-01-02", "level": 1.5, "count": 12, "flag": True, "none": None}
EXPECTED_CONFIG = {
    "alias": "早安\u3000Küche",
    "triggers": [{"trigger": "state", "to": "on"}, {"at": "07:30:00"}],
    "actions": [{"if": "{{ is_state('sun.sun', 'x') }}", "data": DATA}],
}
LIST_YAML = "- " + textwrap.indent(CANONICAL_YAML, "  ")[2:]
VARIANTS = {
    "clean": CANONICAL_YAML,
    "bare on": CANONICAL_YAML.replace('"on"', "on"),
    "fence": f"```yaml\n{CANONICAL_YAML}```",
    "fence in prose": f"Try this:\n\n~~~\n{CANONICAL_YAML}~~~\nGood luck!",
    "open fence": f"```\n{CANONICAL_YAML}",
    "dash": LIST_YAML,
    "section": "automation:\n" + textwrap.indent(LIST_YAML, "  "),
    "indented": "\n" + textwrap.indent(CANONICAL_YAML, "    "),
    "windows": "\ufeff" + CANONICAL_YAML.replace("\n", "\r\n"),
    "no-break spaces": CANONICAL_YAML.replace(" ", "\u00a0"),
    "curly quotes": CANONICAL_YAML.replace('"on"', "“on”")
    .replace('"{{', "“{{")
    .replace('}}"', "}}”")
    .replace("'x'", "‘x’"),
    "document": f"---\n# mine\n{CANONICAL_YAML}---\n",
    "json": json.dumps([EXPECTED_CONFIG], indent="\t"),
    "anchors": CANONICAL_YAML.replace("- at: 07:30:00", "- <<: &t {at: 07:30:00}"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_pasted_variant_parses_to_the_same_config(variant):
    assert parse_config(VARIANTS[variant], "automation") == EXPECTED_CONFIG


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        (LIST_YAML * 2, "one automation at a time"),
        (CANONICAL_YAML * 2, "alias is a duplicate"),
        (f"```\n{CANONICAL_YAML}```\n```\n{CANONICAL_YAML}```", "2 code blocks"),
        ("a:\n\tb: 1", "line 2.*not tabs"),
        ("a: {{ b }}", "in quotes"),
        ("a: !secret b", "!secret"),
        ("turn on the light", "must be an object"),
    ],
)
def test_ambiguous_input_is_rejected_with_its_cause(text, expected_text):
    with pytest.raises(InvalidInputError, match=expected_text):
        parse_config(text, "automation")


def test_code_block_inside_a_block_scalar_is_preserved():
    assert (
        parse_config("type: markdown\ncontent: |\n  ```\n  x\n  ```\n", "card")["content"] == "```\nx\n```\n"
    )


STRINGS = st.text("abon01:-# 灯ü'\"\n", max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | STRINGS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(STRINGS, inner, max_size=3),
    max_leaves=8,
)


@given(VALUES)
def test_dumped_yaml_round_trips(value):
    assert parse_config(yaml.safe_dump({"a": value}, allow_unicode=True), "card") == {"a": value}


@given(st.text("a:-[]{}&*!|>'\"#`~<\n\t \u00a0“”", max_size=30))
def test_arbitrary_text_parses_or_raises_invalid_input(text):
    try:
        assert isinstance(parse_config(text, "card"), dict)
    except InvalidInputError as error:
        assert str(error)  # noqa: PT017


@given(st.text("0129+-._xXbeEFa", min_size=1, max_size=6) | st.sampled_from(["yes", "No", "tRue", "nULL"]))
@example("0x1F")
@example("1_000")
@example("1.5e+3")
@example("1234567890123456789")
def test_plain_scalar_has_the_value_of_home_assistants_loader(scalar):
    assume(not re.fullmatch(r"[-+]?0[0-9_]+|-|[-+]?0[xb]_+", scalar))
    value = parse_config(f"a: {scalar}", "card")["a"]
    assert repr(value) == repr(yaml.safe_load(scalar if scalar[:3] not in ("---", "...") else repr(scalar)))


@pytest.mark.parametrize("scalar", ["on", "OFF", "7:30", "17:30:00", "0123", "2027-01-02"])
def test_documented_exception_remains_a_string(scalar):
    assert parse_config(f"a: {scalar}", "card") == {"a": scalar}


def test_standard_tags_select_the_type():
    assert parse_config("a: !!seq [!!int '7', !!float 1, !!str 1]", "card") == {"a": [7, 1.0, "1"]}


@pytest.mark.parametrize(
    "text", ["a: .inf", "a: " + "9" * 30, "a: !!int x", "variables: {names: {1: '{{ a }}'}}"]
)
def test_value_that_json_cannot_represent_is_rejected(text):
    with pytest.raises(InvalidInputError, match="line 1"):
        parse_config(text, "script")


def test_ideographic_spaces_are_kept_inside_value_and_removed_at_its_end():
    spaces = "\u3000" * 40_000
    card = parse_config(f"type:\u3000markdown{spaces}\ncontent: a{spaces}b{spaces}", "card")
    assert card == {"type": "markdown", "content": f"a{spaces}b"}


def test_oversized_number_is_refused():
    with pytest.raises(InvalidInputError, match="1,000 characters"):
        parse_config(f"value: !!int 1{':1' * 500}", "card")
