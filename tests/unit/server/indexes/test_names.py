"""The incrementally updated state counts and texts equal those computed from scratch."""

import asyncio

from hypothesis import given
from hypothesis import strategies as st

from addon_core.redaction import Redactor
from hass_mcp.hass.mirror import Mirror
from hass_mcp.hass.redaction import StateRedactor
from hass_mcp.hass.state_counts import StateCounts
from hass_mcp.indexes.names import BATCH_SIZE, NameIndex

WORDS = ["kitchen", "客厅", "lamp"]
ENTITY_IDS = st.builds("{}.n{}".format, st.sampled_from(["light", "text"]), st.integers(0, 60))
STATES = st.sampled_from(["on", "off", "7"])
ATTRIBUTES = st.dictionaries(
    st.sampled_from(["friendly_name", "mode", "x"]), st.sampled_from([*WORDS, "password"])
)
ADDED_STATES = st.fixed_dictionaries({"s": STATES, "a": ATTRIBUTES, "lc": st.just(1), "c": st.just("c")})
STATE_DIFFS = st.fixed_dictionaries(
    {"+": st.fixed_dictionaries({}, optional={"s": STATES, "a": ATTRIBUTES})},
    optional={"-": st.just({"a": ["x"]})},
)
EVENTS = st.one_of(
    st.fixed_dictionaries({"a": st.dictionaries(ENTITY_IDS, ADDED_STATES, max_size=40)}),
    st.fixed_dictionaries({"c": st.dictionaries(ENTITY_IDS, STATE_DIFFS, max_size=40)}),
    st.fixed_dictionaries({"r": st.lists(ENTITY_IDS)}),
)


@given(st.lists(st.tuples(EVENTS, st.integers(1, 50)), max_size=12))
def test_state_counts_and_full_text_index_match_mirror_after_any_events(events):
    mirror = Mirror({}, StateRedactor(Redactor()))
    index = NameIndex(mirror)
    for event, batch_size in events:
        mirror.apply_states(event)
        index.process_pending_updates(batch_size)
        index.process_pending_updates(batch_size)
    for domain, counts in mirror.state_counts.items():
        expected = StateCounts(mirror.by_domain.get(domain, {}).values())
        assert (dict(counts.states), dict(counts.attributes)) == (
            dict(expected.states),
            dict(expected.attributes),
        )
    for word in WORDS:
        expected_entities = [
            entity for entity in mirror.entities.values() if word in entity.attributes.values()
        ]
        assert (
            sorted(index.find_containing(word), key=lambda entity: entity.sequence_number)
            == expected_entities
        )


async def test_backlog_is_processed_while_other_tasks_run(anyio_backend):
    mirror = Mirror({}, StateRedactor(Redactor()))
    state = {"s": "on", "a": {}, "lc": 1, "c": "c"}
    mirror.apply_states({"a": {f"light.n{number}": state for number in range(5 * BATCH_SIZE)}})
    task = asyncio.create_task(NameIndex(mirror).process_backlog())
    backlog_sizes = set()
    while not task.done():
        backlog_sizes.add(len(mirror.dirty_entity_ids))
        await asyncio.sleep(0)
    await task
    assert backlog_sizes == set(range(0, 6 * BATCH_SIZE, BATCH_SIZE))
