"""In-place YAML edits: the intended value is stored, and all other bytes stay."""

import json
import random
import subprocess

import pytest

from hass_mcp.configuration.references import EntityIdMatcher
from hass_mcp.configuration.text_patch import apply_splices, create_hunk, invert_splices, locate_hunks
from hass_mcp.configuration.yaml_document import YamlSyntaxError, parse_document
from hass_mcp.configuration.yaml_editor import plan_splices
from hass_mcp.configuration.yaml_reparsing import reparse_document
from tests.support import install
from tests.support.editing.yaml_files import encode_file, format_item, generate_item, mutate_value

LOAD_WITH_HOME_ASSISTANT = """
import json, sys
from annotatedyaml.loader import load_yaml
json.dump([load_yaml(path) for path in json.load(sys.stdin)], sys.stdout)
"""


def edit_text(text, new_value):
    document = parse_document(text)
    return apply_splices(text, plan_splices(document, new_value, [document.root] if document.root else []))


def generate_case(seed):
    """Return a file, its intended value, and the text before and after the edited item."""
    rng = random.Random(seed)
    items = [generate_item(rng, f"item{index}") for index in range(rng.randrange(1, 5))]
    chunks = [*(f"# comment {item['id']}\n", format_item(rng, item)) for item in items]
    chunks = encode_file(rng, chunks)
    index = rng.randrange(len(items))
    prefix, suffix = "".join(chunks[: 2 * index + 1]), "".join(chunks[2 * index + 2 :])
    choice = rng.random()
    if choice < 0.15:
        del items[index]
    elif choice < 0.3:
        items.append(generate_item(rng, "new"))
        prefix, suffix = "".join(chunks), ""
    else:
        items[index] = mutate_value(rng, items[index])
    return "".join(chunks), items, prefix, suffix


def test_generated_edits_keep_other_bytes_and_load_in_home_assistant(tmp_path):
    expected_values = {}
    for seed in range(600):
        text, value, prefix, suffix = generate_case(seed)
        result = edit_text(text, value)
        assert result.startswith(prefix), seed
        assert result.endswith(suffix), seed
        assert "\r" not in text or result.count("\n") == result.count("\r\n"), seed
        path = tmp_path / f"{seed}.yaml"
        path.write_bytes(result.encode())
        expected_values[str(path)] = value
    output = subprocess.check_output(
        [install.install_home_assistant(), "-c", LOAD_WITH_HOME_ASSISTANT],
        input=json.dumps(list(expected_values)).encode(),
    )
    for (path, expected), actual in zip(expected_values.items(), json.loads(output), strict=True):
        assert json.dumps(actual, sort_keys=True) == json.dumps(expected, sort_keys=True), path


def test_generated_edits_are_reverted_after_an_unrelated_insertion():
    for seed in range(300):
        text, value, _, _ = generate_case(seed)
        splices = plan_splices(parse_document(text), value)
        result = apply_splices(text, splices)
        hunks = [create_hunk(result, splice) for splice in invert_splices(text, splices)]
        result, expected = (version.replace("# comment", "# new\n# comment", 1) for version in (result, text))
        assert apply_splices(result, locate_hunks(result, hunks)) == expected, seed


def test_reparsing_equals_parsing():
    def describe_nodes(document):
        nodes = [*document.root.iter_nodes(), *document.tagged_nodes]
        return [(node.type, node.start, node.end, node.value, node.style, node.has_alias) for node in nodes]

    additions = ["", "- !secret a\n", "- 'one\n- two'\n", "- &a 1\n- *a\n", "-\n", "- |+\n  a\n\n"]
    for seed in range(300):
        text, value, _, _ = generate_case(seed)
        new_text = edit_text(text, value or [1]).removesuffix("\n") + "\n" + additions[seed % len(additions)]
        for old, new in ((text, new_text), (new_text, text)):
            assert describe_nodes(reparse_document(parse_document(old), new)) == describe_nodes(
                parse_document(new)
            ), seed


def test_generated_renames_change_only_the_id():
    for seed in range(300):
        text = generate_case(seed)[0]
        expected = text.replace("light.desk", "light.reading_lamp")
        assert edit_text(text, parse_document(expected).value) == expected, seed


@pytest.mark.parametrize(
    "text",
    [
        "a: &lamp light.desk # c\nb: *lamp\n",
        "a: &base\n  entity_id: light.desk\nb:\n  <<: *base\n  x: !secret y\n",
        "a: >- # header\n  {{ states('light.desk') }}\n  and\n\n  {{ states.light.desk.state }}\n\nb: 1",
        "a: '{{ is_state(''light.desk'',\n  ''on'') }}'\n1: on\n",
        'a: "{{ is_state(\\"light.desk\\", \\"on\\") }}\\n"\n',
        "entities:\n  light.desk: # c\n    state: on\n  light.other: off\n",
    ],
)
def test_rename_keeps_anchors_tags_and_scalar_styles(text):
    value = EntityIdMatcher("light.desk").replace_id(parse_document(text).value, "light.new")
    assert edit_text(text, value) == text.replace("light.desk", "light.new")


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("", [{"a": 1}], "- a: 1\n"),
        ("\ufeff", [{"a": 1}], "\ufeff- a: 1\n"),
        ("# only\r\n# comments", [1], "# only\r\n# comments\r\n- 1\r\n"),
        ("---\n", [1], "---\n- 1\n"),
        ("[]", [{"a": 1, "b": 2}], "- a: 1\n  b: 2\n"),
        ("k: []\nz: 1\n", {"k": [1], "z": 1}, "k:\n  - 1\nz: 1\n"),
        ("k:\n# c\n- 1\nz: 1\n", {"k": [], "z": 1}, "k:\n# c\n  []\nz: 1\n"),
        ("- a: 1\n  # b: 2\n# end\n", [{"a": 1}, 2], "- a: 1\n  # b: 2\n- 2\n# end\n"),
        ("a: 'x' # c\nb: 0x1F\n", {"b": 31, "a": "y z"}, "a: 'y z' # c\nb: 0x1F\n"),
        ("service: x # c\n", {"action": "x"}, "action: x # c\n"),
        ("- a # 1\n- b # 2\n- c # 3\n", ["c", "a", "b"], "- c # 3\n- a # 1\n- b # 2\n"),
        ("[a, b, c]\n", ["a", "c", "d"], "[a, c, d]\n"),
        ("a: x # c\n", {"a": "1\n2"}, 'a: "1\\n2" # c\n'),
        ("a: {1: x}\n", {"a": [{"1": "!secret y"}]}, "a:\n  - 1: !secret y\n"),
        (
            "a: &b {x: 1}\nc:\n  <<: *b\n",
            {"a": {"x": 1}, "c": {"x": 2}},
            "a: &b {x: 1}\nc:\n  <<: *b\n  x: 2\n",
        ),
    ],
)
def test_edit_produces_expected_text(text, value, expected):
    assert edit_text(text, value) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a: [",
        "a: *missing",
        "a: !!bool maybe",
        "a: 1\n---\nb: 2",
        "a: {{ x }}",
        "a: \x00",
        "[" * 100 + "]" * 100,
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
    ],
)
def test_invalid_or_oversized_document_is_rejected(text):
    with pytest.raises(YamlSyntaxError):
        parse_document(text)
