"""`wfxform-wrap nextflow COMMAND`: what an overlay calls. None of it is for typing."""

from __future__ import annotations

import os
import shlex
import sys

from wfxform_wrapper.options import UsageError


def dispatch(words: list[str]) -> int:
    if len(words) >= 6 and words[0] == "begin":
        return _refuse_older_overlay(words[1], words[6:])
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


def _refuse_older_overlay(overlay: str, reducers: list[str]) -> int:
    """It prints no hook, so the run is a plain one. Its users look for the reason here."""
    import json

    reason = "this overlay is from an older wfxform; run `wfxform transform` again"
    names = (word.partition("=")[0] for word in reducers if not word.startswith("--"))
    outcomes = [{"task": name, "adopted": False, "reason": reason} for name in names]
    with open(f"{overlay}/outcomes.json", "w") as stream:
        json.dump({"version": 1, "gathers": outcomes}, stream, indent=1)
    return 0
