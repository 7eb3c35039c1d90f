"""Run a profiled command once more, as an early run that is shown its late inputs as pipes.

It runs among links to the files that the first run found, and nothing of it is committed.
"""

import filecmp
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from wfxform.profiling.recording import Recording
from wfxform.profiling.trial_start import awaited, started, wrapped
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
        start = wrapped("start", [f"--spool={spool.path}", "--pipes"], lists, Path(root))
        environment = environment | {b"PWD": os.fsencode(work)}
        try:
            with started(start, command, work, environment) as (_, line):
                # By the time that the tool waits for an input, it has seen the pipe.
                for name in awaited(line, 30 + 10 * recording.traced_s):
                    spool.release(work, [name])
            sandbox = spool.sandbox(0)
            pairs = [(name, sandbox.place_of(name)) for name in made]
            pairs += [(stdout, sandbox.stdout)] * os.path.isfile(stdout)
            return "usage" in sandbox.result() and all(filecmp.cmp(*p, False) for p in pairs)
        except OSError:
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
