"""`predictive` for a real run, where the engine and not a policy starts each job.

The tasks that are left are simulated with the runtimes and speeds known so far. A task then prefers
the group of nodes that it got there, and the longest expected path goes first. An engine starts a
job elsewhere if that group is full, so the simulated policy is the one that never waits either.
"""

import math
from collections.abc import Container
from statistics import median

from msgspec.structs import replace

from wfxform.labels.learner import LabelLearner
from wfxform.model.cluster import Cluster, Machine
from wfxform.model.labels import Labels, input_bytes
from wfxform.model.workflow import Task, TaskId, Workflow
from wfxform.sim.dag import simulate

_LEAST_S = 1e-3


class PredictedSchedule:
    """Added jobs are left out, since an early run goes by its reducer."""

    def __init__(
        self, workflow: Workflow, learner: LabelLearner, done: Container[TaskId] = ()
    ) -> None:
        self._workflow, self._learner = workflow, learner
        left = [t for t in workflow.tasks.values() if not t.is_added and t.id not in done]
        known_s = {task.id: time_s for task in left if (time_s := self._expected_s(task))}
        unknown_s = median(known_s.values() or [1.0])
        self._runtime_s = {t.id: max(known_s.get(t.id, unknown_s), _LEAST_S) for t in left}
        self.path_s: dict[TaskId, float] = {}
        """From each task's start to the workflow's end."""
        for task in filter(self._runtime_s.__contains__, reversed(workflow.order)):
            tails_s = [self.path_s.get(child, 0.0) for child in workflow.children[task]]
            self.path_s[task] = self._runtime_s[task] + max(tails_s, default=0.0)

    def most_urgent_first(self) -> Workflow:
        """Every executor takes ready tasks of equal priority in the workflow's order."""
        tasks = self._workflow.tasks.values()
        ordered = sorted(tasks, key=lambda task: -self.path_s.get(task.reducer or task.id, 0.0))
        return replace(self._workflow, tasks={task.id: task for task in ordered})

    def turn(self, task: TaskId) -> int:
        """The lowest goes first. Each turn costs a call to the engine, so near paths share one."""
        return -_step(self.path_s.get(task, _LEAST_S))

    def labels(self) -> Labels | None:
        """By task, not by type. None while the nodes' speeds are too uncertain."""
        learner, workflow = self._learner, self._workflow
        if learner.is_unsure or not self._runtime_s:
            return None
        nodes = zip(learner.cores.items(), learner.posterior.slowness, strict=True)
        machines = tuple(Machine(name, cores, speed=math.exp(-s)) for (name, cores), s in nodes)
        # The policy estimates by type, so tasks of like runtime are given one.
        tasks = {
            t.id: Task(t.id, str(_step(s)), priority=t.priority, cores=t.cores, runtime_s=s)
            for t in workflow.tasks.values()
            if (s := self._runtime_s.get(t.id))
        }
        parents = {
            task: tuple(filter(tasks.__contains__, workflow.parents[task])) for task in tasks
        }
        left = Workflow(workflow.name, tasks, parents)
        trace = simulate(left, Cluster(machines), "predictive-eager")
        groups = learner.groups()
        label_of = {node: group.label for group in groups for node in group.nodes}
        return Labels(groups=groups, tasks={s.task: label_of[s.machine] for s in trace.spans})

    def _expected_s(self, task: Task) -> float | None:
        if curve := self._learner.posterior.curves.get(task.name):
            return curve.runtime_s(input_bytes(task))
        mean = self._learner.tally.runtime_s.get(task.name)
        return mean.value if mean else task.runtime_s


def _step(time_s: float) -> int:
    return round(8 * math.log2(time_s))
