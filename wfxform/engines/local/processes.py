"""The executor's side of the supervisor: launch tasks, stop them, and hear when they end."""

import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from wfxform.engines.local import supervisor
from wfxform.model.workflow import TaskId


class Exit(Struct, frozen=True, gc=False):
    task: TaskId
    status: int
    at: float
    """On the monotonic clock."""
    problem: str
    """Why the program could not be launched, if so."""


class TaskCommand(Struct, frozen=True, gc=False):
    """Relative paths count from the working directory."""

    program: str
    argv: tuple[str, ...]
    environment: tuple[tuple[str, str], ...]
    stdin: str
    stdout: str
    stderr: str


class SupervisorLost(OSError):
    def __init__(self) -> None:
        super().__init__(
            "The process that launches the tasks was killed. Run the same command to resume."
        )


class Processes:
    """Readable, to a selector, when `exits` has something to say."""

    def __init__(self, work: Path, environment: Mapping[str, str], lock_fd: int) -> None:
        self._channel, theirs = socket.socketpair()
        with theirs:
            fds = (theirs.fileno(), lock_fd)
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__, *map(str, fds)],
                cwd=work,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=fds,
                start_new_session=True,
            )
        self._inbox = bytearray()
        self._leaders: dict[TaskId, int] = {}
        self._send((dict(environment),))

    def fileno(self) -> int:
        return self._channel.fileno()

    def launch(self, task: TaskId, command: TaskCommand, slot: socket.socket | None = None) -> None:
        """The process finds `slot` at `supervisor.SLOT_FD`."""
        streams = (command.stdin, command.stdout, command.stderr)
        what = (command.program, command.argv, command.environment)
        self._send(("launch", task, *what, *streams, slot is not None), slot)

    def stop(self, task: TaskId) -> None:
        """TERM, and KILL if need be. The task's exit is reported within seconds."""
        self._send(("stop", task))

    def exits(self) -> list[Exit]:
        try:
            data = self._channel.recv(1 << 16)
        except ConnectionError as error:
            raise SupervisorLost from error
        if not data:
            raise SupervisorLost
        self._inbox += data
        exits = []
        for kind, task, *details in supervisor.unpack(self._inbox):
            if kind == "began":
                self._leaders[task] = details[0]
            else:
                self._leaders.pop(task, None)
                exits.append(Exit(task, *details))
        return exits

    def close(self) -> None:
        """Returns when every task, and everything that they started, has ended."""
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)  # A fork of the caller may hold a copy.
        self._channel.close()
        with suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(5 * supervisor.GRACE_S)
        if self._supervisor.returncode != 0:
            for leader in self._leaders.values():
                supervisor.signal_group(leader, signal.SIGKILL)

    def _send(self, message: supervisor.Message, slot: socket.socket | None = None) -> None:
        data = supervisor.pack(message)
        try:
            if slot:
                data = data[socket.send_fds(self._channel, [data[:1]], [slot.fileno()]) :]
            self._channel.sendall(data)
        except ConnectionError as error:
            raise SupervisorLost from error
