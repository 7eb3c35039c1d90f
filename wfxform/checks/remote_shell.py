"""One shell on another node, which gets its commands on standard input.

`ssh` joins its arguments for a shell and `srun` does not, so none are passed. A single shell also
costs a single job, and keeps every command on the same node.
"""

import os
import select
import shlex
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

_GRACE_S = 5.0


class RemoteShell:
    def __init__(self, commands_fd: int, answers_fd: int) -> None:
        self._commands_fd = commands_fd
        self._answers_fd = answers_fd

    def run(self, words: Sequence[str], directory: Path, limit_s: float) -> str:
        """All that the command printed. Raises OSError with that if it fails."""
        mark = f"ended-{os.urandom(8).hex()}"
        command = f"cd {shlex.quote(str(directory))} && {shlex.join(words)}"
        with suppress(BrokenPipeError):  # What the launcher printed says more.
            line = f"({command}) </dev/null 2>&1; echo {mark} $?\n"
            os.write(self._commands_fd, os.fsencode(line))
        answer, deadline = "", time.monotonic() + limit_s
        while not (mark in answer and answer.endswith("\n")):
            left_s = max(deadline - time.monotonic(), 0)
            if not select.select([self._answers_fd], [], [], left_s)[0]:
                raise OSError(f"no answer within {limit_s:g} s {answer.strip()}".strip())
            if not (block := os.read(self._answers_fd, 1 << 16)):
                raise OSError(answer.strip() or "the shell has ended")
            answer += block.decode(errors="replace")
        printed, _, status = answer.partition(mark)
        if status.split()[0] != "0":
            raise OSError(printed.strip() or f"{words[0]} failed")
        return printed


@contextmanager
def remote_shell(launcher: Sequence[str]) -> Iterator[RemoteShell]:
    process = subprocess.Popen(
        [*launcher, "sh"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert process.stdin and process.stdout
    with process.stdin, process.stdout:
        try:
            yield RemoteShell(process.stdin.fileno(), process.stdout.fileno())
        finally:
            for end in (process.stdin.close, process.terminate, process.kill):
                end()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_GRACE_S)
