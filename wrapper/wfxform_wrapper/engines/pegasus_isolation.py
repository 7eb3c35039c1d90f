"""Notice that the engine has put a start where no release can reach it.

The options that do this are given to Pegasus's planner, after the workflow was transformed.
"""

from __future__ import annotations

import os

from wfxform_wrapper import processes

TIE_VARIABLE = "PEGASUS_WFXFORM_TIE"
SCRATCH_VARIABLE = "PEGASUS_WFXFORM_SCRATCH"
"""For the jobs of a split under `nonsharedfs`: the site's shared scratch, percent-encoded."""


def has_own_directory() -> bool:
    return "pegasus_lite_start_dir" in os.environ


def staging_directory() -> str:
    """Where this job's files are staged from and to, if it can see that directory."""
    if not (SCRATCH_VARIABLE in os.environ and has_own_directory()):
        return ""
    from wfxform_wrapper.engines.pegasus_lite import find_staging_directory

    return find_staging_directory(os.environ[SCRATCH_VARIABLE])


def leave_tie() -> None:
    """HTCondor holds a job that lacks an output to copy back, even an optional one."""
    if has_own_directory() and (tie := os.environ.get(TIE_VARIABLE)):
        open(tie, "a").close()


def why_isolated() -> str:
    if has_own_directory() and not staging_directory():
        return "Pegasus gave this job a directory of its own, and no shared scratch"
    if "PEGASUS_WF_UUID" in os.environ and any(
        processes.program_of(pid) == "pegasus-cluster" for pid in processes.ancestors()
    ):
        return "Pegasus clustered this job, so its producers may be waiting for it to end"
    return ""
