"""Add early start to a command line of Nextflow's."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from wfxform.engines.nextflow.overlay import CONFIG, overlay_text
from wfxform.model.errors import BadInput
from wfxform_wrapper.cli import command_prefix

# Those of Nextflow's own options, before its command, that take a value.
_VALUED = ("-c", "-config", "-C", "-log", "-syslog", "-trace", "-debug")


def find_nextflow() -> str:
    if not (program := shutil.which("nextflow")):
        raise BadInput("nextflow is not on PATH. Install it, or load its module.")
    return os.path.abspath(program)


def with_early_start(arguments: Sequence[str], launch: Path) -> list[str]:
    """The whole command, to be run in `launch`. It writes the overlay that the command names."""
    program, at = find_nextflow(), 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 1 + (arguments[at] in _VALUED)
    # Nextflow takes any word that is none of its commands for the pipeline to run.
    command = arguments[at] if at < len(arguments) else ""
    if command != "run" and not (command.endswith(".nf") or "/" in command):
        return [program, *arguments]
    config = Path(os.environ.get("NXF_CACHE_DIR") or ".nextflow", "wfxform", CONFIG)
    path = launch.absolute() / config
    draft = path.with_name(f"{CONFIG}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(os.fsencode(overlay_text(path.parent, command_prefix())))
        draft.rename(path)
    except OSError as error:
        print(f"wfxform: this run has no early start: {error}", file=sys.stderr)
        return [program, *arguments]
    # With -C, Nextflow reads no other config. Ours comes first, so that a user's overlay wins.
    option = "-C" if "-C" in arguments[:at] else "-c"
    return [program, option, str(config), *arguments]
