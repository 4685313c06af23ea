"""Infer further concepts from the concepts of a query, with the rules in `data/rules.txt`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from xiaozhi_bridge.discovery.tokenizer import read_data_lines

type Weights = dict[str, float]


@dataclass(frozen=True, slots=True)
class Condition:
    """A predicate on a set of concepts. `a|b c !d|e` means (a or b) and c and not (d or e)."""

    required: tuple[frozenset[str], ...]
    excluded: frozenset[str]

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Parse a condition."""
        clauses = text.split()
        return cls(
            required=tuple(frozenset(clause.split("|")) for clause in clauses if clause[0] != "!"),
            excluded=frozenset(*clause[1:].split("|") for clause in clauses if clause[0] == "!"),
        )

    def is_satisfied(self, concepts: set[str] | frozenset[str]) -> bool:
        """Return whether `concepts` satisfy the condition."""
        for alternatives in self.required:
            if alternatives.isdisjoint(concepts):
                return False
        return self.excluded.isdisjoint(concepts)


@dataclass(frozen=True, slots=True)
class Rule:
    """A condition with its effects: `name*factor` scales a weight, `name=weight` sets a minimum."""

    condition: Condition
    factors: Mapping[str, float]
    min_weights: Mapping[str, float]

    @classmethod
    def from_text(cls, condition: str, effects: str) -> Self:
        """Parse the two sides of a rule."""
        factors: Weights = {}
        min_weights: Weights = {}
        for effect in effects.split():
            names, _, number = effect.replace("*", "=").partition("=")
            values = dict.fromkeys(names.split("|"), float(number or 1))
            if "*" in effect:
                factors.update(values)
            else:
                min_weights.update(values)
        return cls(Condition.from_text(condition), factors, min_weights)

    def apply_effects(self, weights: Weights) -> Weights:
        """Return `weights` after the effects, without the terms whose weight became 0."""
        scaled = {name: weight * self.factors.get(name, 1) for name, weight in weights.items()}
        raised = {name: max(weight, scaled.get(name, 0)) for name, weight in self.min_weights.items()}
        return {name: weight for name, weight in scaled.items() if weight} | raised


class RuleSet:
    """The inference rules (`->`), and the rules that produce an alternative interpretation (`?>`)."""

    def __init__(self, lines: Iterable[str] | None = None) -> None:
        self.rules: list[Rule] = []
        self.alternative_rules: list[Rule] = []
        groups: dict[str, str] = {}
        for line in lines or read_data_lines("rules.txt"):
            if " = " in line:
                name, members = line.split(" = ")
                groups[name] = "|".join(members.split())
                continue
            expanded_line = re.sub(r"@\w+", lambda match: groups[match[0]], line)
            condition, arrow, effects = re.split(" ([-?]>) ", expanded_line)
            rule = Rule.from_text(condition, effects)
            if arrow == "->":
                self.rules.append(rule)
            else:
                self.alternative_rules.append(rule)

    def apply_rules(self, weights: Weights) -> Weights:
        """Return `weights` after one pass over the inference rules, in order."""
        concepts = set(weights)
        for rule in self.rules:
            if rule.condition.is_satisfied(concepts):
                weights = rule.apply_effects(weights)
                concepts = set(weights)
        return weights

    def infer_alternative(self, original_weights: Weights, primary_weights: Weights) -> Weights:
        """Reinterpret `original_weights` with the first alternative rule that `primary_weights` satisfy."""
        concepts = set(primary_weights)
        for rule in self.alternative_rules:
            if rule.condition.is_satisfied(concepts):
                return self.apply_rules(rule.apply_effects(original_weights))
        return {}
