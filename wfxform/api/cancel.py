"""End a run in a batch engine."""

import os
from pathlib import Path

from wfxform.engines.control import cancel_run
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.result import RunStatus


def cancel(directory: str | os.PathLike[str]) -> RunStatus:
    """Remove the run's jobs from their engine, and wait until they are gone.

    Finished tasks are kept, so that running the workflow again resumes it.
    """
    return cancel_run(RunDirectory(Path(directory)))
