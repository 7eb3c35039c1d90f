"""Labels in the words of an engine that chooses nodes. A site's options are added to, never
replaced.

Pegasus and Nextflow hand their jobs to such an engine, and pass these words on.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

from wfxform.model.labels import Steering


class NodeSize(NamedTuple):
    cores: int
    memory_mib: int


class Placement(ABC):
    """Each `name` is a task type's, and `site` the text of the options that its jobs have."""

    system: str
    """Names the files that `label` writes for it."""
    has_job_scripts = False

    def __init__(self, steering: Steering, notes: list[str]) -> None:
        self.steering, self._notes = steering, notes

    @abstractmethod
    def node_lines(self) -> str:
        """What the administrator applies to mark each node with its group."""

    def is_usable(self) -> bool:
        """False if the cluster in front of us would refuse these preferences."""
        return True

    def understands(self, site: str) -> bool:
        """Whether these options are written for this system."""
        return False

    def job_options(self, name: str, site: str) -> str:
        """The site's options and ours, on one line."""
        return site

    def job_lines(self, name: str, site: str) -> list[str]:
        """For a submit script that is written by hand, to put after the site's own lines."""
        return []

    def size_limit(self, name: str) -> NodeSize | None:
        """Above this, a task has to do without its preference."""
        return None

    def pod_settings(self, name: str) -> dict[str, object]:
        """For a system whose jobs are pods."""
        return {}
