import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon_core.normalization import make_lookup_key
from hass_mcp.language.phonetics import PhoneticIndex, get_phonetic_keys
from scripts import generate_pinyin_table


@pytest.mark.parametrize(
    ("transcription", "name"),
    [("月读灯", "阅读灯"), ("空条", "空调"), ("卧十", "卧室"), ("一帽间", "衣帽间"), ("Kuche", "Küche")],
)
def test_homophones_share_phonetic_key(transcription, name):
    transcription_keys = set(get_phonetic_keys(make_lookup_key(transcription)))
    assert transcription_keys & set(get_phonetic_keys(make_lookup_key(name)))


def test_pinyin_table_matches_generator_output():
    assert generate_pinyin_table.TABLE_PATH.read_text() == generate_pinyin_table.render_table()


@given(st.lists(st.tuples(st.sampled_from(["阅读灯", "月读灯", "空调", "空条", "lamp"]), st.integers(0, 2))))
def test_incrementally_updated_index_equals_rebuilt_index(toggled_entries):
    updated_index = PhoneticIndex()
    entries = []
    # The first phonetic lookup builds the phonetic keys, which must then follow each update.
    updated_index.get("悦读灯", phonetic=True)
    for entry in toggled_entries:
        if entry in entries:
            entries.remove(entry)
            updated_index.remove(*entry)
        else:
            entries.append(entry)
            updated_index.add(*entry)
    rebuilt_index = PhoneticIndex(entries)
    for key in ("悦读灯", "阅读灯", "空跳"):
        assert sorted(updated_index.get(key, phonetic=True)) == sorted(rebuilt_index.get(key, phonetic=True))
