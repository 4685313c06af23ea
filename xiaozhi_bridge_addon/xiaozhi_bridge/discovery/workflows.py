"""Recommended multi-step workflows, bound to the tools of a catalog."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xiaozhi_bridge.discovery.rules import Condition
from xiaozhi_bridge.discovery.tokenizer import LITERAL_PREFIX, read_data_file
from xiaozhi_bridge.discovery.tool_features import ToolFeatures
from xiaozhi_bridge.schemas.summary import get_parameters

_LANGUAGES = ("zh", "en", "de")


@dataclass(frozen=True)
class Workflow:
    """The instructions for one multi-step task, in one language."""

    name: str
    steps: list[str]


class WorkflowSet:
    """The workflows of `data/workflows.toml` whose required steps all have a tool."""

    def __init__(self, all_features: Sequence[ToolFeatures]) -> None:
        self._workflows: dict[str, tuple[Condition, dict[str, list[str]]]] = {}
        for definition in tomllib.loads(read_data_file("workflows.toml"))["workflow"]:
            steps = [(step, _select_tool_name(step, all_features)) for step in definition["steps"]]
            if not all(tool_name or step.get("optional") for step, tool_name in steps):
                continue
            steps_by_language = {
                language: [step[language].format(tool=tool_name) for step, tool_name in steps if tool_name]
                for language in _LANGUAGES
            }
            condition = Condition.from_text(definition["when"])
            self._workflows.setdefault(definition["name"], (condition, steps_by_language))

    def find_matches(self, concepts: set[str], language: str) -> list[Workflow]:
        """Return the workflows whose condition `concepts` satisfy, in `language`."""
        return [
            Workflow(name, list(steps_by_language.get(language, steps_by_language["en"])))
            for name, (condition, steps_by_language) in self._workflows.items()
            if condition.is_satisfied(concepts)
        ]


def _select_tool_name(step: dict[str, Any], all_features: Sequence[ToolFeatures]) -> str | None:
    """Select the tool that satisfies the step's condition and has the fewest other concepts in its name."""
    condition = Condition.from_text(step["tool"])
    expected_concepts = frozenset({"get", "edit"}).union(*condition.required)
    preferred_concept = step["tool"].split()[0].split("|")[0]

    def get_sort_key(features: ToolFeatures) -> tuple[int, bool, int]:
        extra_count = sum(term[0] != LITERAL_PREFIX for term in features.name_terms - expected_concepts)
        return extra_count, preferred_concept not in features.name_terms, len(features.tool.name)

    candidates = [
        features
        for features in all_features
        if condition.is_satisfied(features.name_terms)
        and ("takes" not in step or not get_parameters(features.tool).keys().isdisjoint(step["takes"]))
    ]
    if not candidates:
        return None
    return min(candidates, key=get_sort_key).tool.name
