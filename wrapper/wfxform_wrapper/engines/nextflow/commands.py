"""`wfxform-wrap nextflow COMMAND`: what an overlay calls. None of it is for typing."""

from __future__ import annotations

import os
import shlex
import signal
import sys
from contextlib import suppress

from wfxform_wrapper import processes
from wfxform_wrapper.options import Options, UsageError


def dispatch(words: list[str]) -> int:
    if len(words) >= 6 and words[0] == "begin":
        return _begin(*words[1:])
    container = ""
    if len(words) > 1 and words[0] == "in-container":
        container, words = words[1], words[2:]
    if len(words) < 3 or words[0] not in ("before-script", "early", "adopt", "commit"):
        raise UsageError("`nextflow` is for the overlay that `wfxform transform` writes")
    from wfxform_wrapper.engines.nextflow import start_and_finish

    try:
        if words[0] == "adopt":
            return start_and_finish.adopt(words[1], words[2])
        from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory

        early_dir = EarlyDirectory(words[1], words[2])
        if words[0] == "early":
            start_and_finish.early(early_dir, words[3:], container)
            return 0
        if words[0] == "commit":
            return start_and_finish.commit(early_dir, container)
        from wfxform_wrapper.engines.nextflow.before_script import capture_environment

        if (state := capture_environment(early_dir, words[3])) is None:
            return start_and_finish.NOT_ADOPTED
        sys.stdout.buffer.write(os.fsencode(state))
        sys.stdout.flush()
    except Exception:  # noqa: BLE001 - no fault of ours may fail the task
        return start_and_finish.NOT_ADOPTED
    return 0


def hook(run: str, wrapper_in_shell: str) -> str:
    """The first part of a reducer's beforeScript. Nextflow's own launch stays the plain run, also
    on a node whose wrapper is missing or broken. Only an adoption that was begun replaces it.
    """
    from wfxform_wrapper.templates import fill

    return fill(__name__, "hook.sh", run=shlex.quote(run), wrapper=wrapper_in_shell)


def _begin(
    overlay: str, work: str, wrapper: str, local_runs: str, stub: str, *reducers: str
) -> int:
    """Print the hook, and leave a coordinator behind. Nextflow waits for no more than that."""
    nextflow = processes.identify(os.getppid())
    log = _log_of(os.getppid())
    if not log:
        return 1
    work = os.path.realpath(work)
    run = f"{work}/wf/run.{os.urandom(6).hex()}"
    os.makedirs(run, 0o700)
    os.write(1, os.fsencode(hook(run, wrapper)))
    if os.fork():
        return 0
    os.setsid()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that its early runs end too.
    for fd in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), fd)
    from wfxform_wrapper.engines.nextflow.coordinator import Coordinator, Settings

    given = dict(word.split("=") for word in reducers)
    timeout_s = float(given.pop("--timeout", Options("start").timeout_s))
    orders = {name: order == "completion" for name, order in given.items()}
    settings = Settings(
        overlay, work, shlex.split(wrapper), int(local_runs), stub == "true", orders, timeout_s
    )
    with open(log, "rb") as stream:
        Coordinator(settings, run).follow(stream, lambda: processes.is_alive(nextflow))
    return 0


def _log_of(pid: int) -> str | None:
    """`-log` and NXF_LOG_FILE can put it anywhere, but Nextflow has it open."""
    for fd in sorted(os.listdir(f"/proc/{pid}/fd"), key=int):
        with suppress(OSError):
            path = os.readlink(f"/proc/{pid}/fd/{fd}")
            if int(fd) > 2 and os.path.isfile(path) and not path.endswith(".jar"):
                with open(path, "rb") as stream:
                    if b" DEBUG nextflow.cli.Launcher - " in stream.read(200):
                        return path
    return None
