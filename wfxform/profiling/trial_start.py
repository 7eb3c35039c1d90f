"""Launch an early run for a trial, and hear which inputs its tool waits for."""

import os
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol.arrivals import COULD_GO_ON

_GRACE_S = 5.0


def wrapped(
    verb: str, options: Iterable[str], lists: Mapping[str, Iterable[str]], folder: Path
) -> list[str]:
    """The wrapper's command, up to its `--`. `lists` gives the values of repeated options."""
    path = folder / f"{verb}.args"
    path.write_text(
        "".join(f"--{flag}={quote(os.fsencode(v))}\n" for flag in lists for v in lists[flag])
    )
    return [*command_prefix(), verb, *options, "--encoded", f"@{path}"]


@contextmanager
def started(
    start: Sequence[str],
    command: Sequence[str],
    work: Path,
    environment: Mapping[str, str] | Mapping[bytes, bytes],
    log: IO[bytes] | None = None,
) -> Iterator[tuple[subprocess.Popen[bytes], socket.socket]]:
    """Gives the start's process and its slot socket. On leaving, the process is ended."""
    line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with line:
        with theirs:
            process = subprocess.Popen(
                [*start, f"--slot-fd={theirs.fileno()}", "--", *command],
                cwd=work,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log or subprocess.DEVNULL,
                stderr=log or subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        try:
            yield process, line
        finally:
            for end in (process.terminate, process.kill):
                end()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_GRACE_S)


def awaited(line: socket.socket, limit_s: float) -> Iterator[str]:
    """Each input that the tool blocks on, until the early run ends or time is up.

    The start gets its slot back at once, so only the gate holds the tool. It then names the input
    again for as long as it waits.
    """
    deadline = time.monotonic() + limit_s
    with suppress(TimeoutError, ConnectionError):
        while (left_s := deadline - time.monotonic()) > 0:
            line.settimeout(left_s)
            if not (name := os.fsdecode(line.recv(1 << 16))):
                return
            if name != COULD_GO_ON:
                line.send(b"!", socket.MSG_NOSIGNAL)
                yield name
