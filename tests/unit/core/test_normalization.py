import pytest
from hypothesis import given
from hypothesis import strategies as st

from addon_core.normalization import convert_numerals, make_lookup_key


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("Küche", "KUECHE"),
        ("Ku\u0308che", "küche"),
        ("Straße", "strasse"),
        ("Café", "cafe"),
        ("ＬＥＤ灯１", "led 灯一"),
        ("閱讀燈", "阅读灯"),
        ("living_room", " Living-Room "),
        ("二十五号", "25号"),
    ],
)
def test_spelling_variants_have_same_lookup_key(name, variant):
    assert make_lookup_key(name) == make_lookup_key(variant)


@pytest.mark.parametrize(
    ("name", "other_name"), [("Lamp 1 2", "Lamp 12"), ("灯四", "灯十"), ("schön", "schon")]
)
def test_different_names_have_different_lookup_keys(name, other_name):
    assert make_lookup_key(name) != make_lookup_key(other_name)


@given(st.integers(1, 9999))
def test_chinese_numeral_converts_to_its_digits(number):
    numeral = ""
    for digit, unit in zip(f"{number:04}", ("千", "百", "十", ""), strict=True):
        if digit != "0":
            numeral += "零一二三四五六七八九"[int(digit)] + unit
        elif numeral and not numeral.endswith("零"):
            numeral += "零"
    assert convert_numerals(numeral.rstrip("零")) == str(number)
