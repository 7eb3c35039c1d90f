"""Say why splitting a reducer gains nothing, from simulated runs of its workflow.

The causes are tried from the one that no cluster can mend to the one that a setting can.
"""

from collections.abc import Sequence
from functools import cached_property

from wfxform.model.trace import Trace
from wfxform.model.wording import endings_of
from wfxform.model.workflow import Task, TaskId
from wfxform.planner.predictor import NO_SHARED_FILES
from wfxform.planner.reading import Reading
from wfxform.planner.search import LEAST_GAIN
from wfxform.planner.streams import stream_overlap_s
from wfxform.sim.dag import Simulation

_BUSY = 0.9


def slot_time_s(trace: Trace) -> float:
    """Core seconds. A blocked job counts unless its slot is lent."""
    return sum(
        span.cores * (span.busy_s if trace.lends_slots else span.end_s - span.start_s)
        for span in trace.spans
    )


class NoGainReasons:
    def __init__(self, simulation: Simulation, original: Trace) -> None:
        self.simulation, self.original = simulation, original
        self.workflow, self.cluster = simulation.workflow, simulation.cluster
        self.makespan_s = original.makespan_s
        self.least_s = LEAST_GAIN * self.makespan_s

    def for_all(self) -> str | None:
        """A cause that holds whichever task is split."""
        if not self.cluster.shares_files:
            return NO_SHARED_FILES
        fills_waits = self.cluster.latency_s and self.cluster.early_slot == "lent"
        if self.cluster.slots == 1 and not fills_waits:
            return "with one slot, no two tasks can overlap"
        return None if self.makespan_s else "no task takes any time"

    def for_any_tool(self, alike: Sequence[Task], ceiling: float) -> str | None:
        """A cause that holds however these tasks read."""
        work_s = sum(task.runtime_s or 0.0 for task in alike)
        if work_s <= self.least_s:
            return f"it takes only {work_s:,.2f} s, which is too little of the run"
        if ceiling < LEAST_GAIN:
            return "it is off the critical path: the run ends no sooner if it takes no time"
        return None

    def for_type(self, alike: Sequence[Task], reading: Reading, ceiling: float) -> str:
        """`alike` has the longest first, and `reading` is that one's."""
        task = alike[0]
        if cause := self.for_any_tool(alike, ceiling):
            return cause
        if self._utilisation >= _BUSY:
            return f"the slots are {self._utilisation:.0%} busy, so early work displaces other work"
        saved_s, awaited = self._overlap(task, reading)
        if saved_s <= self.least_s:
            return self._late_input(task, awaited)
        overheads = self.cluster.overheads
        cost_s = overheads.commit_s(task.is_in_container)
        cost_s += (overheads.gate_slowdown - 1) * (task.runtime_s or 0.0)
        cost_s += overheads.stdout_s_per_byte * reading.stdout_bytes
        releases = len({self.workflow.producers[touch.file] for touch in reading.touches})
        cost_s += overheads.gate_s(releases, sum(s.size_bytes for s in reading.streams))
        overlap = f"{saved_s:,.2f} s of its work can overlap its producers"
        if saved_s - cost_s <= self.least_s:
            return f"only {overlap}, and the wrapper and its gate cost {cost_s:,.2f} s"
        if self.cluster.early_slot != "lent" and self._utilisation_before(task) >= _BUSY:
            return f"{overlap}, but its early run would hold a slot that they need"
        wait_s = self.cluster.latency_s + self.cluster.dispatch_s + self.cluster.rest_of_interval_s
        if saved_s - cost_s <= wait_s:
            return f"only {overlap}, and each added job waits {wait_s:g} s"
        if (net_s := saved_s - cost_s - wait_s) <= self.cluster.interval_s:
            interval = f"the engine begins jobs only every {self.cluster.interval_s:g} s"
            return f"it would end only {net_s:.2f} s sooner, and {interval}"
        return f"{overlap}, but other tasks then end the run as late"

    @cached_property
    def _utilisation(self) -> float:
        return slot_time_s(self.original) / (self.cluster.slots * self.makespan_s)

    @cached_property
    def _ends_s(self) -> dict[TaskId, float]:
        return {span.task: span.end_s for span in self.original.spans}

    def _utilisation_before(self, task: Task) -> float:
        """Until its last parent has begun. A job has its slot while it is dispatched."""
        parents, spans = set(self.workflow.parents[task.id]), self.original.spans
        until_s = max(span.start_s for span in spans if span.task in parents)
        held = ((s.cores, max(0.0, s.start_s - self.cluster.dispatch_s), s.end_s) for s in spans)
        used_s = sum(cores * max(0.0, min(to_s, until_s) - from_s) for cores, from_s, to_s in held)
        return used_s / (self.cluster.slots * until_s) if until_s else 0.0

    def _overlap(self, task: Task, reading: Reading) -> tuple[float, TaskId]:
        """How much sooner the task could end at no cost, and the parent that decides that."""
        runtime_s, parents = task.runtime_s or 0.0, self.workflow.parents[task.id]
        early_s, streams = dict.fromkeys(parents, 0.0), {s.file: s for s in reading.streams}
        for touch in reversed(reading.touches):
            producer = self.workflow.tasks[self.workflow.producers[touch.file]]
            early_s[producer.id] = touch.share * runtime_s
            if stream := streams.get(touch.file):
                early_s[producer.id] = stream_overlap_s(stream, runtime_s, producer.runtime_s or 0)
        ends_s = {p: self._ends_s[p] + runtime_s - done_s for p, done_s in early_s.items()}
        awaited = max(ends_s, key=ends_s.__getitem__)
        plain_s = max(self._ends_s[parent] for parent in parents) + runtime_s
        return plain_s - ends_s[awaited], awaited

    def _late_input(self, task: Task, awaited: TaskId) -> str:
        parents = self.workflow.parents[task.id]
        name = endings_of(self.workflow.tasks[awaited].name)[-1]
        ends_s = [self._ends_s[parent] for parent in parents]
        if len(parents) == 1:
            return f"it needs the output of {name} almost at once"
        if (spread_s := max(ends_s) - min(ends_s)) <= self.least_s:
            return f"its {len(parents):,} producers all end within {spread_s:,.2f} s of each other"
        if 2 * len(set(parents) & set(self.workflow.parents[awaited])) >= len(parents):
            return f"it must first wait for {name}, which itself waits for its other producers"
        return f"it must first wait for {name}, which is among the last of its producers to end"
