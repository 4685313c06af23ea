"""An inverted index that ranks tools for a query. docs/discovery.md describes the method."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from mcp.types import Tool

from xiaozhi_bridge.discovery.rules import RuleSet, Weights
from xiaozhi_bridge.discovery.tokenizer import LITERAL_PREFIX, TermExtractor
from xiaozhi_bridge.discovery.tool_features import ToolFeatures, extract_tool_features
from xiaozhi_bridge.discovery.workflows import Workflow, WorkflowSet
from xiaozhi_bridge.schemas.summary import get_base_name

type Posting = tuple[int, float, float]
"""The tool's index, the term's weight in the tool, and the term's share of the tool's name."""

LEADING_SWITCH_CONCEPT = "LEADING_SWITCH"
"""Marks a query that starts with a switching verb, since rules see no word order."""

_MAX_QUERY_LENGTH = 500
_CONTEXT_WEIGHT = 0.3
# A known word has a small weight in addition to its concept, to prefer a tool that uses the same word.
_KNOWN_WORD_WEIGHT = 0.12
_UNKNOWN_WORD_WEIGHT = 0.8
# Most tool names contain one of these concepts, so they discriminate less than the verb's object.
_COMMON_VERBS = frozenset({"get", "list", "set", "edit", "create", "delete", "add", "manage"})
_SWITCHING_VERBS = ("on", "off", "open", "close", "toggle")
_COMMON_VERB_FACTOR = 0.6
_LITERAL_NAME_FACTOR = 0.4
# A query term with a weight of at least 1 / this factor fully covers its share of a tool's name.
_COVERAGE_FACTOR = 1.5
# The factor for a tool whose name contains no query term.
_UNMATCHED_NAME_FACTOR = 0.3
_ACCESS_CONCEPTS = ("READ", "WRITE")
_UNSUITABLE_FACTOR = 0.45
_SPOKEN_NAME_FACTOR = 1.7
_MIN_SCORE = 0.06
_MIN_RELATIVE_SCORE = 0.1
_IDENTIFIER_PATTERN = re.compile(r"\w+(?:[.-]\w+)*", re.ASCII)


@cache
def _load_language_data() -> tuple[TermExtractor, RuleSet]:
    return TermExtractor(), RuleSet()


class ToolIndex:
    """A searchable index of tools."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._extractor, self._rules = _load_language_data()
        tool_names = frozenset(tool.name for tool in tools)
        self._features = [extract_tool_features(tool, self._extractor, tool_names) for tool in tools]
        self._workflows = WorkflowSet(self._features)
        self._postings = _build_postings(self._features)
        # A plain word such as "search" in a query does not refer to the tool of that name.
        self._indexes_by_name = {
            name.lower(): index
            for index, tool in enumerate(tools)
            for name in (tool.name, get_base_name(tool.name))
            if not (name.isalpha() and name.islower())
        }

    def rank_tools(self, query: str, context: str = "", limit: int = 5) -> list[Tool]:
        """Return up to `limit` matching tools, best first. `context` has less weight than `query`."""
        terms = self._weight_terms(query)
        weights = self._rules.apply_rules(terms)
        identifiers = _IDENTIFIER_PATTERN.findall(query[:_MAX_QUERY_LENGTH].lower())
        mentioned = [self._indexes_by_name[name] for name in identifiers if name in self._indexes_by_name]
        primary = self._rank_indexes(self._merge_context(weights, context))
        # Results after the first two tend to resemble them, so rank 3 covers the alternative interpretation.
        alternative = self._rank_indexes(self._rules.infer_alternative(terms, weights))[:1]
        indexes = list(dict.fromkeys([*mentioned, *primary[:2], *alternative, *primary[2:]]))
        return [self._features[index].tool for index in indexes[: max(limit, 0)]]

    def find_workflows(self, query: str, context: str = "", language: str = "zh") -> list[Workflow]:
        """Return the multi-step workflows that match `query` and whose tools are in the index."""
        terms = self._weight_terms(query)
        if all(term[0] == LITERAL_PREFIX for term in terms):
            terms = self._weight_terms(context)
        return self._workflows.find_matches(set(self._rules.apply_rules(terms)), language)

    def _weight_terms(self, text: str) -> Weights:
        weights: Weights = {}
        for term, is_known_word in self._extractor.extract_terms(text[:_MAX_QUERY_LENGTH]).items():
            if is_known_word:
                weights[term] = _KNOWN_WORD_WEIGHT
            elif term[0] == LITERAL_PREFIX:
                weights[term] = _UNKNOWN_WORD_WEIGHT
            else:
                weights[term] = 1
        if next((term for term in weights if term != "POLITE"), None) in _SWITCHING_VERBS:
            weights[LEADING_SWITCH_CONCEPT] = 1
        return weights

    def _merge_context(self, weights: Weights, context: str) -> Weights:
        if not context:
            return weights
        has_access_concept = not weights.keys().isdisjoint(_ACCESS_CONCEPTS)
        return weights | {
            term: max(weights.get(term, 0), _CONTEXT_WEIGHT * weight)
            for term, weight in self._rules.apply_rules(self._weight_terms(context)).items()
            if not (has_access_concept and term in _ACCESS_CONCEPTS)
        }

    def _rank_indexes(self, weights: Weights) -> list[int]:
        scores = self._compute_scores(weights)
        threshold = max(_MIN_SCORE, max(scores.values(), default=0) * _MIN_RELATIVE_SCORE)
        ranking = sorted((-score, index) for index, score in scores.items() if score >= threshold)
        return [index for _, index in ranking]

    def _compute_scores(self, weights: Weights) -> dict[int, float]:
        term_scores = [0.0] * len(self._features)
        name_coverage = term_scores.copy()
        candidates: set[int] = set()
        for term, query_weight in weights.items():
            postings = self._postings.get(term, ())
            confidence = min(1, query_weight * _COVERAGE_FACTOR)
            for index, tool_weight, name_share in postings:
                term_scores[index] += query_weight * tool_weight
                name_coverage[index] += confidence * name_share
            # A common verb alone is no match: "delete the automation" must not return a tool for lists.
            if query_weight > _KNOWN_WORD_WEIGHT and term not in _COMMON_VERBS:
                candidates.update(index for index, _, _ in postings)
        return {
            index: term_scores[index]
            * (_UNMATCHED_NAME_FACTOR + (1 - _UNMATCHED_NAME_FACTOR) * name_coverage[index])
            * _compute_suitability(self._features[index], weights)
            for index in candidates
        }


def _build_postings(all_features: Sequence[ToolFeatures]) -> dict[str, list[Posting]]:
    document_frequencies: Weights = defaultdict(float)
    for features in all_features:
        for term, weight in features.terms.items():
            document_frequencies[term] += weight**2
    specificities = {
        term: _compute_specificity(term, frequency, len(all_features))
        for term, frequency in document_frequencies.items()
    }
    postings: dict[str, list[Posting]] = {}
    for index, features in enumerate(all_features):
        name_weights = {
            term: specificities[term] * (_LITERAL_NAME_FACTOR if term[0] == LITERAL_PREFIX else 1)
            for term in features.name_terms
        }
        total_name_weight = sum(name_weights.values()) or 1
        for term, weight in features.terms.items():
            name_share = name_weights.get(term, 0) / total_name_weight
            postings.setdefault(term, []).append((index, weight * specificities[term], name_share))
    return postings


def _compute_specificity(term: str, document_frequency: float, tool_count: int) -> float:
    """Return a normalized IDF: 1 for a term of one tool, nearly 0 for a term of all, such as a prefix."""
    idf = math.log((tool_count + 1) / max(document_frequency, 1)) / math.log(tool_count + 1)
    return math.sqrt(idf) * (_COMMON_VERB_FACTOR if term in _COMMON_VERBS else 1)


def _compute_suitability(features: ToolFeatures, weights: Weights) -> float:
    """Return a score factor that prefers reading tools for questions and writing tools for commands."""
    if "READ" in weights:
        if not features.can_read:
            return _UNSUITABLE_FACTOR
    elif "WRITE" in weights and not features.can_write:
        return _UNSUITABLE_FACTOR
    if "delete" in features.name_terms and not _is_deletion_requested(features, weights):
        return _UNSUITABLE_FACTOR
    if features.accepts_spoken_name and "DAILY" in weights:
        return _SPOKEN_NAME_FACTOR
    return 1


def _is_deletion_requested(features: ToolFeatures, weights: Weights) -> bool:
    """Require the query to name the tool's object: removing a card is not deleting its dashboard."""
    return "delete" in weights and any(
        weights.get(term, 0) >= _UNKNOWN_WORD_WEIGHT for term in features.name_terms - _COMMON_VERBS
    )
