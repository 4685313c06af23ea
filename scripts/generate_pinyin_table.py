"""Generate the pronunciation table: `.venv/bin/python -m scripts.generate_pinyin_table`.

Importing pypinyin costs 10 MB of memory even without its phrases; the part that we need takes 0.1 MB.
"""

from pathlib import Path

from pypinyin import Style, pinyin

TABLE_PATH = Path(__file__).parents[1] / "hass_mcp_addon/hass_mcp/language/data/pinyin.txt"
HEADER = (
    "# Toneless pinyin with its characters. "
    "Written by scripts/generate_pinyin_table.py from pypinyin (MIT licence).\n"
)
CJK_UNIFIED_IDEOGRAPHS = range(0x4E00, 0xA000)
POLYPHONES = "调行乐长重地朝藏卷还都角弹厦便传模省率觉差圈塞泊露薄壳着了降系乾"
"""Characters with two readings in everyday use. Rare readings of others would cause wrong matches."""


def render_table():
    """Return the table: one line per reading, with the characters that have it."""
    characters_by_reading = {}
    for character in map(chr, CJK_UNIFIED_IDEOGRAPHS):
        for reading in pinyin(character, style=Style.NORMAL, heteronym=character in POLYPHONES)[0][:2]:
            if reading.isascii():
                characters_by_reading[reading] = characters_by_reading.get(reading, "") + character
    return HEADER + "".join(
        f"{characters} {reading}\n" for reading, characters in sorted(characters_by_reading.items())
    )


if __name__ == "__main__":
    TABLE_PATH.write_text(render_table())
