"""A read-only sequence of strings that is stored as blocks of JSON. No I/O."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain

import orjson


class PackedStrings:
    """Takes about 10 bytes per number, where a list takes 60. Access in order decodes each block once."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []
        self._offsets = [0]
        self._decoded_block: tuple[int, list[str]] = (-1, [])

    def prepend_block(self, strings: list[str]) -> None:
        """Insert `strings` before all others."""
        if not strings:
            return
        # The copy drops the spare capacity of orjson's buffer.
        self._blocks.insert(0, bytes(memoryview(orjson.dumps(strings))))
        self._offsets = [0, *(offset + len(strings) for offset in self._offsets)]
        self._decoded_block = (0, strings)

    def append(self, string: str) -> None:
        """Add `string` after all others."""
        self._blocks.append(orjson.dumps([string]))
        self._offsets.append(len(self) + 1)

    def __len__(self) -> int:
        return self._offsets[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self._decode_block, range(len(self._blocks))))

    def __getitem__(self, index: int) -> str:
        if index < 0:
            index += len(self)
        block_index = bisect_right(self._offsets, index) - 1
        return self._decode_block(block_index)[index - self._offsets[block_index]]

    def _decode_block(self, block_index: int) -> list[str]:
        if self._decoded_block[0] != block_index:
            self._decoded_block = (block_index, orjson.loads(self._blocks[block_index]))
        return self._decoded_block[1]
