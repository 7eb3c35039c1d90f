"""Run Nextflow with early start."""

from collections.abc import Sequence
from pathlib import Path

from wfxform.engines.nextflow.command_line import with_early_start
from wfxform.model.arguments import PathLike


def nextflow_command(arguments: Sequence[str], launch: PathLike = ".") -> list[str]:
    """The command that is `nextflow ARGUMENTS` with early start, if it is run in `launch`."""
    return with_early_start(arguments, Path(launch))
