"""Run an early directory's `.command.run` as Nextflow's executor would, and end it."""

from __future__ import annotations

import os
import signal
import subprocess
from contextlib import suppress

from wfxform_wrapper.engines.nextflow.task_files import RUNNER
from wfxform_wrapper.protocol.job import inherited_environment

_COMMAND_S = 30


class EarlyLaunch:
    """Raises OSError if it cannot be started."""

    def __init__(self, control: str, executor: str) -> None:
        self._process = None
        self._job_id = ""
        log = f"{control}/.command.log"
        if executor == "slurm":
            options = ["--parsable", "--job-name=wfxform-early", "--mail-type=NONE", "-o", log]
            self._job_id = _call(["sbatch", *options, RUNNER], control).partition(";")[0].strip()
            return
        with open(log, "wb") as stream:
            self._process = subprocess.Popen(
                ["/bin/bash", "-ue", RUNNER],
                cwd=control,
                env=inherited_environment(),
                stdout=stream,
                stderr=stream,
                start_new_session=True,
            )

    def is_running_here(self) -> bool:
        return bool(self._process and self._process.poll() is None)

    def end(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            if self._job_id:
                _call(["scancel", "--quiet", self._job_id], "/")
            elif self._process and self.is_running_here():
                os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait(_COMMAND_S)


def _call(command: list[str], directory: str) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=directory,
            env=inherited_environment(),
            capture_output=True,
            timeout=_COMMAND_S,
        )
    except subprocess.TimeoutExpired as error:
        raise OSError(str(error)) from error
    if done.returncode:
        raise OSError(os.fsdecode(done.stderr).strip())
    return os.fsdecode(done.stdout)
