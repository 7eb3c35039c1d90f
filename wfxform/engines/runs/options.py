"""How the user wants a workflow run."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from wfxform.model.labels import Knowledge, Steering
from wfxform.model.workflow import Task


class RunOptions(Struct, frozen=True, kw_only=True):
    slots: int
    input_dir: Path | None = None
    retries: int = 0
    """For tasks that state no number of their own."""
    gate: str | None = None
    """Overrides the gate that the workflow's starts ask for."""
    cleanup: bool = False
    split_arguments: bool = False
    on: str = "local"
    site_options: tuple[str, ...] = ()
    """For every job of a batch engine: sbatch options, or HTCondor submit commands."""
    steering: Steering | None = None
    """Labels for a batch engine. They replace those that the workflow holds."""
    learns_from: Knowledge | None = None
    """Online Tarema, beginning with this."""
    strict_order: bool = False
    """Online Tarema takes the least finished type first even when it has nothing to learn."""
    prefix: Callable[[Task], Sequence[str]] | None = None
    """Words to put before the command of a plain task or a finish."""
