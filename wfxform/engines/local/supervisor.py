"""The parent of every task, so that none outlives the run.

The executor can be killed without warning, and a task's children can leave its process group.
So a small process of its own launches the tasks and, as their subreaper, inherits every orphan.
When its socket closes, for whatever reason, it ends all its descendants and exits.

This file runs as a script in the tasks' working directory, and imports only the standard
library. Messages are marshalled tuples behind a length:

    in    (environment,)                                                 once, first
          ("launch", task, program, argv, extra, stdin, stdout, stderr, has_slot_fd)
          ("stop", task)
    out   ("began", task, pid)        ("ended", task, status, time, why it could not begin)
"""

import ctypes
import marshal
import os
import select
import signal
import socket
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

SLOT_FD = 3
GRACE_S = 2.0
"""Between TERM and KILL."""
_PR_SET_CHILD_SUBREAPER = 36
_LENGTH_BYTES = 4
_WRITE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC

Message = tuple[Any, ...]


def pack(message: Message) -> bytes:
    body = marshal.dumps(message)
    return len(body).to_bytes(_LENGTH_BYTES) + body


def unpack(buffer: bytearray) -> Iterator[Message]:
    """Take every whole message off the front of `buffer`."""
    while len(buffer) >= (end := _LENGTH_BYTES + int.from_bytes(buffer[:_LENGTH_BYTES])):
        message = marshal.loads(buffer[_LENGTH_BYTES:end])
        del buffer[:end]
        yield message


def signal_group(leader: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)


class Supervisor:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._inbox = bytearray()
        self._outbox = bytearray()
        self._slot_fds: deque[int] = deque()
        self._environment: dict[str, str] = {}
        self._tasks: dict[int, str] = {}
        self._stopping: dict[int, tuple[float, bool]] = {}
        """For each process that was told to stop: its deadline, and whether it had KILL."""
        self._signals, notify = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(notify, warn_on_full_buffer=False)
        # A batch system signals every process of a job. The executor says when to go.
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())

    def serve(self) -> None:
        """Returns when the executor has gone."""
        while True:
            deadline = min(self._stopping.values(), default=None)
            self._wait(deadline and deadline[0], listen=True)
            self._reap()
            self._escalate()
            with suppress(BlockingIOError):
                data, fds, _, _ = socket.recv_fds(self._channel, 1 << 16, 8)
                if not data:
                    return
                for fd in fds:
                    os.set_inheritable(fd, False)
                self._slot_fds.extend(fds)
                self._inbox += data
            for message in unpack(self._inbox):
                self._obey(message)
            if self._outbox:
                with suppress(BlockingIOError):
                    del self._outbox[: self._channel.send(self._outbox)]

    def end_everything(self) -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            deadline = time.monotonic() + GRACE_S
            signalled: set[int] = set()
            while self._reap() and time.monotonic() < deadline:
                for pid in _descendants():
                    if pid in signalled:
                        continue
                    signalled.add(pid)
                    with suppress(ProcessLookupError, PermissionError):
                        os.kill(pid, number)
                self._wait(deadline, listen=False)

    def _wait(self, deadline: float | None, *, listen: bool) -> None:
        poller = select.poll()
        poller.register(self._signals, select.POLLIN)
        if listen:
            poller.register(self._channel, select.POLLIN | (select.POLLOUT if self._outbox else 0))
        poller.poll(None if deadline is None else max(0.0, deadline - time.monotonic()) * 1000)
        with suppress(BlockingIOError):
            os.read(self._signals, 1 << 16)

    def _obey(self, message: Message) -> None:
        match message:
            case (environment,):
                self._environment = environment
            case ("stop", task):
                for pid in [pid for pid, owner in self._tasks.items() if owner == task]:
                    signal_group(pid, signal.SIGTERM)
                    self._stopping.setdefault(pid, (time.monotonic() + GRACE_S, False))
            case ("launch", task, *details):
                try:
                    pid = self._spawn(*details)
                except OSError as error:
                    status = 127 if isinstance(error, FileNotFoundError) else 126
                    self._report_end(task, status, f"{error.filename}: {error.strerror}")
                else:
                    self._tasks[pid] = task
                    self._outbox += pack(("began", task, pid))

    def _spawn(
        self,
        program: str,
        argv: tuple[str, ...],
        extra: tuple[tuple[str, str], ...],
        stdin: str,
        stdout: str,
        stderr: str,
        has_slot_fd: bool,
    ) -> int:
        with ExitStack() as opened:

            def lend(fd: int) -> int:
                opened.callback(os.close, fd)
                return fd

            fds = {SLOT_FD: lend(self._slot_fds.popleft())} if has_slot_fd else {}
            fds[1] = lend(os.open(stdout, _WRITE, 0o666))
            fds[2] = fds[1] if stderr == stdout else lend(os.open(stderr, _WRITE, 0o666))
            fds[0] = lend(os.open(stdin, os.O_RDONLY))
            return os.posix_spawn(
                program,
                argv,
                self._environment | dict(extra),
                file_actions=[(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in fds.items()],
                setsid=True,
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these two.
            )

    def _reap(self) -> bool:
        """Whether any child is left."""
        try:
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                task = self._tasks.pop(ended.si_pid, None)
                if task is not None:
                    # Until the leader is reaped, its number cannot pass to another group.
                    signal_group(ended.si_pid, signal.SIGKILL)
                status = os.waitstatus_to_exitcode(os.waitpid(ended.si_pid, 0)[1])
                self._stopping.pop(ended.si_pid, None)
                if task is not None:
                    self._report_end(task, status)
        except ChildProcessError:
            return False
        return True

    def _escalate(self) -> None:
        now = time.monotonic()
        for pid, (deadline, killed) in list(self._stopping.items()):
            if deadline > now:
                continue
            if killed:  # It is stuck in the kernel, and the run must not hang with it.
                del self._stopping[pid]
                self._report_end(self._tasks.pop(pid), -signal.SIGKILL.value)
            else:
                signal_group(pid, signal.SIGKILL)
                self._stopping[pid] = (now + GRACE_S, True)

    def _report_end(self, task: str, status: int, problem: str = "") -> None:
        self._outbox += pack(("ended", task, status, time.monotonic(), problem))


def _descendants() -> list[int]:
    """Their ids, parents first."""
    children: dict[int, list[int]] = {}
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{entry}/stat", "rb") as stat:
            parent = int(stat.read().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(entry))
    found = children.pop(os.getpid(), [])
    for pid in found:
        found.extend(children.pop(pid, ()))
    return found


def main(channel_fd: int, lock_fd: int) -> None:
    """The lock is held until the last task is gone, which is what the next run waits for."""
    os.set_inheritable(channel_fd, False)
    os.set_inheritable(lock_fd, False)
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    channel = socket.socket(fileno=channel_fd)
    channel.setblocking(False)
    supervisor = Supervisor(channel)
    try:
        with suppress(ConnectionError):
            supervisor.serve()
    finally:
        supervisor.end_everything()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
