"""Notice that the engine has put a start where no release can reach it.

The options that do this are given to Pegasus's planner, after the workflow was transformed.
"""

from __future__ import annotations

import os

from wfxform_wrapper import processes

TIE_VARIABLE = "PEGASUS_WFXFORM_TIE"


def _has_own_directory() -> bool:
    return "pegasus_lite_start_dir" in os.environ


def leave_tie() -> None:
    """HTCondor holds a job that lacks an output to copy back, even an optional one."""
    if _has_own_directory() and (tie := os.environ.get(TIE_VARIABLE)):
        open(tie, "a").close()


def why_isolated() -> str:
    if _has_own_directory():
        return "Pegasus gave this job a directory of its own; early start needs sharedfs"
    if "PEGASUS_WF_UUID" in os.environ and any(
        processes.program_of(pid) == "pegasus-cluster" for pid in processes.ancestors()
    ):
        return "Pegasus clustered this job, so its producers may be waiting for it to end"
    return ""
