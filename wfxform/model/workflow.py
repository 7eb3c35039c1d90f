"""A workflow as every engine understands it: tasks, the files they use, and edges.

What a source does not state is None, never a guess.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from wfxform.model.errors import BadInput
from wfxform.model.resources import Consumption

if TYPE_CHECKING:
    from networkx import DiGraph

TaskId = str
Role = Literal["plain", "start", "release", "finish"]


class FileUse(Struct, frozen=True, gc=False):
    """One task's mention of a file, named relative to the working directory."""

    name: str
    size_bytes: int | None = None
    optional: bool = False
    stage_out: bool = False


class Executable(Struct, frozen=True):
    """The program behind a task. `path` is as the catalog wrote it, `${VAR}` included."""

    path: str
    staged_name: str | None = None
    """Set when the engine copies the program into the working directory under this name."""
    requires: tuple["Executable", ...] = ()
    container: str | None = None

    @property
    def command(self) -> str:
        """How a process in the working directory names the program."""
        return f"./{self.staged_name}" if self.staged_name else self.path


class Task(Struct, frozen=True, gc=False):
    """One job. `name` is its type, which tasks that run the same tool share."""

    id: TaskId
    name: str
    inputs: tuple[FileUse, ...] = ()
    outputs: tuple[FileUse, ...] = ()
    arguments: tuple[str, ...] = ()
    """As written, `${VAR}` included."""
    executable: Executable | None = None
    environment: tuple[tuple[str, str], ...] = ()
    stdin: str | None = None
    stdout: str | None = None
    stderr: str | None = None
    priority: int | None = None
    """Among ready tasks the highest goes first; None counts as 0."""
    retries: int | None = None
    cores: int = 1
    memory_bytes: int | None = None
    runtime_s: float | None = None
    condor: tuple[tuple[str, str], ...] = ()
    """Its HTCondor submit commands, with keys in lower case, but for `priority`."""
    role: Role = "plain"
    reducer: TaskId | None = None
    """For a start, release or finish: the id of the task that was split."""
    is_subworkflow: bool = False
    unsplittable: str | None = None
    """Why the engine could not run this task behind the wrapper, if so."""
    line: int | None = None
    consumption: Consumption | None = None
    """What a recorded run measured, beside the runtime."""
    ran_in_container: bool = False
    has_ordered_inputs: bool = False
    """The tool knew them by other names, so they are listed as its command or a glob gave them."""

    @property
    def is_in_container(self) -> bool:
        return self.ran_in_container or bool(self.executable and self.executable.container)

    @property
    def is_added(self) -> bool:
        """Added jobs never decide a workflow's status."""
        return self.role in ("start", "release")


class Workflow(Struct, frozen=True, dict=True):
    """Tasks in the order of their source, and every task's parents, stated or inferred."""

    name: str
    tasks: Mapping[TaskId, Task]
    parents: Mapping[TaskId, tuple[TaskId, ...]]
    """Has a key for every task."""
    replicas: Mapping[str, str] = {}
    """Where the workflow's own inputs lie: file name to absolute path or URL."""
    source: str | None = None

    @cached_property
    def children(self) -> Mapping[TaskId, list[TaskId]]:
        children: dict[TaskId, list[TaskId]] = {task_id: [] for task_id in self.tasks}
        for child, parents in self.parents.items():
            for parent in parents:
                children[parent].append(child)
        return children

    @cached_property
    def producers(self) -> Mapping[str, TaskId]:
        """The task that writes each file; of several, the last."""
        return {use.name: task.id for task in self.tasks.values() for use in task.outputs}

    @property
    def edge_count(self) -> int:
        return sum(map(len, self.parents.values()))

    @cached_property
    def order(self) -> list[TaskId]:
        """Every task after its parents. Raises BadInput, naming a cycle, if there is one."""
        waiting = {task_id: len(self.parents[task_id]) for task_id in self.tasks}
        order = [task_id for task_id, count in waiting.items() if not count]
        children = self.children
        for task_id in order:
            for child in children[task_id]:
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        if len(order) < len(self.tasks):
            raise self._cycle_from(next(task_id for task_id, count in waiting.items() if count))
        return order

    def to_networkx(self) -> "DiGraph[TaskId]":
        """A new graph with an edge from each parent to its child. A node is a task's id, and
        its attribute `task` is the Task.
        """
        import networkx

        graph: DiGraph[TaskId] = networkx.DiGraph(name=self.name)
        graph.add_nodes_from((task_id, {"task": task}) for task_id, task in self.tasks.items())
        graph.add_edges_from((p, child) for child, own in self.parents.items() for p in own)
        return graph

    def _cycle_from(self, stuck: TaskId) -> BadInput:
        """`stuck` is on a cycle, or after one."""
        import networkx

        edges = networkx.find_cycle(self.to_networkx().reverse(copy=False), stuck)
        at = edges[0][0]
        cycle = [at, *(edge[0] for edge in reversed(edges))]
        shown = cycle if len(cycle) <= 8 else [*cycle[:4], "...", *cycle[-2:]]
        return BadInput(
            f"the jobs form a cycle: {' -> '.join(shown)}. Remove one of these dependencies.",
            self.source,
            self.tasks[at].line,
        )
