"""Checks of a reply that do not depend on one server's reply format."""

import re

# An entity id and the state after it, in JSON or in a rendered template.
STATE_BY_ID_PATTERN = re.compile(r"\b([a-z_]+\.\w+)[\", ][^{}]*?\bstate\W+([\w.]+)")
# A name and the state after it, in the built-in server's live context.
STATE_BY_NAME_PATTERN = re.compile(r"names: ([^\\,]+).*?state: '?([\w.]+)")


def expect_states(dataset, entity_ids, min_count=None):
    """Return a check that a reply has all of `entity_ids`, or `min_count` of them, with their true states."""

    def is_correct(reply):
        states_by_id = dict(STATE_BY_ID_PATTERN.findall(reply.text))
        states_by_name = dict(STATE_BY_NAME_PATTERN.findall(reply.text))
        reported_states = {}
        for entity_id in entity_ids:
            if state := states_by_id.get(entity_id) or states_by_name.get(dataset.names[entity_id]):
                reported_states[entity_id] = state
        has_enough_entities = len(reported_states) >= (min_count or len(entity_ids))
        return has_enough_entities and reported_states.items() <= dataset.states.items()

    return is_correct


def expect_texts(*texts):
    """Return a check that a reply contains all of `texts`."""
    return lambda reply: all(text in reply.text for text in texts)
