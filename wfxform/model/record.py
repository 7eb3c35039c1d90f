"""What a user already has: a workflow description, or the record of one of its runs.

What the source does not state is None, and what could not be used is counted.
"""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from wfxform.model.cluster import EarlySlot
from wfxform.model.errors import BadInput
from wfxform.model.trace import Trace
from wfxform.model.workflow import TaskId, Workflow


class RecordedMachine(Struct, frozen=True):
    name: str
    cores: int | None = None
    memory_bytes: int | None = None


class Record(Struct, frozen=True, kw_only=True):
    kind: str
    """The format: dax, wfformat, pegasus, nextflow, kickstart, pegasus-submit or run."""
    workflow: Workflow
    is_description: bool = False
    """It is the workflow as its author wrote it, and no record of a run."""
    transformed_as: Literal["workflow", "pipeline"] | None = None
    """What `transform` takes to change it. None if `transform` cannot."""
    engine: str | None = None
    """What ran it, in lower case."""
    early_slot: EarlySlot | None = None
    """Set where the record shows that the engine was not used in its usual way."""
    version: str | None = None
    """The format's version, as the file states it."""
    makespan_s: float | None = None
    """As recorded, never computed from the graph."""
    started_at: str | None = None
    is_cut_short: bool = False
    """The run failed, was stopped or is still under way, so tasks may be missing."""
    has_edges: bool = True
    """False when the source says nothing of dependencies. The tasks are then not independent."""
    edges_remedy: str = "Give the whole submit directory, with its .dag file."
    """How the user can supply them."""
    machines: tuple[RecordedMachine, ...] = ()
    trace: Trace | None = None
    """Present when the source records when each task started."""
    skipped: Mapping[str, int] = {}
    """How many rows, edges or values were left out, by reason."""
    notes: tuple[str, ...] = ()
    """What was assumed or derived, in sentences for the user."""
    workflow_file: str | None = None
    """The file that was run, where the record names it. It may have changed since."""
    engine_jobs: frozenset[TaskId] = frozenset()
    """The tasks that the engine added for staging and cleanup."""
    users_jobs: "Record | None" = None
    """Where the engine adds and renames jobs: this run with only the user's, under their ids."""

    @property
    def for_planning(self) -> "Record":
        return self.users_jobs or self

    @property
    def cores(self) -> int | None:
        """The size of the recorded cluster, if every machine's is known."""
        counts = [machine.cores for machine in self.machines if machine.cores]
        return sum(counts) if counts and len(counts) == len(self.machines) else None

    @property
    def plain_makespan_s(self) -> float | None:
        """The makespan, if this is a whole run in one go, with no early start."""
        trace = self.trace
        is_other = trace and (trace.is_split or trace.reused or trace.failed)
        return None if is_other or self.is_cut_short else self.makespan_s

    def graph(self) -> Workflow:
        """The workflow, for any use that depends on its edges."""
        if self.has_edges:
            return self.workflow
        problem = "the edges are missing: this record does not say which task waits for which."
        raise BadInput(f"{problem} {self.edges_remedy}", self.workflow.source)
