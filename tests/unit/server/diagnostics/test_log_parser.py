from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hass_mcp.diagnostics.logs.filters import compile_log_filter
from hass_mcp.diagnostics.logs.formatter import format_record, join_records
from hass_mcp.diagnostics.logs.parser import LogParser

MESSAGES = ["[a] plain", "[a.b] Überlauf\nTraceback:\n2 lines\n\nKeyError", "[c] 客厅 [x] ERROR"]
RECORDS = st.lists(st.tuples(st.sampled_from(["ERROR", "WARNING"]), st.sampled_from(MESSAGES)), max_size=30)


def parse_log(log, chunk_size=10**9, level=None, integration=None, search_term=None):
    parser = LogParser(compile_log_filter(level, integration, search_term), max_records=10)
    content = log.encode()
    for start in range(0, len(content), chunk_size):
        parser.feed_data(content[start : start + chunk_size])
    parser.feed_data(b"", is_final=True)
    return [(record.level.decode(), record.text.decode(), record.count) for record in parser.records.values()]


@given(RECORDS, st.integers(1, 300), st.sampled_from([None, "üBERLAUF", "keyerror"]), st.booleans())
def test_result_is_independent_of_chunk_boundaries(records, chunk_size, search_term, is_colored):
    color_start, color_end, utc_offset = ("\x1b[31m", "\x1b[0m", "") if is_colored else ("", "", "+08:00")
    log = "".join(
        f"{color_start}2027-01-02 10:00:{index:02}.123{utc_offset} {level} "
        f"(Thread-{index} (run)) {text}{color_end}\n"
        for index, (level, text) in enumerate(records)
    )
    counts = Counter(record for record in reversed(records) if not search_term or record[1] == MESSAGES[1])
    assert parse_log(log, chunk_size, search_term=search_term) == [
        (*record, count) for record, count in reversed(counts.items())
    ]


@given(
    st.randoms(use_true_random=True),
    st.sampled_from([0.01, 0.2, 0.9]),
    st.sampled_from([None, "Ü", "客厅", "x] error"]),
)
def test_sparse_and_dense_matches_are_all_counted(rng, error_ratio, search_term):
    levels = rng.choices(["ERROR", "CRITICAL", "INFO"], [error_ratio, error_ratio, 1 - error_ratio], k=400)
    records = [(level, rng.choice([*MESSAGES, "[d] not ERROR (really)"])) for level in levels]
    log = "".join(f"2027-01-02 10:00:00.123 {level} (MainThread) {text}\n" for level, text in records)
    expected_records = [
        (level, text)
        for level, text in records
        if level != "INFO" and (search_term or "").lower() in text.lower()
    ]
    parsed_records = parse_log(log, 7000, level="error", search_term=search_term)
    assert {(level, text): count for level, text, count in parsed_records} == Counter(expected_records)


def test_date_is_printed_only_when_date_or_offset_changes():
    timestamps = [
        "24 23:59:59.900+02:00",
        "25 02:59:00.001+02:00",
        "25 02:59:30.002+02:00",
        "25 02:00:00.003+01:00",
    ]
    log = "".join(
        f"2026-10-{timestamp} ERROR (Main) [homeassistant.components.zha] {index}\n"
        for index, timestamp in enumerate(timestamps)
    )
    parser = LogParser(compile_log_filter(), max_records=10)
    parser.feed_data(f"{log}    run(x)\n    ~~~^^^\nKeyError\n".encode(), is_final=True)
    text = join_records(format_record(record, redact_secrets=str) for record in parser.records.values())
    assert text.splitlines() == [
        "2026-10-24 23:59:59+02:00 ERROR [.zha] 0",
        "2026-10-25 02:59:00+02:00 ERROR [.zha] 1",
        "02:59:30 ERROR [.zha] 2",
        "2026-10-25 02:00:00+01:00 ERROR [.zha] 3",
        "    run(x)",
        "KeyError",
    ]


def test_output_without_header_is_retained():
    assert parse_log("Fatal Python error\n  in bootstrap\n") == [
        ("", "Fatal Python error\n  in bootstrap", 1)
    ]


@pytest.mark.parametrize(
    ("text", "is_match"),
    [
        ("[homeassistant.components.mqtt] x", True),
        ("[homeassistant.components.mqtt.client] x", True),
        ("[custom_components.mqtt.sensor] x", True),
        ("[homeassistant.config_entries] Error setting up entry Broker for mqtt", True),
        ("[homeassistant.components.sensor] Error while setting up mqtt platform for sensor", True),
        ('[homeassistant] Error doing job\n  File "/usr/src/homeassistant/components/mqtt/client.py"', True),
        ("[homeassistant.components.mqtt_room] x", False),
        ("[homeassistant.components.zha] not like mqtt", False),
    ],
)
def test_integration_filter_matches_only_its_records(text, is_match):
    assert (
        bool(parse_log(f"2027-01-02 10:00:00.123 ERROR (MainThread) {text}\n", integration="MQTT"))
        is is_match
    )
