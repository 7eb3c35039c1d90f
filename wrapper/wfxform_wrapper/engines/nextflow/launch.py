"""Run an early directory's `.command.run` as Nextflow's local executor would, and end it."""

from __future__ import annotations

import os
import signal
import subprocess
from contextlib import suppress

from wfxform_wrapper.engines.nextflow.task_files import RUNNER
from wfxform_wrapper.protocol.job import inherited_environment

_END_S = 30


class LocalLaunch:
    """Raises OSError if it cannot be started."""

    def __init__(self, control: str) -> None:
        with open(f"{control}/.command.log", "wb") as stream:
            self._process = subprocess.Popen(
                ["/bin/bash", "-ue", RUNNER],
                cwd=control,
                env=inherited_environment(),
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
            )

    def is_running(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            if self.is_running():
                os.killpg(self._process.pid, signal.SIGKILL)
                self._process.wait(_END_S)
