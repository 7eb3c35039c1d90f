"""Decide what runs when: events in, instructions out, and no I/O.

    WAITING -> READY -> RUNNING -> DONE            a start also goes
       |         ^         |                       RUNNING <-> BLOCKED,
       v         '--retry--+-----> FAILED          and is DONE however it ends
    ABANDONED (an ancestor failed)

A blocked start holds no slot, so it can never keep a producer from running. An early run and
its finish share one set of slots, since only one of them works at a time.
"""

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from heapq import heappop, heappush

from wfxform.engines.local.events import (
    Blocked,
    Cancel,
    Event,
    Grant,
    Grown,
    Instruction,
    Launch,
    Publish,
)
from wfxform.model.workflow import Task, TaskId, Workflow


class Phase(Enum):
    WAITING = auto()
    READY = auto()
    RUNNING = auto()
    BLOCKED = auto()
    DONE = auto()
    FAILED = auto()
    ABANDONED = auto()


class Urgency(IntEnum):
    """Ranks above priority: work that is under way, then starts, then the rest.

    A reader of a growing input comes last, so it gets only a slot that no ready task wants.
    """

    RESUME = 0
    START = 1
    ORDINARY = 2
    STREAM = 3


@dataclass(slots=True)
class Speculation:
    """One split reducer's early run."""

    start: TaskId
    finish: TaskId
    released: set[str] = field(default_factory=set)
    awaited: list[str] = field(default_factory=list)
    has_grown: bool = False
    wanted: bool = True
    """False once the early run has ended, or could be of no more use."""


class RunState:
    """`releases` gives each release's files; `reused` are tasks that an earlier run finished."""

    def __init__(
        self,
        workflow: Workflow,
        slots: int,
        *,
        releases: Mapping[TaskId, Collection[str]],
        retries: int = 0,
        reused: Collection[TaskId] = (),
        early_run_limit: int | None = None,
    ) -> None:
        self.workflow = workflow
        self.slots = slots
        self.releases = releases
        # Each blocked early run is a live tool, with its memory.
        self.early_run_limit = early_run_limit or max(32, 4 * slots)
        self.free = slots
        self.holders: set[TaskId] = set()
        """Who has slots; an early run has them in its finish's name."""
        self.alive: set[TaskId] = set()
        self.live_starts = 0
        self.failed: list[TaskId] = []
        self.phase = dict.fromkeys(workflow.tasks, Phase.WAITING)
        self.phase.update(dict.fromkeys(reused, Phase.DONE))
        self.speculations = {
            task.reducer: Speculation(task.id, task.reducer, wanted=task.reducer not in reused)
            for task in workflow.tasks.values()
            if task.role == "start" and task.reducer
        }
        self._retries = retries
        self._retried: dict[TaskId, int] = {}
        self._position = {task_id: at for at, task_id in enumerate(workflow.tasks)}
        self._unmet = {
            task_id: sum(self.phase[parent] is not Phase.DONE for parent in parents)
            for task_id, parents in workflow.parents.items()
        }
        self._unblocked = deque(task_id for task_id, unmet in self._unmet.items() if not unmet)
        self._queue: list[tuple[Urgency, int, int, TaskId]] = []
        self._starts_over_limit: deque[TaskId] = deque()
        self._instructions: list[Instruction] = []

    def step(self, events: Iterable[Event] = ()) -> list[Instruction]:
        """Instructions must be carried out in order. The first step needs no event."""
        for event in events:
            if isinstance(event, Blocked):
                self._block(event.start, event.file)
            elif isinstance(event, Grown):
                self._offer_spare_slot(event.start)
            else:
                self._end(self.workflow.tasks[event.task], event.succeeded)
        self._dispatch()
        instructions, self._instructions = self._instructions, []
        return instructions

    def width(self, task_id: TaskId) -> int:
        """A task that wants more cores than there are slots runs alone."""
        return max(1, min(self.workflow.tasks[task_id].cores, self.slots))

    def _speculation(self, task: Task) -> Speculation | None:
        return self.speculations.get(task.reducer) if task.reducer else None

    def _block(self, start: TaskId, file: str) -> None:
        early = self._speculation(self.workflow.tasks[start])
        if not early or not early.wanted:
            return
        if self.phase[early.finish] is Phase.RUNNING:
            self._instructions.append(Grant(start, file))
            return
        early.awaited.append(file)
        self.phase[start] = Phase.BLOCKED
        self._vacate(early.finish)
        self._offer_resumption(early)

    def _end(self, task: Task, succeeded: bool) -> None:
        self.alive.remove(task.id)
        early = self._speculation(task)
        if early and task.role == "start":
            self._end_start(early)
            return
        if early:
            self._give_up(early)
        if not early or self.phase[early.start] is not Phase.RUNNING:
            self._vacate(task.id)
        retried = self._retried.get(task.id, 0)
        if succeeded:
            self._complete(task.id)
        elif retried < (self._retries if task.retries is None else task.retries):
            self._retried[task.id] = retried + 1
            self.phase[task.id] = Phase.READY
            # A retry resets the spool, so it waits for the cancelled early run to leave it.
            if not early or early.start not in self.alive:
                self._enqueue(task.id, Urgency.ORDINARY)
        else:
            self.phase[task.id] = Phase.FAILED
            self.failed.append(task.id)
            self._abandon_descendants(task.id)

    def _end_start(self, early: Speculation) -> None:
        early.wanted = False
        self.live_starts -= 1
        self._complete(early.start)
        if self.phase[early.finish] is not Phase.RUNNING:
            self._vacate(early.finish)
        if self.phase[early.finish] is Phase.READY:
            self._enqueue(early.finish, Urgency.ORDINARY)

    def _complete(self, task_id: TaskId) -> None:
        self.phase[task_id] = Phase.DONE
        for child in self.workflow.children[task_id]:
            self._unmet[child] -= 1
            if not self._unmet[child]:
                self._unblocked.append(child)

    def _abandon_descendants(self, root: TaskId) -> None:
        stack = [root]
        while stack:
            for child in self.workflow.children[stack.pop()]:
                if self.phase[child] is Phase.WAITING:
                    self.phase[child] = Phase.ABANDONED
                    stack.append(child)
                    if child in self.speculations:
                        self._give_up(self.speculations[child])

    def _give_up(self, early: Speculation) -> None:
        if early.wanted and early.start in self.alive:
            self._instructions.append(Cancel(early.start))
        elif self.phase[early.start] is Phase.READY:
            self._complete(early.start)
        early.wanted = False

    def _admit(self, task: Task) -> None:
        """All of the task's parents are done."""
        self.phase[task.id] = Phase.READY
        early = self._speculation(task)
        if task.is_added and not (early and early.wanted):
            self._complete(task.id)
        elif not early:
            self._enqueue(task.id, Urgency.ORDINARY)
        elif task.role == "start":
            self._enqueue(task.id, Urgency.START)
        elif task.role == "release":
            self._instructions.append(Publish(task.id))
            early.released.update(self.releases[task.id])
            self._complete(task.id)
            self._offer_resumption(early)
        elif early.start not in self.alive:
            self._give_up(early)
            self._enqueue(task.id, Urgency.ORDINARY)
        elif task.id in self.holders:
            self._launch(task)
        else:
            self._enqueue(task.id, Urgency.RESUME)

    def _can_resume(self, early: Speculation) -> bool:
        return (
            early.wanted
            and self.phase[early.start] is Phase.BLOCKED
            and (early.has_grown or early.released.issuperset(early.awaited))
        )

    def _offer_resumption(self, early: Speculation) -> None:
        if self._can_resume(early) and early.released.issuperset(early.awaited):
            self._enqueue(early.start, Urgency.RESUME)

    def _offer_spare_slot(self, start: TaskId) -> None:
        early = self._speculation(self.workflow.tasks[start])
        if early and self.phase[start] is Phase.BLOCKED and not early.has_grown:
            early.has_grown = True
            self._enqueue(start, Urgency.STREAM)

    def _enqueue(self, task_id: TaskId, urgency: Urgency) -> None:
        priority = self.workflow.tasks[task_id].priority or 0
        heappush(self._queue, (urgency, -priority, self._position[task_id], task_id))

    def _dispatch(self) -> None:
        """Strictly in order, so that narrow tasks cannot starve a wide one."""
        while True:
            while self._unblocked:
                task_id = self._unblocked.popleft()
                if self.phase[task_id] is Phase.WAITING:
                    self._admit(self.workflow.tasks[task_id])
            while self._starts_over_limit and self.live_starts < self.early_run_limit:
                start = self._starts_over_limit.popleft()
                if self.phase[start] is Phase.READY:
                    self._enqueue(start, Urgency.START)
                    break
            if not self._queue or not self._serve(self.workflow.tasks[self._queue[0][-1]]):
                return

    def _serve(self, head: Task) -> bool:
        """Deal with the head of the queue; False if it has to wait for slots."""
        early = self._speculation(head)
        resumes = early is not None and head.role == "start" and self._can_resume(early)
        if self.phase[head.id] is not Phase.READY and not resumes:
            heappop(self._queue)  # Overtaken by events since it was queued.
            return True
        if head.role == "start" and not resumes and self.live_starts >= self.early_run_limit:
            self._starts_over_limit.append(heappop(self._queue)[-1])
            return True
        holder = early.finish if early else head.id
        if self.width(holder) > self.free:
            return False
        heappop(self._queue)
        self.holders.add(holder)
        self.free -= self.width(holder)
        if not early or not resumes:
            self._launch(head)
        elif self.phase[early.finish] is Phase.READY:
            self._launch(self.workflow.tasks[early.finish])
        else:
            self._grant(early)
        return True

    def _launch(self, task: Task) -> None:
        self.phase[task.id] = Phase.RUNNING
        self.alive.add(task.id)
        self.live_starts += task.role == "start"
        self._instructions.append(Launch(task.id))
        early = self._speculation(task)
        if early and self.phase[early.start] is Phase.BLOCKED:
            self._grant(early)

    def _grant(self, early: Speculation) -> None:
        self.phase[early.start] = Phase.RUNNING
        self._instructions.extend(Grant(early.start, file) for file in early.awaited)
        early.awaited.clear()
        early.has_grown = False

    def _vacate(self, holder: TaskId) -> None:
        if holder in self.holders:
            self.holders.remove(holder)
            self.free += self.width(holder)
