"""All that wfxform needs of a batch system."""

import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from wfxform.engines.batch.job_files import JobFiles
from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.batch.scheduler import Refused, Scheduler
from wfxform.engines.registry import RUNNERS
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.labels import HOST_NAME, NodeGroup

if TYPE_CHECKING:
    from wfxform.engines.batch.queue_editor import QueueEditor
    from wfxform.engines.batch.submission import Submission

NODES_PATIENCE_S = 30.0
NODE_JOB = BatchJob(task="benchmark", name="benchmark")
"""The needs of a job that `submit_to_node` sends."""


class EngineNode(NamedTuple):
    name: str
    cores: int
    marks: frozenset[str]
    """What the administrator has marked it with."""


class BatchSystem(ABC):
    commands: tuple[str, ...]
    """The programs that a run calls."""
    nodes_command: str

    @abstractmethod
    def check_site_options(self, site_options: Sequence[str]) -> None: ...

    @abstractmethod
    def scheduler(self, submission: "Submission", job_files: JobFiles) -> Scheduler: ...

    @abstractmethod
    def queue_editor(
        self, submission: "Submission", job_files: JobFiles, cores: Mapping[str, int]
    ) -> "QueueEditor":
        """`cores` is by node."""

    def environment_to_store(self, environment: Mapping[str, str]) -> dict[str, str] | None:
        """What the workers must read from a file. None if the system hands it on itself."""
        return None

    @abstractmethod
    def nodes(self, site_options: Sequence[str]) -> list[EngineNode]:
        """Those that can take a job with these options."""

    @abstractmethod
    def mark_of(self, group: NodeGroup) -> str: ...

    @abstractmethod
    def submit_to_node(
        self, node: str, name: str, folder: Path, site_options: Sequence[str]
    ) -> None:
        """Run the script `job` of `folder` there, with the node as its argument."""

    @abstractmethod
    def cancel_named(self, name: str, folder: Path) -> None: ...


def system_of(engine: str) -> BatchSystem:
    return RUNNERS[engine].batch_system()


def require_commands(engine: str, commands: Sequence[str]) -> None:
    for command in commands:
        if not shutil.which(command):
            raise BadInput(f"{command} is not on PATH. Run this where you submit {engine} jobs.")


def list_nodes(engine: str, site_options: Sequence[str] = ()) -> list[EngineNode]:
    system = system_of(engine)
    require_commands(engine, [system.nodes_command])
    try:
        nodes = system.nodes(site_options)
    except Refused as error:
        raise TaskFailed(f"The nodes cannot be listed ({error}).") from error
    return sorted({n.name: n for n in nodes if re.match(HOST_NAME, n.name)}.values())
