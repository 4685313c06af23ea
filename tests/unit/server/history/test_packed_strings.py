import random

from hass_mcp.history.packed_strings import PackedStrings


def test_packed_strings_equal_list_after_each_insertion():
    generator = random.Random(1)
    packed, expected = PackedStrings(), []
    for step in range(30):
        block = generator.choices(["", "21.5", "开", '"\0\n'], k=generator.randrange(4))
        packed.prepend_block(block)
        packed.append(str(step))
        expected = [*block, *expected, str(step)]
        assert list(packed) == expected
        assert [packed[index] for index in range(-len(packed), len(packed))] == expected * 2
