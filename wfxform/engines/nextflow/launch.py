"""Run a pipeline under Nextflow, and read how its reducers fared."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from wfxform.engines.nextflow.command_line import find_nextflow
from wfxform.engines.nextflow.outcomes import OUTCOMES, read_outcomes
from wfxform.model.errors import TaskFailed
from wfxform.model.trace import EarlyRun

_LIMIT_S = 3600


def run_pipeline(main: Path, launch: Path, slots: int, arguments: Sequence[str]) -> float:
    """Returns the seconds that the whole command took."""
    launch.mkdir(parents=True)
    (launch / "nextflow.config").write_text(
        f"executor.cpus = {slots}\nexecutor.queueSize = {slots}\n"
    )
    began = time.monotonic()
    try:
        done = subprocess.run(
            [find_nextflow(), "-q", "run", str(main), *arguments],
            cwd=launch,
            env=os.environ | {"NXF_OFFLINE": "true"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_LIMIT_S,
        )
    except subprocess.TimeoutExpired:
        raise TaskFailed(f"Nextflow did not end within {_LIMIT_S} s.") from None
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()[:2000]
        raise TaskFailed(f"Nextflow ended with status {done.returncode}:\n{said}")
    return time.monotonic() - began


def early_runs(overlay: Path) -> tuple[EarlyRun, ...]:
    """How the reducers fared in the last run with this overlay."""
    outcomes = read_outcomes(overlay / OUTCOMES)
    return tuple(
        EarlyRun(o.task, o.adopted, "ptrace" if o.adopted else None, o.reason) for o in outcomes
    )
