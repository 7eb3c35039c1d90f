"""Put a reader's tasks, edges and times together, by the same rules for every format."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from wfxform.model.errors import BadInput
from wfxform.model.record import RecordedMachine
from wfxform.model.trace import Span, Trace, peak_cores
from wfxform.model.workflow import Task, TaskId, Workflow

MAX_AMOUNT = 2.0**63


class Assembly:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tasks: dict[TaskId, Task] = {}
        self.skipped: Counter[str] = Counter()
        self.notes: list[str] = []
        self._parents: dict[TaskId, tuple[TaskId, ...]] = {}
        self._more_parents: defaultdict[TaskId, list[TaskId]] = defaultdict(list)

    def add(self, task: Task) -> None:
        if task.id in self.tasks:
            raise BadInput(
                f"two tasks have the id {task.id!r}. Give each its own.", self.path, task.line
            )
        self.tasks[task.id] = task

    def link(self, child: TaskId, parents: Sequence[TaskId], line: int | None = None) -> None:
        """Call once every task is added."""
        tasks = self.tasks
        try:
            # The tasks' own strings are kept, so that an id is in memory once.
            child = tasks[child].id
            known = tuple([tasks[parent].id for parent in parents])
        except KeyError as missing:
            raise BadInput(
                f"a dependency names {missing}, which is not a task. "
                "Add the task or remove the dependency.",
                self.path,
                line,
            ) from None
        if child in self._parents:
            self._more_parents[child] += known
        else:
            self._parents[child] = known

    def amount(self, value: str | float | None, what: str) -> float | None:
        """A stated runtime, size or count. One that cannot be right is counted and unknown."""
        if value is None or value == "":
            return None
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if 0 <= number < MAX_AMOUNT:
            return number
        self.skipped[f"negative {what}" if number < 0 else f"unreadable {what}"] += 1
        return None

    def whole(self, value: str | float | None, what: str, unit: int = 1) -> int | None:
        number = self.amount(value, what)
        return None if number is None else math.ceil(number * unit)

    def workflow(self, name: str, replicas: Mapping[str, str] | None = None) -> Workflow:
        parents = {task_id: self._distinct_parents(task_id) for task_id in self.tasks}
        self._parents = parents
        self._more_parents.clear()
        workflow = Workflow(name, self.tasks, parents, replicas or {}, str(self.path))
        if not _parents_come_first(parents):
            _ = workflow.order  # Refuses a cycle.
        return workflow

    def _distinct_parents(self, child: TaskId) -> tuple[TaskId, ...]:
        stated = self._parents.get(child, ()) + tuple(self._more_parents.get(child, ()))
        distinct = dict.fromkeys(stated)
        if len(distinct) < len(stated):
            self.skipped["repeated edge"] += len(stated) - len(distinct)
        if child in distinct:
            del distinct[child]
            self.skipped["edge from a task to itself"] += 1
        return stated if len(distinct) == len(stated) else tuple(distinct)


def _parents_come_first(parents: Mapping[TaskId, tuple[TaskId, ...]]) -> bool:
    seen: set[TaskId] = set()
    for child, own in parents.items():
        if not seen.issuperset(own):
            return False
        seen.add(child)
    return True


def timestamp_s(text: str) -> float:
    """Seconds since 1970 of an ISO date, taken as UTC if it has no zone; NaN for other text."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return math.nan
    if not 1970 <= moment.year < 9000:
        return math.nan
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def recorded_trace(
    workflow: Workflow, spans: Iterable[Span], machines: Iterable[RecordedMachine] = ()
) -> Trace:
    """A machine has its stated cores as slots, or as many as were in use at once, if more."""
    ordered = tuple(sorted(spans, key=lambda span: span.start_s))
    slots = {machine.name: machine.cores or 1 for machine in machines}
    for machine, cores in (*peak_cores(ordered).items(), *((s.machine, s.cores) for s in ordered)):
        slots[machine] = max(slots.get(machine, 1), cores)
    last_status = {span.task: span.status for span in ordered}
    return Trace(
        workflow=workflow.name,
        spans=ordered,
        parents=workflow.parents,
        machines=slots,
        lends_slots=False,
        failed=tuple(task_id for task_id, status in last_status.items() if status),
    )
