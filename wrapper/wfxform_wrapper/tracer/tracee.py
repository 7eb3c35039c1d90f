"""One stopped thread: its registers, its memory, and the call that it is making."""

from __future__ import annotations

import ctypes
import errno
import os
import struct
from collections.abc import Callable, Mapping, Sequence

from wfxform_wrapper import linux
from wfxform_wrapper.tracer.numbers import MACHINE, NUMBERS

ptrace = linux.libc.ptrace
ptrace.argtypes = [ctypes.c_long] * 4
ptrace.restype = ctypes.c_long

_GET_SIGNAL, _GET_REGISTERS, _SET_REGISTERS = 0x4202, 0x4204, 0x4205
_GENERAL_SET, _ARM_CALL_SET = 1, 0x404
_IS_ARM = MACHINE == "aarch64"
# Positions in the kernel's user_pt_regs and user_regs_struct.
if _IS_ARM:
    _COUNT, _NUMBER, _RESULT, _COUNTER, _STACK = 34, 8, 0, 32, 31
    _ARGUMENTS = (0, 1, 2, 3, 4, 5)
else:
    _COUNT, _NUMBER, _RESULT, _COUNTER, _STACK = 27, 15, 10, 16, 19
    _ARGUMENTS = (14, 13, 12, 7, 9, 8)
RAX, RCX, RDX, RIP = 10, 11, 12, 16
_CALL_INSTRUCTION_BYTES = 4 if _IS_ARM else 2
_PATH_MAX = 4096
_MAX_OPEN_MEMORIES = 64

_registers = (ctypes.c_long * _COUNT)()
_vector = (ctypes.c_long * 2)(ctypes.addressof(_registers), ctypes.sizeof(_registers))
_VECTOR_ADDRESS = ctypes.addressof(_vector)
_memories: dict[int, int] = {}


class Gone(Exception):
    """The thread was killed while it was stopped."""


class Postponed(Exception):
    """The call was turned into another. The thread will make it again afterwards."""


def machine_code(listing: str) -> bytes:
    """From rows that each have an address, the bytes in hexadecimal, and their meaning."""
    return bytes.fromhex("".join(row.split()[1] for row in listing.strip().split("\n")))


class Tracee:
    def __init__(self, tid: int) -> None:
        self.tid = tid
        self.number = -1
        self.arguments: list[int] = []
        self.on_return: list[Callable[[], None]] = []
        """Run when the current call returns, with the registers loaded."""
        self.registers: list[int] = []
        self._scratch = 0

    def load_call(self) -> None:
        self.load_registers()
        registers = self.registers
        self.number = registers[_NUMBER]
        self.arguments = [registers[position] for position in _ARGUMENTS]

    def load_registers(self) -> None:
        if ptrace(_GET_REGISTERS, self.tid, _GENERAL_SET, _VECTOR_ADDRESS):
            raise Gone
        self.registers = _registers[:]

    @property
    def result(self) -> int:
        return self.registers[_RESULT]

    @property
    def stack_pointer(self) -> int:
        return self.registers[_STACK]

    @property
    def counter(self) -> int:
        return self.registers[_COUNTER]

    @property
    def return_address(self) -> int:
        """Right only in a function that calls no other, and so has no frame."""
        return self.registers[30] if _IS_ARM else self.unpack("q", self.stack_pointer)[0]

    def set_result(self, value: int) -> None:
        self.registers[_RESULT] = value
        self.store()

    def descriptor(self, index: int) -> int:
        return ((self.arguments[index] & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000

    def signal_origin(self) -> tuple[int, int]:
        """The si_code of the signal at which it is stopped, and the sender's id."""
        details = ctypes.create_string_buffer(128)
        if ptrace(_GET_SIGNAL, self.tid, 0, ctypes.addressof(details)):
            raise Gone
        return struct.unpack_from("8xi4xi", details)

    def link(self, name: str) -> str | None:
        """Where /proc says that `cwd`, `exe` or `fd/N` leads."""
        try:
            return os.readlink(f"/proc/{self.tid}/{name}")
        except FileNotFoundError:
            return None

    def read(self, address: int, size: int) -> bytes:
        """Short, or empty, where the kernel too would find no memory."""
        try:
            # The top byte of an address is a tag on aarch64.
            return os.pread(self._memory(), size, address & (1 << 56) - 1)
        except PermissionError:
            raise
        except OSError:
            return b""

    def read_path(self, address: int) -> str | None:
        path, ended, _ = self.read(address, 256).partition(b"\0")
        if not ended:
            path, ended, _ = self.read(address, _PATH_MAX).partition(b"\0")
        return os.fsdecode(path) if ended else None

    def unpack(self, layout: str, address: int) -> tuple[int, ...]:
        """Zeros for a bad address."""
        size = struct.calcsize(layout)
        return struct.unpack(layout, self.read(address, size).ljust(size, b"\0"))

    def write(self, address: int, content: bytes) -> None:
        if os.pwrite(self._memory(), content, address & (1 << 56) - 1) != len(content):
            raise Gone

    def scatter(self, content: bytes, buffers: Sequence[tuple[int, int]]) -> bool:
        """Fill these addresses and lengths as `readv` would. Much faster than `write`."""
        source = ctypes.cast(ctypes.c_char_p(content), ctypes.c_void_p).value
        vectors = [source or 0, len(content), *(word for buffer in buffers for word in buffer)]
        packed = (ctypes.c_long * len(vectors))(*vectors)
        at = ctypes.addressof(packed)
        written = linux.syscall(
            NUMBERS["process_vm_writev"], self.tid, at, 1, at + 16, len(buffers), 0
        )
        if written == -errno.ESRCH:
            raise Gone
        return written == len(content)

    def answer(self, result: int) -> None:
        """Skip the call, and make it return this: a value, or minus an errno."""
        self.registers[_RESULT] = result
        self._become(-1)

    def replace(self, arguments: Mapping[int, int | bytes], call: str | None = None) -> None:
        """Make the call use other arguments, by position; the caller never sees them.

        Bytes are passed by address. Raises Postponed the first time that they need a place.
        """
        before = self.registers[:]
        address = self._scratch
        if not address and any(isinstance(value, bytes) for value in arguments.values()):
            self._map_scratch()
        for index, value in arguments.items():
            if isinstance(value, bytes):
                if len(value) > _PATH_MAX:
                    raise OSError("a path is too long for the sandbox")
                self.write(address, value)
                value, address = address, address + _PATH_MAX
            self.registers[_ARGUMENTS[index]] = value
        if call:
            self._become(NUMBERS[call])
        else:
            self.store()

        def restore() -> None:
            for position in (*_ARGUMENTS, _NUMBER):
                if position != _RESULT:
                    self.registers[position] = before[position]
            self.store()

        self.on_return.insert(0, restore)

    def call_first(
        self, call: str, arguments: Sequence[int], on_result: Callable[[int], None]
    ) -> None:
        """Turn the call into this one, then make the thread repeat its own. Raises Postponed."""
        at_entry = self.registers[:]
        for position, value in zip(_ARGUMENTS, arguments):
            self.registers[position] = value
        self._become(NUMBERS[call])

        def returned() -> None:
            on_result(self.result)
            self.repeat(at_entry)

        self.on_return[:] = [returned]
        raise Postponed

    def repeat(self, at_entry: list[int]) -> None:
        """As a call returns, make the thread start over with the registers that it had then."""
        self.registers = at_entry[:]
        self.registers[_COUNTER] -= _CALL_INSTRUCTION_BYTES
        if not _IS_ARM:
            self.registers[_RESULT] = at_entry[_NUMBER]
        self.store()

    def last_result(self) -> tuple[int, list[int], int]:
        """For an interrupted thread: the call that it is leaving, its arguments and its result."""
        self.load_call()
        if _IS_ARM:
            before = self.read(self.registers[_COUNTER] - 4, 4)
            self.number = self.number if before == b"\x01\x00\x00\xd4" else -1  # svc #0
        return self.number, self.arguments, self.result

    def forget_memory(self) -> None:
        """For an exec or an exit."""
        self._scratch = 0
        self.on_return.clear()
        if self.tid in _memories:
            os.close(_memories.pop(self.tid))

    def _map_scratch(self) -> None:
        """Below the stack pointer is no place to write: Go's stacks are small and packed."""

        def mapped(address: int) -> None:
            if address < 0:
                raise OSError(-address, "the tool has no memory left for the gate")
            self._scratch = address

        read_write, private_anonymous = 3, 0x22
        self.call_first("mmap", (0, 2 * _PATH_MAX, read_write, private_anonymous, -1, 0), mapped)

    def _become(self, call_number: int) -> None:
        """Store the registers, and make another call of this one."""
        if not _IS_ARM:
            self.registers[_NUMBER] = call_number
        self.store()
        if _IS_ARM:
            number = ctypes.c_int(call_number)
            vector = (ctypes.c_long * 2)(ctypes.addressof(number), ctypes.sizeof(number))
            if ptrace(_SET_REGISTERS, self.tid, _ARM_CALL_SET, ctypes.addressof(vector)):
                raise Gone

    def store(self) -> None:
        _registers[:] = self.registers  # type: ignore[assignment]
        if ptrace(_SET_REGISTERS, self.tid, _GENERAL_SET, _VECTOR_ADDRESS):
            raise Gone

    def _memory(self) -> int:
        if self.tid not in _memories:
            if len(_memories) >= _MAX_OPEN_MEMORIES:
                os.close(_memories.pop(next(iter(_memories))))
            try:
                _memories[self.tid] = os.open(f"/proc/{self.tid}/mem", os.O_RDWR)
            except (FileNotFoundError, ProcessLookupError) as error:
                raise Gone from error
        return _memories[self.tid]
