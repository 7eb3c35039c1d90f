"""A filter that lets the chosen calls run at native speed, and stops every other one."""

from __future__ import annotations

import ctypes
import errno
import struct
from collections.abc import Collection, Iterable, Mapping, Sequence

from wfxform_wrapper import linux
from wfxform_wrapper.tracer.numbers import LAST_KNOWN, MACHINE, numbers

Test = tuple[int, int, int, bool]
"""(offset, mask, value, equal): whether `word & mask == value` is `equal`."""

FOREIGN = 1
"""The stop's message for a call of another architecture."""

_AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_ALLOW, _TRACE, _ABSENT = 0x7FFF0000, 0x7FF00000, 0x50000 | errno.ENOSYS
_NUMBER_OFFSET, _ARCH_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_SET_NO_NEW_PRIVS, _SET_SECCOMP, _MODE_FILTER = 38, 22, 2
_WORD = 0xFFFFFFFF


def argument_is(index: int, value: int, mask: int = _WORD) -> Test:
    return _ARGUMENTS_OFFSET + 8 * index, mask, value & _WORD, True


def argument_is_not(index: int, value: int, mask: int = _WORD) -> Test:
    return _ARGUMENTS_OFFSET + 8 * index, mask, value & _WORD, False


def upper_half_is(index: int, value: int) -> Test:
    return _ARGUMENTS_OFFSET + 8 * index + 4, _WORD, value, True


def argument_is_zero(index: int) -> list[Test]:
    return [argument_is(index, 0), upper_half_is(index, 0)]


Exemptions = Sequence[Sequence[Test]]
"""A call goes on without a stop if all the tests of one exemption hold."""

ALWAYS: Exemptions = [[]]


def argument_in(index: int, values: Iterable[int], mask: int = _WORD) -> Exemptions:
    return [[argument_is(index, value, mask)] for value in values]


def is_exempt(exemptions: Exemptions, arguments: Sequence[int]) -> bool:
    """What a filter with these exemptions would have decided."""

    def holds(offset: int, mask: int, value: int, equal: bool) -> bool:
        index, byte = divmod(offset - _ARGUMENTS_OFFSET, 8)
        return (arguments[index] >> 8 * byte & mask == value) == equal

    return any(all(holds(*test) for test in tests) for tests in exemptions)


def build(
    exemptions: Mapping[str, Exemptions], absent: Collection[str], machine: str = MACHINE
) -> bytes:
    """The `absent` calls, and those newer than the table, fail as on a kernel without them."""
    program = [
        (_LOAD, 0, 0, _ARCH_OFFSET),
        (_IF_EQUAL, 1, 0, _AUDIT_ARCH[machine]),
        (_RETURN, 0, 0, _TRACE | FOREIGN),
        (_LOAD, 0, 0, _NUMBER_OFFSET),
        (_IF_ABOVE, 0, 1, LAST_KNOWN),
        (_RETURN, 0, 0, _ABSENT),
    ]
    for name, number in numbers(machine).items():
        if name in absent:
            program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _ABSENT)]
        elif exemptions.get(name):
            body = [step for tests in exemptions[name] for step in _exemption(tests)]
            body += [(_RETURN, 0, 0, _TRACE)] * all(exemptions[name])
            program += [(_IF_EQUAL, 0, len(body), number), *body]
    program.append((_RETURN, 0, 0, _TRACE))
    return b"".join(struct.pack("HBBI", *instruction) for instruction in program)


def install(program: bytes) -> None:
    code = ctypes.create_string_buffer(program)
    header = ctypes.create_string_buffer(
        struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    )
    linux.prctl(_SET_NO_NEW_PRIVS, 1)
    installed = linux.libc.prctl(_SET_SECCOMP, _MODE_FILTER, ctypes.addressof(header), 0, 0)
    linux.checked(installed, "seccomp filters are not allowed")


def _exemption(tests: Sequence[Test]) -> list[tuple[int, int, int, int]]:
    steps = []
    for done, (offset, mask, value, equal) in enumerate(tests, 1):
        past_the_end = 3 * (len(tests) - done) + 1
        jumps = (0, past_the_end) if equal else (past_the_end, 0)
        steps += [(_LOAD, 0, 0, offset), (_AND, 0, 0, mask), (_IF_EQUAL, *jumps, value)]
    return [*steps, (_RETURN, 0, 0, _ALLOW)]
