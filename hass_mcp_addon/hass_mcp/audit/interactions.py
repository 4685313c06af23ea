"""Find pairs of automations that contradict each other or trigger each other endlessly. No I/O."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hass_mcp.audit.behavior import ANY_CHANGE, Behavior, Signal
from hass_mcp.audit.findings import Finding
from hass_mcp.configuration.problems import Problem


def find_interactions(behaviors: Sequence[Behavior]) -> list[Finding]:
    """Return the conflicts and the loops. Each automation reports at most one partner of each kind."""
    return [*_iter_conflicts(behaviors), *_iter_loops(behaviors)]


def _iter_conflicts(behaviors: Sequence[Behavior]) -> Iterator[Finding]:
    # By trigger and entity, the first automation with each combination of state and conditions.
    writers: defaultdict[tuple[bytes, str], dict[tuple[str, frozenset[bytes]], Behavior]] = defaultdict(dict)
    for behavior in behaviors:
        conditions = frozenset(behavior.condition_keys)
        finding = None
        for entity_id, state in _get_final_states(behavior).items():
            for trigger_key in sorted(behavior.trigger_keys):
                earlier_writers = writers[trigger_key, entity_id]
                for (other_state, other_conditions), other in earlier_writers.items():
                    if (
                        finding is None
                        and _are_opposite(state, other_state)
                        and _hold_together(conditions, other_conditions)
                    ):
                        finding = _make_conflict(behavior, Signal(entity_id, state), other, other_state)
                earlier_writers.setdefault((state, conditions), behavior)
        if finding:
            yield finding


def _are_opposite(first: str, second: str) -> bool:
    states = {first, second}
    if "on" in states:  # A thermostat that is on has a mode as its state.
        return "off" in states
    return len(states) > 1 and states != {"open", "unlocked"}


def _hold_together(first: frozenset[bytes], second: frozenset[bytes]) -> bool:
    """Return whether one set of conditions implies the other. Any other two may exclude each other."""
    return first <= second or second <= first


def _get_final_states(behavior: Behavior) -> dict[str, str]:
    states = dict(list(behavior.effects))
    return {entity_id: state for entity_id, state in states.items() if state != ANY_CHANGE}


def _make_conflict(behavior: Behavior, effect: Signal, other: Behavior, other_state: str) -> Finding:
    message = (
        f"It sets {effect.source} to {effect.state}, and {_describe_item(other)} sets it to {other_state} "
        "on the same trigger."
    )
    fix = "Give them conditions that exclude each other, or remove one of the steps."
    return Finding(behavior.item, Problem("warning", "conflict", behavior.effects[effect], message, fix))


def _iter_loops(behaviors: Sequence[Behavior]) -> Iterator[Finding]:
    listeners: defaultdict[str, dict[Behavior, None]] = defaultdict(dict)
    writers: defaultdict[str, set[Behavior]] = defaultdict(set)
    for behavior in behaviors:
        for signal in behavior.inputs:
            listeners[signal.source][behavior] = None
        for signal in behavior.effects:
            writers[signal.source].add(behavior)
    reported: set[Behavior] = set()
    for behavior in behaviors:
        if behavior in reported:
            continue
        predecessors = {*writers[signal.source] for signal in behavior.inputs} - {behavior}
        successors = {**listeners[signal.source] for signal in behavior.effects}
        for other in filter(predecessors.__contains__, successors):
            if (effect := _find_repeating_effect(behavior, other)) and _find_repeating_effect(
                other, behavior
            ):
                reported.add(other)
                message = f"It and {_describe_item(other)} trigger each other through {effect.source}."
                fix = "Add a condition that ends this endless loop, or merge them."
                yield Finding(
                    behavior.item, Problem("warning", "loop", behavior.effects[effect], message, fix)
                )
                break


def _find_repeating_effect(source: Behavior, target: Behavior) -> Signal | None:
    """Return an effect of `source` that triggers `target` in every round.

    Setting a state that an entity already has triggers nothing, so automations that mirror two entities stop.
    """
    for effect in source.effects:
        expected_states = {signal.state for signal in target.inputs if signal.source == effect.source}
        if not expected_states:
            continue
        if effect.state == ANY_CHANGE and ANY_CHANGE in expected_states:
            return effect
        changes = [signal for signal in (*source.effects, *target.effects) if signal.source == effect.source]
        is_reset = len(changes) > 1 and any(
            change != effect or change.state == ANY_CHANGE for change in changes
        )
        if is_reset and (effect.state == ANY_CHANGE or expected_states & {effect.state, ANY_CHANGE}):
            return effect
    return None


def _describe_item(behavior: Behavior) -> str:
    item = behavior.item
    return item.entity.id if item.entity else item.name
