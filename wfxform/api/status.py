"""Say how a run stands."""

import os
from contextlib import nullcontext
from pathlib import Path

from wfxform.engines.control import status_of, wait_for
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.progress import progress_display
from wfxform.engines.runs.result import RunStatus


def status(
    directory: str | os.PathLike[str], *, wait: bool = False, progress: bool = False
) -> RunStatus:
    """How the run in `directory` stands, or with `wait`, how its jobs in a batch engine end.

    Once an engine's run is over, this also writes its `trace.json`.
    """
    if not wait:
        return status_of(RunDirectory(Path(directory)))
    with progress_display() if progress else nullcontext() as watch:
        return wait_for(RunDirectory(Path(directory)), watch)
