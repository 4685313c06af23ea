"""Generate YAML files in the styles that people write, and edits of their values."""

import copy
import json

import yaml

STRINGS = [
    *("light.desk", "on", "off", "17:30:00", "0123", "1e3", "2027-01-01", "~", "", " padded ", "客厅 😀"),
    *("a: b", "a #b", "- x", "it's", 'say "hi"', "[x], y", "back\\slash", "{{ states('light.desk') }}"),
    *("one\ntwo\n", "one\n  two", "\nlead", "tail\n\n", "a\u2028b", "tab\tstop", "word " * 30, "*x", "&y"),
]
SCALARS = [*STRINGS, 0, 1, -7, 1.5, 1e22, True, False, None]
KEYS = ["alias", "action", "data", "target", "on", "1", "light.desk", "variables", "名"]


def generate_value(rng, depth=0):
    choice = rng.random()
    if depth > 2 or choice < 0.5:
        return rng.choice(SCALARS)
    if choice < 0.75:
        return [generate_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return {key: generate_value(rng, depth + 1) for key in rng.sample(KEYS, rng.randrange(4))}


def generate_item(rng, item_id):
    return {"id": item_id} | {key: generate_value(rng) for key in rng.sample(KEYS, 4)}


def mutate_value(rng, value):
    """Return a copy of `value` with random insertions, removals, moves and replacements."""
    value = copy.deepcopy(value)
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return generate_value(rng, 1)
    for _ in range(rng.randrange(1, 4)):
        keys = list(value) if isinstance(value, dict) else list(range(len(value)))
        choice = rng.random()
        if keys and choice < 0.5:
            key = rng.choice(keys)
            value[key] = mutate_value(rng, value[key])
        elif keys and choice < 0.7:
            del value[rng.choice(keys)]
        elif isinstance(value, dict):
            entries = list(value.items())
            entries.insert(rng.randrange(len(keys) + 1), (rng.choice(KEYS), generate_value(rng, 1)))
            value = dict(entries)
        else:
            entry = value.pop() if keys and choice < 0.8 else generate_value(rng, 1)
            value.insert(rng.randrange(len(value) + 1), entry)
    return value


def format_item(rng, item):
    """Return the lines of one list entry in a random style, some with a comment."""
    style = rng.randrange(4)
    if style == 0:
        return f"- {yaml.safe_dump(item, default_flow_style=True, width=10**6, sort_keys=False)}"
    if style == 1:
        return f"- {json.dumps(item, indent=2, ensure_ascii=False)}\n".replace("1e+22", "1.0e+22").replace(
            "\u2028", "\\L"
        )
    dumper = type("Dumper", (yaml.SafeDumper,), {"ignore_aliases": lambda *_: True})
    if style == 2:
        dumper.add_representer(str, _represent_literal)
    options = {"indent": rng.choice([2, 4]), "default_flow_style": rng.choice([False, None])}
    text = yaml.dump([item], Dumper=dumper, allow_unicode=True, sort_keys=False, **options)
    return text.replace("\n", "  # inline\n", text.partition("\n")[0].endswith(item["id"]))


def _represent_literal(dumper, text):
    is_literal = text.startswith("one\n")
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if is_literal else '"')


def encode_file(rng, chunks):
    """Return `chunks` with random line breaks, perhaps a byte order mark, and perhaps no final line break."""
    if rng.random() < 0.3 and "|" not in chunks[-1]:
        chunks = [*chunks[:-1], chunks[-1].removesuffix("\n")]
    if rng.random() < 0.3:
        chunks = [chunk.replace("\n", "\r\n") for chunk in chunks]
    if rng.random() < 0.3:
        chunks = ["\ufeff" + chunks[0], *chunks[1:]]
    return chunks


def read_files(directory):
    """Return the bytes of every YAML and Jinja file of a configuration directory, by relative path."""
    paths = [*directory.rglob("*.yaml"), *directory.rglob("*.jinja")]
    return {str(path.relative_to(directory)): path.read_bytes() for path in paths if path.is_file()}


def find_changed_files(old_files, new_files):
    return {path for path in old_files | new_files if old_files.get(path) != new_files.get(path)}
