"""Read the symbols that a 64-bit ELF image exports."""

from __future__ import annotations

import struct
from collections.abc import Iterator

HEADER_BYTES = 64
_SHT_DYNSYM, _SECTION_BYTES, _SYMBOL_BYTES = 11, 64, 24


def section_table(header: bytes) -> range:
    """Where it lies in the image."""
    start, count = struct.unpack_from("40xq12xH", header)
    return range(start, start + count * _SECTION_BYTES)


def dynamic_symbols(image: bytes) -> Iterator[tuple[bytes, int, int, int]]:
    """The name of each, where its entry lies in the image, its offset once loaded, and its size."""
    table = section_table(image)
    sections = list(struct.iter_unpack("4xI8xqqqI20x", image[table.start : table.stop]))
    for kind, address, start, size, strings in sections:
        for entry in range(start, start + size * (kind == _SHT_DYNSYM), _SYMBOL_BYTES):
            name_at, value, length = struct.unpack_from("I4xqq", image, entry)
            name_at += sections[strings][2]
            yield image[name_at : image.index(0, name_at)], entry, value - address + start, length
