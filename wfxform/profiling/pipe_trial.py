"""Run a profiled command once more, as an early run that is shown its late inputs as pipes.

It runs among links to the files that the first run found, and nothing of it is committed.
"""

import filecmp
import os
import socket
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from wfxform.profiling.recording import Recording
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol.arrivals import COULD_GO_ON
from wfxform_wrapper.protocol.spool import Spool


def agrees_as_pipe(
    command: Sequence[str],
    environment: dict[bytes, bytes],
    recording: Recording,
    inputs: Sequence[str],
    late: Sequence[str],
    scratch: str,
) -> bool:
    """The command's directory and streams are this process's."""
    stdout, stderr = (os.path.realpath(f"/proc/self/fd/{fd}") for fd in (1, 2))
    touched = {
        os.path.relpath(path): events
        for path, events in recording.files.items()
        if path.startswith(f"{recording.workdir}/") and path not in (stdout, stderr)
    }
    made = [name for name, f in touched.items() if f.changed and os.path.isfile(name)]
    found = [name for name, events in touched.items() if events.existed and not events.changed]
    with TemporaryDirectory(dir=scratch) as root:
        work, spool = Path(root, "work"), Spool(Path(root, "spool"))
        _link([*inputs, *found], [os.path.dirname(name) for name in made], work, recording)
        stdin = [name for name in inputs if os.path.samefile(name, "/proc/self/fd/0")][:1]
        lists = {"input": late, "growing": late, "ready": set(inputs) - set(late), "stdin": stdin}
        words = (f"--{flag}={quote(os.fsencode(v))}\n" for flag in lists for v in lists[flag])
        Path(root, "options").write_text("".join(words))
        start = [*command_prefix(), "start", f"--spool={spool.path}", "--pipes", "--encoded"]
        limit_s = 30 + 10 * recording.traced_s
        try:
            _serve([*start, f"@{root}/options"], command, environment, work, spool, limit_s)
            sandbox = spool.sandbox(0)
            pairs = [(name, sandbox.place_of(name)) for name in made]
            pairs += [(stdout, sandbox.stdout)] * os.path.isfile(stdout)
            return "usage" in sandbox.result() and all(filecmp.cmp(*p, False) for p in pairs)
        except (OSError, subprocess.TimeoutExpired):
            return False
        finally:
            spool.cancel()


def _link(names: Sequence[str], folders: Sequence[str], work: Path, recording: Recording) -> None:
    work.mkdir()
    for folder in folders:
        events = recording.files.get(os.path.abspath(folder))
        if not events or events.existed:
            (work / folder).mkdir(parents=True, exist_ok=True)
    for name in names:
        if not os.path.isabs(name) and not name.startswith("..") and os.path.lexists(name):
            place = work / name
            if not any(above.is_symlink() for above in place.parents):
                place.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    place.symlink_to(os.path.abspath(name))


def _serve(
    start: list[str],
    command: Sequence[str],
    environment: dict[bytes, bytes],
    work: Path,
    spool: Spool,
    limit_s: float,
) -> None:
    """Each input is released when the tool waits for it, by when it has seen the pipe."""
    line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with line:
        with theirs:
            process = subprocess.Popen(
                [*start, f"--slot-fd={theirs.fileno()}", "--", *command],
                cwd=work,
                env=environment | {b"PWD": os.fsencode(work)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        line.settimeout(limit_s)
        while name := os.fsdecode(line.recv(1 << 16)):
            if name != COULD_GO_ON:
                spool.release(work, [name])
                line.send(b"!", socket.MSG_NOSIGNAL)
        process.wait(limit_s)
