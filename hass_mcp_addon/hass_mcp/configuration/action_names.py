"""Determine which action names a template can render, without rendering it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any, NamedTuple

lazy from jinja2 import Environment, TemplateSyntaxError, nodes

from addon_core.json_tree import JsonObject
from hass_mcp.configuration.references import is_template
from hass_mcp.configuration.script_actions import iter_steps, list_literals

_MAX_ALTERNATIVES = 256
_MAX_PREFIX_LENGTH = 2000
_MAX_TEMPLATE_LENGTH = 20_000
_JINJA_EXTENSIONS = ("jinja2.ext.do", "jinja2.ext.loopcontrols")
_RUNTIME_VARIABLES = ("context", "this", "trigger", "wait")
_IDENTITY_FILTERS = ("list", "lower", "string", "unique")
_ELEMENT_FILTERS = ("first", "last", "random")


class RenderedText(NamedTuple):
    """A string that equals `prefix` if `is_complete`, and otherwise starts with it."""

    prefix: str
    is_complete: bool = True


type _Value = RenderedText | dict[Any, _Values]
"""A string or a container. A list is represented as a mapping from its indexes."""
type _Values = list[_Value]
"""The values that an expression can have."""

_UNKNOWN = RenderedText("", is_complete=False)


class ActionNameResolver:
    """Resolves templates with the variables of one automation or script.

    Control flow is ignored: a variable can have any value that some part of the configuration assigns to it.
    """

    def __init__(self, config: JsonObject) -> None:
        self._definitions: defaultdict[str, list[Any]] = defaultdict(list)
        self._unknown_names = set(_RUNTIME_VARIABLES)
        self._loop_lists: list[Any] = []
        self._resolved: dict[str, _Values] = {}
        for block in (config, *(step.config for step in iter_steps(config))):
            self._add_definitions(block)
        if isinstance(config.get("fields"), dict):
            self._unknown_names.update(config["fields"])

    def resolve_template(self, template: str) -> set[RenderedText]:
        """Return the possible results of `template`, in lower case. An empty prefix matches every action."""
        try:
            texts = _convert_to_texts(self._evaluate_value(template))
        except RecursionError:
            return {_UNKNOWN}
        return {RenderedText(text.prefix.lower(), text.is_complete) for text in texts}

    def _add_definitions(self, block: JsonObject) -> None:
        for key in ("variables", "trigger_variables"):
            if isinstance(block.get(key), dict):
                for name, value in block[key].items():
                    self._definitions[name].append(value)
        self._unknown_names.update(list_literals(block.get("response_variable")))
        if isinstance(block.get("repeat"), dict) and "for_each" in block["repeat"]:
            self._loop_lists.append(block["repeat"]["for_each"])

    def _resolve_variable(self, name: str) -> _Values:
        """Return the values that the configuration assigns to `name`, which may be none."""
        if name in self._unknown_names:
            return [_UNKNOWN]
        if name not in self._resolved:
            self._resolved[name] = [_UNKNOWN]  # The result of a circular definition.
            values = [*self._evaluate_value(value) for value in self._definitions.get(name, ())]
            if name == "repeat":
                items = [*_select_elements(self._evaluate_value(value)) for value in self._loop_lists]
                values.append({"item": items or [_UNKNOWN], "index": [_UNKNOWN]})
            self._resolved[name] = _limit_values(values)
        return self._resolved[name]

    def _evaluate_value(self, value: Any) -> _Values:
        if isinstance(value, list):
            value = dict(enumerate(value))
        if isinstance(value, dict):
            return [{key: self._evaluate_value(child) for key, child in value.items()}]
        if not isinstance(value, str) or not is_template(value):
            return [RenderedText(str(value))]
        if len(value) > _MAX_TEMPLATE_LENGTH:
            return [_UNKNOWN]
        try:
            template = Environment(extensions=_JINJA_EXTENSIONS).parse(value.strip())
        except TemplateSyntaxError:
            return [_UNKNOWN]
        return _strip_values(_TemplateEvaluator(template, self._resolve_variable).evaluate_template())


class _TemplateEvaluator:
    """Evaluates one template. Any construct that it does not know has an unknown value."""

    def __init__(self, template: nodes.Template, resolve_variable: Callable[[str], _Values]) -> None:
        self._template = template
        self._resolve_variable = resolve_variable
        self._resolved: dict[str, _Values] = {}

    def evaluate_template(self) -> _Values:
        """Return the possible outputs of the template."""
        return self._concatenate_nodes(self._template.body)

    def _concatenate_nodes(self, parts: Iterable[nodes.Node]) -> _Values:
        values: _Values = [RenderedText("")]
        for part in parts:
            pairs = product(values, self._evaluate_node(part))
            values = _limit_values([_concatenate_values(left, right) for left, right in pairs])
        return values

    def _evaluate_nodes(self, alternatives: Iterable[nodes.Node]) -> _Values:
        return _limit_values([*self._evaluate_node(node) for node in alternatives])

    def _evaluate_node(self, node: nodes.Node) -> _Values:
        match node:
            case nodes.TemplateData(data=value) | nodes.Const(value=value):
                return [RenderedText(str(value))]
            case nodes.Assign():
                return [RenderedText("")]
            case nodes.Output(nodes=parts) | nodes.Concat(nodes=parts):
                return self._concatenate_nodes(parts)
            case nodes.Add(left=left, right=right):
                return self._concatenate_nodes([left, right])
            case nodes.If():
                bodies = [node.body, *(branch.body for branch in node.elif_), node.else_]
                return _limit_values([*self._concatenate_nodes(body) for body in bodies])
            case nodes.CondExpr():
                return self._evaluate_nodes([node.expr1, node.expr2 or nodes.Const("")])
            case nodes.Or(left=left, right=right):
                return self._evaluate_nodes([left, right])
            case nodes.Name(name=name):
                return self._resolve_name(name)
            case nodes.Call() | nodes.Filter():
                return self._evaluate_call(node)
        return self._evaluate_container(node)

    def _evaluate_container(self, node: nodes.Node) -> _Values:
        match node:
            case nodes.List(items=items) | nodes.Tuple(items=items):
                return [{index: self._evaluate_node(item) for index, item in enumerate(items)}]
            case nodes.Dict(items=pairs):
                return [{getattr(pair.key, "value", pair): self._evaluate_node(pair.value) for pair in pairs}]
            case nodes.Getattr(attr=key) | nodes.Getitem(arg=nodes.Const(value=key)):
                return _select_elements(self._evaluate_node(node.node), key)
            case nodes.Getitem() if not isinstance(node.arg, nodes.Slice):
                return _select_elements(self._evaluate_node(node.node))
        return [_UNKNOWN]

    def _evaluate_call(self, node: nodes.Call | nodes.Filter) -> _Values:
        if node.dyn_args or node.dyn_kwargs or node.node is None:
            return [_UNKNOWN]
        arguments = [*node.args, *(keyword.value for keyword in node.kwargs)]
        match node:
            case nodes.Filter(name="iif"):
                return self._evaluate_nodes(arguments)
            case nodes.Call(node=nodes.Name(name="iif")):
                return self._evaluate_nodes(arguments[1:])
            case nodes.Filter(name="default" | "d"):
                return self._evaluate_nodes([node.node, *arguments[:1]])
            case nodes.Filter(name="trim") if not arguments:
                return _strip_values(self._evaluate_node(node.node))
            case nodes.Filter(name=name) if name in _IDENTITY_FILTERS:
                return self._evaluate_node(node.node)
            case nodes.Filter(name=name) if name in _ELEMENT_FILTERS:
                return _select_elements(self._evaluate_node(node.node))
            case nodes.Call(node=nodes.Getattr(attr="get", node=mapping)):
                return _select_elements(self._evaluate_node(mapping)) + self._evaluate_nodes(arguments[1:])
            case (
                nodes.Filter(name="format", node=nodes.Const(value=str(pattern)))
                | nodes.Call(node=nodes.Getattr(attr="format", node=nodes.Const(value=str(pattern))))
            ):
                return [RenderedText(re.split("[%{]", pattern)[0], is_complete=False)]
        return [_UNKNOWN]

    def _resolve_name(self, name: str) -> _Values:
        if name not in self._resolved:
            self._resolved[name] = [_UNKNOWN]  # The result of a circular assignment.
            bindings = [
                node
                for node in self._template.find_all(nodes.Name)
                if node.name == name and node.ctx != "load"
            ]
            expressions = [
                node.node for node in self._template.find_all(nodes.Assign) if node.target in bindings
            ]
            # Any other binding is a loop variable, a macro parameter, a block or an unpacked tuple.
            if len(expressions) == len(bindings):
                values = self._evaluate_nodes(expressions) + self._resolve_variable(name)
                self._resolved[name] = values or [_UNKNOWN]
        return self._resolved[name]


def _limit_values(values: _Values) -> _Values:
    """Remove duplicates, and give up on more than `_MAX_ALTERNATIVES` values."""
    unique = {value if isinstance(value, RenderedText) else id(value): value for value in values}
    if len(unique) > _MAX_ALTERNATIVES:
        return [_UNKNOWN]
    return list(unique.values())


def _convert_to_texts(values: _Values) -> list[RenderedText]:
    return [value if isinstance(value, RenderedText) else _UNKNOWN for value in values]


def _concatenate_values(left: _Value, right: _Value) -> _Value:
    # Home Assistant parses a template that outputs only a list or a mapping back into that value.
    if isinstance(right, dict) and _strip_values([left]) == [RenderedText("")]:
        return right
    if isinstance(left, dict) and _strip_values([right]) == [RenderedText("")]:
        return left
    first, second = _convert_to_texts([left, right])
    if not first.is_complete:
        return first
    prefix = first.prefix + second.prefix
    return RenderedText(prefix[:_MAX_PREFIX_LENGTH], second.is_complete and len(prefix) <= _MAX_PREFIX_LENGTH)


def _strip_values(values: _Values) -> _Values:
    stripped: _Values = []
    for value in values:
        if isinstance(value, dict):
            stripped.append(value)
        else:
            stripped.append(value._replace(prefix=value.prefix.strip()))
    return stripped


def _select_elements(containers: _Values, key: Any = None) -> _Values:
    """Return the element `key` of each of `containers`, or all their elements for `None`."""
    elements: _Values = []
    for container in containers:
        if isinstance(container, RenderedText):
            elements.append(_UNKNOWN)
        elif key in container:
            elements += container[key]
        else:
            elements += [*values for values in container.values()]
    return _limit_values(elements or [RenderedText("")])
