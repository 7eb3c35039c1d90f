"""Prove that an `fstat` comes from where glibc chooses the size of a FILE's buffer.

That function reads the kind of the file and its block size, and then drops the answer. So this is
the one `fstat` that cannot make a result depend on a file's size or times.
"""

from __future__ import annotations

import struct
from functools import cache

from wfxform_wrapper.tracer.tracee import Tracee

_FUNCTION = b"_IO_file_doallocate\0"
_FRAME_BYTES = 256
_SHT_DYNSYM, _SECTION_BYTES = 11, 64


def chooses_a_buffer(tracee: Tracee, answer_address: int) -> bool:
    """The call is made in the library, returns to that function, and answers into its frame."""
    if not 0 <= answer_address - tracee.stack_pointer < _FRAME_BYTES:
        return False
    bases: dict[bytes, int] = {}
    with open(f"/proc/{tracee.tid}/maps", "rb") as maps:
        for row in maps:
            span, _, offset, _, _, *path = row.split(maxsplit=5)
            start, end = (int(each, 16) for each in span.split(b"-"))
            if path and not int(offset, 16):
                bases[path[0]] = start
            if path and start <= tracee.counter < end and path[0] in bases:
                return tracee.return_address - bases[path[0]] in _extent(path[0].rstrip(b"\n"))
    return False


@cache
def _extent(library: bytes) -> range:
    """Where the function lies in a library that exports it."""
    try:
        with open(library, "rb") as file:

            def part(offset: int, size: int) -> bytes:
                file.seek(offset)
                return file.read(size)

            table, count = struct.unpack("40xq12xH", part(0, 62))
            sections = [*struct.iter_unpack("4xI16xqqI20x", part(table, count * _SECTION_BYTES))]
            _, start, size, strings = next(each for each in sections if each[0] == _SHT_DYNSYM)
            names = part(*sections[strings][1:3])
            for name, address, length in struct.iter_unpack("I4xqq", part(start, size)):
                if names.startswith(_FUNCTION, name):
                    return range(address, address + length)
    except (OSError, StopIteration, struct.error):
        pass
    return range(0)
