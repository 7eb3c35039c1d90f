"""Run a command under the tracer, and store its recording.

It is a program of its own because a tracer waits for any child, which no library call may do.
The command keeps this process's streams, directory and environment, and gives it its status.
"""

import os
import pickle
import signal
import stat
import sys
import time
from contextlib import suppress

from msgspec.structs import replace

from wfxform.profiling.confinement import Confinement
from wfxform.profiling.file_tracker import FileTracker
from wfxform.profiling.positions import PositionSampler
from wfxform.profiling.private_copies import PrivateCopies
from wfxform.profiling.recording import SHADOW_FOLDER, Recording
from wfxform.profiling.streaming import needs_a_trial
from wfxform.profiling.usage import UsageMeter
from wfxform_wrapper import linux
from wfxform_wrapper.errors import Unavailable
from wfxform_wrapper.processes import has_unreaped_children
from wfxform_wrapper.protocol.job import execute, inherited_environment
from wfxform_wrapper.sandbox.tool import STRAGGLER_GRACE_S
from wfxform_wrapper.tracer.loop import Tracer


def record(command: list[str], confinement: Confinement, is_moved: bool = False) -> Recording:
    meter = UsageMeter()
    if is_moved:
        from wfxform.profiling.directory_tracker import DirectoryTracker

        tracker: FileTracker = DirectoryTracker(meter.on_exit, confinement, script=command[-1])
    else:
        tracker = FileTracker(meter.on_exit, confinement)
    environment, workdir = inherited_environment(), os.getcwd()
    began = time.perf_counter()
    tracer = Tracer(tracker, lambda: execute(command, environment))
    meter.watch(tracer.pid, lambda: list(tracer.tracees))
    sampler = PositionSampler(tracker.files, lambda: list(tracer.tracees), tracker.clock_s)
    while tracer.status is None:
        tracer.step()
    sampler.stop()
    left_running = not _await_stragglers(tracer)
    traced_s = time.perf_counter() - began
    usage = meter.total(tracker.now_s)
    for path, events in tracker.files.items():
        if events.changed or events.written_bytes:
            with suppress(OSError):
                status = os.lstat(confinement.shadow.place_of(path))
                events.size_bytes, events.is_directory = (
                    status.st_size,
                    stat.S_ISDIR(status.st_mode),
                )
    return Recording(
        tracer.status,
        workdir,
        sorted(confinement.temporaries.roots),
        usage,
        traced_s,
        tracker.files,
        tracker.obstacle() or ("the tool leaves processes running" if left_running else None),
        confinement.has_denied,
    )


def _await_stragglers(tracer: Tracer) -> bool:
    """False if some are still there when a gate would give up. They end with this process."""
    deadline = time.monotonic() + STRAGGLER_GRACE_S
    while time.monotonic() < deadline:
        if not tracer.step(0):
            if not tracer.tracees and not has_unreaped_children():
                return True
            time.sleep(0.0005)
    return False


def main(output: str, *command: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    linux.signal_when_orphaned(signal.SIGKILL, os.getppid())
    with open(f"{output}.limits", "rb") as limits:
        inputs, is_rerun, as_pipes, is_moved = pickle.load(limits)
    shadow = PrivateCopies(os.path.join(os.path.realpath(os.path.dirname(output)), SHADOW_FOLDER))
    try:
        recording = record(list(command), Confinement(shadow, inputs, is_rerun), is_moved)
    except Unavailable as reason:
        sys.exit(f"wfxform cannot trace commands on this machine: {reason}")
    late = [recording.files.get(os.path.realpath(name)) for name in as_pipes]
    is_plain = not (recording.status or recording.reaches_out or shadow.paths)
    if is_plain and needs_a_trial([*filter(None, late)], recording.usage.runtime_s):
        from wfxform.profiling.pipe_trial import agrees_as_pipe

        scratch, environment = os.path.dirname(output), inherited_environment()
        agrees = agrees_as_pipe(command, environment, recording, inputs, as_pipes, scratch)
        recording = replace(recording, agrees_as_pipe=agrees)
    with open(output, "wb") as stream:
        pickle.dump(recording, stream)
    os._exit(recording.status if recording.status >= 0 else 128 - recording.status)
