"""Spare the tool a stop at most of its reads, which costs many times what the read does.

While a program loads, the first instruction of glibc's `read` becomes a jump to the code below.
That copies from one of the `read_windows` if the descriptor is its stand-in and it has the full
count. Otherwise `read` goes on as it was, and stops. So does every read of a program that cannot
get the hook: a static one, one with another C library, or one on aarch64.
"""

from __future__ import annotations

import mmap
import os
import struct
from collections.abc import Generator, Sequence
from contextlib import suppress

from wfxform_wrapper.sandbox.streams import read_windows
from wfxform_wrapper.sandbox.streams.c_library import addresses_of_read
from wfxform_wrapper.tracer.numbers import MACHINE
from wfxform_wrapper.tracer.seccomp import Exemptions, upper_half_is
from wfxform_wrapper.tracer.syscalls import AT_FDCWD
from wfxform_wrapper.tracer.tracee import Tracee, machine_code

LOADED = "set_tid_address"
"""The loader makes this call when it has mapped the libraries, before any of their code runs."""
EXEMPTIONS: dict[str, Exemptions] = {LOADED: (), "fstat": [[upper_half_is(0, 0x77667866)]]}

# The address of the windows follows, then the displaced instruction, and a jump back.
_CODE = machine_code("""
    00  56                    push rsi
    01  57                    push rdi
    02  4881ec90000000        sub rsp, 0x90
    09  4889e6                mov rsi, rsp
    0c  89ff                  mov edi, edi
    0e  48b80000000066786677  mov rax, 0x7766786600000000  ; only the filter sees this half
    18  4809c7                or rdi, rax
    1b  b805000000            mov eax, 0x5                 ; fstat
    20  0f05                  syscall
    22  4c8b542408            mov r10, [rsp+0x8]           ; st_ino
    27  4c8b5c2458            mov r11, [rsp+0x58]          ; st_mtime
    2c  4881c490000000        add rsp, 0x90
    33  5f                    pop rdi
    34  5e                    pop rsi
    35  85c0                  test eax, eax
    37  7561                  jne 9a
    39  4c8b0552000000        mov r8, [windows]
    40  b910000000            mov ecx, 0x10                ; find the header
    45  498b00                mov rax, [r8]                ; the cursor and the generation
    48  4d3b5010              cmp r10, [r8+0x10]
    4c  7506                  jne 54
    4e  4d3b5818              cmp r11, [r8+0x18]
    52  7408                  je 5c
    54  4983c040              add r8, 0x40
    58  e2eb                  loop 45
    5a  eb3e                  jmp 9a
    5c  4189c1                mov r9d, eax                 ; does it have the full count?
    5f  498b4808              mov rcx, [r8+0x8]
    63  4c29c9                sub rcx, r9
    66  7632                  jbe 9a
    68  4839ca                cmp rdx, rcx
    6b  772d                  ja 9a
    6d  56                    push rsi
    6e  57                    push rdi
    6f  4889f7                mov rdi, rsi
    72  498b7020              mov rsi, [r8+0x20]
    76  4c01c6                add rsi, r8
    79  4c01ce                add rsi, r9
    7c  4889d1                mov rcx, rdx
    7f  f3a4                  rep movsb
    81  5f                    pop rdi
    82  5e                    pop rsi
    83  488d0c10              lea rcx, [rax+rdx]
    87  f0490fb108            lock cmpxchg [r8], rcx       ; unless either has changed meanwhile
    8c  750c                  jne 9a
    8e  4889d0                mov rax, rdx
    91  c3                    ret
""")
_COPY_AT, _JUMP_BYTES, _HOOK_BYTES = 0x7F, 5, 0x100
_ENDBR64 = bytes.fromhex("f30f1efa")
# How `read` goes on from there in glibc 2.17 to 2.41: the fixed bytes, and the whole length.
# Where that is greater, the distance to a variable follows those bytes.
_BEGINNINGS = {
    bytes.fromhex("803d"): 7,  # cmp byte [variable], 0
    bytes.fromhex("833d"): 7,  # cmp dword [variable], 0
    bytes.fromhex("488d05"): 7,  # lea rax, [variable]
    bytes.fromhex("8b05"): 6,  # mov eax, [variable]
    bytes.fromhex("648b042518000000"): 8,  # mov eax, fs:0x18
    bytes.fromhex("4883ec104863ff"): 7,  # sub rsp, 0x10; movsxd rdi, edi
}

_Calls = Generator[tuple[str, Sequence[int]], int, None]


class ReadHook:
    def __init__(self) -> None:
        self._loading: dict[int, tuple[_Calls, list[int]]] = {}
        """By process, the calls that it has yet to make, and the result of the last."""

    def on_exec(self, tracee: Tracee) -> None:
        if MACHINE == "x86_64":
            self._loading[tracee.tid] = self._install(tracee), []

    def on_loaded(self, tracee: Tracee) -> None:
        """Raises Postponed for each call that the process makes first."""
        if tracee.tid in self._loading:
            calls, results = self._loading[tracee.tid]
            with suppress(StopIteration):
                call, arguments = calls.send(results.pop()) if results else next(calls)
                tracee.call_first(call, arguments, results.append)
            del self._loading[tracee.tid]

    def _install(self, tracee: Tracee) -> _Calls:
        entries = addresses_of_read(tracee)[: mmap.PAGESIZE // _HOOK_BYTES]
        if not entries or len(os.listdir(f"/proc/{tracee.tid}/task")) > 1:
            return
        private, runnable = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, mmap.PROT_READ | mmap.PROT_EXEC
        if (page := (yield "mmap", (0, mmap.PAGESIZE, runnable, private, -1, 0))) < 0:
            return
        tracee.write(page, os.fsencode(read_windows.shared_memory()[0]) + b"\0")
        if (fd := (yield "openat", (AT_FDCWD, page, os.O_RDWR))) < 0:
            return
        writable = mmap.PROT_READ | mmap.PROT_WRITE
        windows = yield "mmap", (0, read_windows.TOTAL_BYTES, writable, mmap.MAP_SHARED, fd, 0)
        yield "close", (fd,)
        for number, entry in enumerate(entries if windows > 0 else ()):
            with suppress(struct.error):  # It lies too far away for a jump.
                _divert(tracee, entry, page + number * _HOOK_BYTES, windows)


def has_faulted(tracee: Tracee) -> bool:
    """For a thread with a memory fault: whether the kernel's `read` would have said EFAULT."""
    tracee.load_registers()
    return tracee.read(tracee.counter - _COPY_AT, len(_CODE)) == _CODE


def _divert(tracee: Tracee, entry: int, hook: int, windows: int) -> None:
    origin = entry + len(_ENDBR64) * (tracee.read(entry, len(_ENDBR64)) == _ENDBR64)
    found = tracee.read(origin, 8)
    if not (fixed := next(filter(found.startswith, _BEGINNINGS), None)):
        return
    code, first = _CODE + struct.pack("q", windows), bytearray(found[: _BEGINNINGS[fixed]])
    moved = hook + len(code)
    if first != fixed:
        [distance] = struct.unpack_from("i", first, len(fixed))
        struct.pack_into("i", first, len(fixed), distance + origin - moved)
    tracee.write(hook, code + first + _jump(moved + len(first), origin + len(first)))
    tracee.write(origin, _jump(origin, hook))


def _jump(origin: int, target: int) -> bytes:
    return struct.pack("<Bi", 0xE9, target - origin - _JUMP_BYTES)
