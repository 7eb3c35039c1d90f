"""Learn what `beforeScript`, `module`, `conda` and `spack` do to a task's environment.

Nextflow runs their lines once for the task, and those may count, fetch or delete something. So for
an early run they run behind the gate, which stops such a step, and only the shell's state is kept.
"""

from __future__ import annotations

import os
import shlex

from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.engines.nextflow.task_files import read_text
from wfxform_wrapper.options import Options
from wfxform_wrapper.protocol import records
from wfxform_wrapper.protocol.job import Job
from wfxform_wrapper.protocol.spool import Outcome, Spool
from wfxform_wrapper.protocol.start import start
from wfxform_wrapper.sandbox.directory import Sandbox
from wfxform_wrapper.templates import fill

_STATE = ".command.state"


def capture_environment(early_dir: EarlyDirectory, before: str) -> str | None:
    """Shell code that has the same effect on the environment. None ends the early run."""
    state = shlex.quote(f"{os.getcwd()}/{_STATE}")
    script = fill(__name__, "before_script.sh", before=before, state=state)
    spool = Spool(f"{early_dir.home}/before-script")
    try:
        job = Job(["/bin/bash", "-ec", script], (), ())
        job.is_rehearsal = True
        problem = start(spool, job, Options("start")) or _flaw(spool.sandbox(0))
        if not problem:
            return read_text(f"{spool.sandbox(0).work}/{_STATE}")
    finally:
        spool.cancel()
    reason = f"its beforeScript or environment cannot be set up early: {problem}"
    early_dir.spool.secure()
    early_dir.spool.close(Outcome(False, None, reason, 0.0))
    return None


def _flaw(sandbox: Sandbox) -> str:
    """The tool could miss a file that was made here, as in a new $TMPDIR, and still exit 0."""
    made = records.read(sandbox.manifest)
    if other := next((name for name in made if name != _STATE), None):
        return f'it makes "{other}"'
    return "" if made else "it ends its shell"
