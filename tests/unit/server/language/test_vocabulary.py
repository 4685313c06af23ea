"""The language data files are consistent with the language-neutral rules."""

from collections import defaultdict

import pytest

from hass_mcp.language.concepts import get_concepts
from hass_mcp.language.data_files import load_language_data
from hass_mcp.language.lexicon import make_term_key, split_name
from hass_mcp.language.media_words import get_media_words


@pytest.mark.parametrize("topic", ["names", "concepts", "media"])
def test_every_language_has_the_keys_of_english(topic):
    languages = load_language_data(topic)
    for code, data in languages.items():
        assert data.keys() == languages["en"].keys(), code


def test_every_word_has_one_meaning():
    meanings = defaultdict(set)
    for language in load_language_data("concepts").values():
        for table in ("categories", "subtypes", "properties", "areas", "synonyms", "settings", "grammar"):
            for concept, words in language[table].items():
                for word in words.split(","):
                    meanings[make_term_key(word)].add((table, concept))
    assert {word: entries for word, entries in meanings.items() if len(entries) > 1 or not word} == {}


def test_every_reference_to_a_concept_is_defined():
    concepts = get_concepts()
    languages = load_language_data("concepts").values()
    assert {*language["categories"] for language in languages} <= concepts.categories.keys()
    assert {*language["properties"] for language in languages} <= concepts.properties.keys()
    synonyms = {*language[table] for language in languages for table in ("synonyms", "areas")}
    for category in concepts.categories.values():
        assert {*category.implies, category.fallback} - {None} <= concepts.categories.keys(), category.name
        assert category.modifier in (None, *synonyms), category.name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("阳台灯", ["balcony", "light"]),
        ("电视墙灯带", ["tv_wall", "light_strip"]),
        ("Badezimmerfenster", ["bathroom", "window"]),
        ("Katrins Nachttischlampen", [None, "bedside", "luminaire"]),
        ("Steh Lampe", ["floor_lamp"]),
        ("garage door openers", ["garage_door"]),
        ("Monitor", [None]),
    ],
)
def test_name_is_split_into_its_concepts(name, expected):
    assert [term.concept for term in split_name(name)] == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("周杰伦唱的晴天", ("晴天", "周杰伦")),
        ("Stand by Me BY Ben E. King", ("Stand by Me", "Ben E. King")),
        ("Stand by Me von Ben E. King", ("Stand by Me", "Ben E. King")),
        ("Lullaby", None),
    ],
)
def test_query_is_split_into_title_and_artist(query, expected):
    assert get_media_words().split_title_and_artist(query) == expected
