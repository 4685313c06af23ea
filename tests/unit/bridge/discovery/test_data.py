"""Consistency of the discovery data files. A misspelled concept would otherwise silently never match."""

import tomllib

import pytest

from xiaozhi_bridge.discovery.index import LEADING_SWITCH_CONCEPT
from xiaozhi_bridge.discovery.rules import Condition, RuleSet
from xiaozhi_bridge.discovery.tokenizer import QUESTION_MARK, TermExtractor, read_data_file, read_data_lines

RULES = RuleSet().rules + RuleSet().alternative_rules


def get_concepts(language):
    keys = (line.partition(": ")[0] for line in read_data_lines(f"{language}.txt") if line[0] not in "@-")
    return {concept for key in keys for concept in key.split()}


def get_referenced_concepts(condition):
    return condition.excluded.union(*condition.required)


def test_rules_and_workflows_reference_only_available_concepts():
    available_concepts = (
        {QUESTION_MARK}
        | get_concepts("zh")
        | get_concepts("en")
        | get_concepts("de")
        | {LEADING_SWITCH_CONCEPT}
    )
    for rule in RULES:
        assert get_referenced_concepts(rule.condition) <= available_concepts, rule
        available_concepts |= rule.min_weights.keys()
    for workflow in tomllib.loads(read_data_file("workflows.toml"))["workflow"]:
        assert get_referenced_concepts(Condition.from_text(workflow["when"])) <= available_concepts
        for step in workflow["steps"]:
            assert get_referenced_concepts(Condition.from_text(step["tool"])) <= get_concepts("en")
            assert all("{tool}" in step[language] for language in ("zh", "en", "de"))


def test_every_tool_concept_has_english_word():
    used_concepts = get_concepts("zh").union(get_concepts("de"), *(rule.min_weights for rule in RULES))
    assert {concept for concept in used_concepts if concept.islower()} <= get_concepts("en")


def test_rules_raise_scale_and_remove_weights_in_order():
    rules = RuleSet(
        ["@pet = cat dog", "@pet !fish -> food=0.5 @pet*0.5", "food cat -> cat*0 milk", "cat -> mouse"]
    )
    assert rules.apply_rules({"cat": 1}) == {"food": 0.5, "milk": 1}
    assert rules.apply_rules({"dog": 1, "food": 2}) == {"dog": 0.5, "food": 2}
    assert rules.apply_rules({"dog": 1, "fish": 1}) == {"dog": 1, "fish": 1}


def test_first_matching_alternative_rule_reinterprets_original_terms():
    rules = RuleSet(["cat -> cat*0 milk", "dog -> bone", "milk ?> dog cat*0", "milk ?> fish"])
    assert rules.infer_alternative({"cat": 1}, rules.apply_rules({"cat": 1})) == {"dog": 1, "bone": 1}
    assert rules.infer_alternative({"dog": 1}, rules.apply_rules({"dog": 1})) == {}


@pytest.mark.parametrize(
    ("text", "expected", "unexpected"),
    [
        ("catalog immediately", set(), {"log", "media"}),
        ("HassMediaUnpause", {"media", "resume"}, {"pause"}),
        ("skip on the TV", {"next", "media"}, {"on"}),
        ("disabled automations", {"enable", "automation"}, set()),
        ("Heizungsautomatisierungen", {"climate", "automation"}, set()),
        ("ohne es auszuschalten", {"off"}, set()),
        ("schließe die Tuer ab", {"lock", "door"}, {"close"}),
        ("播放器暂停", {"media", "pause"}, {"play"}),
        ("玄关的灯", {"light"}, {"off"}),
    ],
)
def test_inflected_and_compound_words_yield_expected_concepts(text, expected, unexpected):
    terms = TermExtractor().extract_terms(text).keys()
    assert expected <= terms
    assert not unexpected & terms
