"""Put the tool's clocks into the vDSO, through which programs tell the time without a call.

After each exec, the process gets its own copy of that page. The names of the kernel's clock
functions then lead to the code below, which asks the kernel and adds an offset, with no stop.
It lies in place of the section headers, which nothing reads at run time. On aarch64 the names
are only hidden, so that the C library makes ordinary calls and the tracer answers them.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Iterable
from functools import cache

from wfxform_wrapper import elf, linux
from wfxform_wrapper.tracer.numbers import MACHINE
from wfxform_wrapper.tracer.tracee import Gone, Tracee, machine_code

MARK = 0x77667866
"""As a sixth argument, it tells the filter that the caller will add the offset itself."""
CLOCKS = 12

# Address, machine code and meaning. The generation follows, and then for each clock its offset
# in seconds and nanoseconds, and the clock to read.
_CODE = machine_code("""
    00  4c8b05b1000000  mov r8, [generation]       ; clock_gettime: spin while the generation is odd
    07  41f6c001        test r8b, 0x1
    0b  75f3            jne 0
    0d  4531d2          xor r10d, r10d
    10  31d2            xor edx, edx
    12  57              push rdi
    13  83ff0b          cmp edi, 0xb               ; a CPU clock of another process has no entry
    16  7716            ja 2e
    18  c1e704          shl edi, 0x4
    1b  488d059e000000  lea rax, [offsets]
    22  4801f8          add rax, rdi
    25  4c8b10          mov r10, [rax]
    28  8b5008          mov edx, [rax+0x8]
    2b  8b780c          mov edi, [rax+0xc]
    2e  41b966786677    mov r9d, 0x77667866        ; MARK
    34  b8e4000000      mov eax, 0xe4
    39  0f05            syscall
    3b  4531c9          xor r9d, r9d
    3e  5f              pop rdi
    3f  4c3b0572000000  cmp r8, [generation]       ; start over if there was a hold meanwhile
    46  75b8            jne 0
    48  85c0            test eax, eax
    4a  751e            jne 6a
    4c  48035608        add rdx, [rsi+0x8]
    50  4881fa00ca9a3b  cmp rdx, 0x3b9aca00
    57  7c0a            jl 63
    59  4881ea00ca9a3b  sub rdx, 0x3b9aca00
    60  49ffc2          inc r10
    63  48895608        mov [rsi+0x8], rdx
    67  4c0116          add [rsi], r10
    6a  c3              ret
    6b  4885f6          test rsi, rsi              ; gettimeofday
    6e  751f            jne 8f
    70  4885ff          test rdi, rdi
    73  741a            je 8f
    75  4889fe          mov rsi, rdi
    78  31ff            xor edi, edi
    7a  e881ffffff      call 0
    7f  4869d2d34d6210  imul rdx, rdx, 0x10624dd3  ; nanoseconds / 1000
    86  48c1ea26        shr rdx, 0x26
    8a  48895608        mov [rsi+0x8], rdx
    8e  c3              ret
    8f  b860000000      mov eax, 0x60              ; the tracer answers this one
    94  0f05            syscall
    96  c3              ret
    97  57              push rdi                   ; time
    98  4883ec10        sub rsp, 0x10
    9c  4889e6          mov rsi, rsp
    9f  31ff            xor edi, edi
    a1  e85affffff      call 0
    a6  58              pop rax
    a7  5f              pop rdi
    a8  5f              pop rdi
    a9  4885ff          test rdi, rdi
    ac  7403            je b1
    ae  488907          mov [rdi], rax
    b1  c3              ret
""")
_ENTRIES = {b"clock_gettime": 0x00, b"gettimeofday": 0x6B, b"time": 0x97}
_GENERATION = 0xB8
_HAS_CODE = MACHINE == "x86_64"
_AT_SYSINFO_EHDR = 33


def offsets(clocks: Iterable[tuple[int, int]]) -> bytes:
    """From the clock to read and its offset in nanoseconds, for each clock id in turn."""
    return b"".join(struct.pack("qii", *divmod(offset, 10**9), clock) for clock, offset in clocks)


def install(tracee: Tracee, generation: int, table: bytes) -> None:
    if base := _base_in(tracee):
        image, code_at = _patched()
        data = struct.pack("q", generation) + table
        tracee.write(base, image[:code_at] + _CODE.ljust(_GENERATION) + data)


def publish(tracee: Tracee, generation: int, table: bytes = b"") -> None:
    """An odd generation makes readers wait, so a new table goes in before the even one."""
    if _HAS_CODE and (base := _base_in(tracee)):
        code_at = base + _patched()[1]
        # A thread in the middle of an exec gets its copy when that is done.
        if tracee.read(code_at, len(_CODE)) == _CODE:
            tracee.write(code_at + _GENERATION + 8, table)
            tracee.write(code_at + _GENERATION, struct.pack("q", generation))


def _base_in(tracee: Tracee) -> int:
    try:
        with open(f"/proc/{tracee.tid}/auxv", "rb", buffering=0) as vector:
            entries = vector.read(1024)
    except (FileNotFoundError, ProcessLookupError, PermissionError) as error:
        raise Gone from error
    whole = entries[: len(entries) // 16 * 16]
    return int(dict(struct.iter_unpack("2Q", whole)).get(_AT_SYSINFO_EHDR, 0))


@cache
def _patched() -> tuple[bytes, int]:
    """This process's vDSO, which is every process's, with the names changed."""
    linux.libc.getauxval.restype = ctypes.c_ulong
    base = linux.libc.getauxval(_AT_SYSINFO_EHDR)
    table = elf.section_table(ctypes.string_at(base, elf.HEADER_BYTES))
    image, code_at = bytearray(ctypes.string_at(base, table.stop)), table.start
    for name, symbol, offset, _ in elf.dynamic_symbols(bytes(image)):
        entry = _ENTRIES.get(name.removeprefix(b"__vdso_").removeprefix(b"__kernel_"))
        if entry is not None and _HAS_CODE:
            # Some kernels link the page at an address other than 0.
            [value] = struct.unpack_from("q", image, symbol + 8)
            struct.pack_into("q", image, symbol + 8, value - offset + code_at + entry)
        elif entry is not None:
            struct.pack_into("I", image, symbol, 0)
    image[40:48], image[60:64] = bytes(8), bytes(4)  # It has no sections any more.
    return bytes(image), code_at
