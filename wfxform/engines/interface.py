"""What an engine can do. Callers ask for a capability, never for a name.

An engine is a package whose `ENGINE` is an `Engine`. It sets the flags that hold for it, and
overrides the methods that go with them. `wfxform --help` loads every one, so the methods import
their work when they are called.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections import Counter
    from collections.abc import Callable, Mapping, Sequence
    from pathlib import Path

    from wfxform.engines.batch.system import BatchSystem
    from wfxform.engines.placement import Placement
    from wfxform.engines.runs.directory import RunDirectory
    from wfxform.engines.runs.options import RunOptions
    from wfxform.engines.runs.result import RunProgress, RunResult
    from wfxform.formats.source import Source
    from wfxform.model.cluster import EarlySlot, Overheads
    from wfxform.model.labels import Observation, Steering
    from wfxform.model.pipeline import Overlay
    from wfxform.model.profile import Profile
    from wfxform.model.record import Record
    from wfxform.model.summary import Summary
    from wfxform.model.workflow import Workflow
    from wfxform.planner.options import TransformOptions

    Watcher = Callable[[RunProgress], None]


class Engine:
    name: str

    early_slot: EarlySlot = "held"
    has_priorities = True
    """Among the tasks that are ready, it starts first those that a plan ranks highest."""
    overheads: Mapping[str, Any] = {}
    """Those fields of `model.cluster.Overheads` in which it differs from the local executor."""
    lent_overheads: Mapping[str, Any] = {}
    """Those that hold only where it lends slots, and so runs the tasks on its own machine."""
    interval_s = 0.0
    """It begins jobs only this often."""
    knows_tasks_ahead = True
    """Otherwise it finds a reducer by the first file that arrives for it, so it starts early only
    a task that collects the files of like producers, or that follows a stream.
    """
    has_containers = False
    """It runs a task, and its early run, in the container that the workflow names."""

    def split_costs(self, lends_slots: bool, machine_speed: float) -> Overheads:
        from msgspec.structs import replace

        from wfxform.model.cluster import WRAPPER_OVERHEADS

        own = {**self.overheads, **(self.lent_overheads if lends_slots else {})}
        return replace(WRAPPER_OVERHEADS, **own).at_speed(machine_speed)

    def usable_profile(self, shipped: Profile) -> Profile:
        """A profile of the catalogue, without the early work or streams that it would not get."""
        return shipped

    runs_workflows = False
    """`run --on NAME` takes it."""
    has_queue = False
    """Its jobs wait for one of several nodes, and go on when the client leaves."""

    def run(
        self,
        workflow: Workflow,
        directory: RunDirectory,
        options: RunOptions,
        watch: Watcher | None,
    ) -> RunResult:
        raise NotImplementedError

    def batch_system(self) -> BatchSystem:
        """Of an engine that `has_queue`."""
        raise NotImplementedError

    places_jobs = False
    """It chooses a node for each job, and labels can sway that choice."""

    def placement(self, steering: Steering, notes: list[str]) -> Placement:
        """`notes` is told what the cluster will not do for these labels."""
        raise NotImplementedError

    def site_options(self, configs: Sequence[Path], notes: list[str]) -> str | None:
        """The options that a site's configuration of this engine gives every job."""
        return None

    def label_files(self, placement: Placement, site_options: str) -> dict[str, str]:
        """By name, the files that make this engine pass labels on to the one that places jobs."""
        return {}

    kinds: tuple[str, ...] = ()
    """Those of `formats.kinds` that it reads."""

    def read(self, kind: str, source: Source, dag: Path | None) -> Record | None:
        """None for a kind that holds no tasks."""
        return None

    def summarise(self, kind: str, source: Source) -> Summary | None:
        """Of a kind that holds no tasks."""
        return None

    def read_observations(
        self, kind: str, source: Source, skipped: Counter[str]
    ) -> list[Observation] | None:
        """The finished tasks, for a kind that tells more of them than its record keeps."""
        return None

    def is_launch_directory(self, path: Path) -> bool:
        """Whether the engine ran there, and left a record that is not one file."""
        return False

    def read_launch_directory(self, path: Path, dag: Path | None) -> Record:
        raise NotImplementedError

    def is_pipeline(self, path: Path) -> bool:
        """Whether this is a program of the engine's, whose tasks are known only as it runs."""
        return False

    def transform_pipeline(self, path: Path, output: Path, options: TransformOptions) -> Overlay:
        raise NotImplementedError

    def can_profile(self, path: Path) -> bool:
        """Whether this directory holds finished tasks that can be run again."""
        return False

    def profile_run(self, path: Path, output: Path) -> tuple[list[Profile], list[str]]:
        """The profiles that were written, and notes on what was read."""
        raise NotImplementedError
