"""Find the C library's functions in a traced process."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from functools import cache

from wfxform_wrapper import elf
from wfxform_wrapper.tracer.tracee import Gone, Tracee

# Before version 2.34, glibc has a second `read` among the functions for threads.
_LIBRARIES = (b"libc.", b"libc-", b"libpthread.", b"libpthread-")
_READ, _ALLOCATE = b"read", b"_IO_file_doallocate"
_FRAME_BYTES = 256


def chooses_a_buffer(tracee: Tracee, answer_address: int) -> bool:
    """Prove that an `fstat` comes from where glibc chooses the size of a FILE's buffer.

    That function reads the kind of the file and its block size, and then drops the answer, so no
    result can depend on the file's size or times. The call must be made in the library, return to
    that function, and answer into its frame.
    """
    return 0 <= answer_address - tracee.stack_pointer < _FRAME_BYTES and any(
        tracee.counter in code and tracee.return_address in function
        for code, function in _find(tracee, _ALLOCATE)
    )


def addresses_of_read(tracee: Tracee) -> list[int]:
    return [function.start for _, function in _find(tracee, _READ)]


def _find(tracee: Tracee, name: bytes) -> Iterator[tuple[range, range]]:
    """The addresses of a library's code, and of that function in it."""
    try:
        with open(f"/proc/{tracee.tid}/maps", "rb") as maps:
            rows = [row.split(maxsplit=5) for row in maps.read().splitlines()]
    except (FileNotFoundError, ProcessLookupError) as error:
        raise Gone from error
    bases: dict[bytes, int] = {}
    for span, rights, offset, *_, path in rows:
        if os.path.basename(path).startswith(_LIBRARIES):
            code = range(*(int(each, 16) for each in span.split(b"-")))
            if not int(offset, 16):
                bases[path] = code.start
            if b"x" in rights and path in bases and name in _functions(path):
                start, size = _functions(path)[name]
                if bases[path] + start in code:
                    yield code, range(bases[path] + start, bases[path] + start + size)


@cache
def _functions(library: bytes) -> dict[bytes, tuple[int, int]]:
    try:
        with open(library, "rb") as file:
            symbols = elf.dynamic_symbols(file.read())
        return {name: (at, size) for name, _, at, size in symbols if name in (_READ, _ALLOCATE)}
    except (OSError, LookupError, ValueError, struct.error):
        return {}
