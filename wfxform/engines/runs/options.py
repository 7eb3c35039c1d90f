"""How the user wants a workflow run."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from wfxform.model.labels import Knowledge, Steering
from wfxform.model.workflow import Task

RUN_STRATEGIES = ("predictive", "online-tarema", "online-tarema-strict")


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
    strategy: str | None = None
    """One of `RUN_STRATEGIES`."""
    learns_from: Knowledge | None = None
    """What the strategy begins with."""
    benchmarks: bool = False
    """Whether to measure the nodes first, if their speeds are not known."""
    prefix: Callable[[Task], Sequence[str]] | None = None
    """Words to put before the command of a plain task or a finish."""
