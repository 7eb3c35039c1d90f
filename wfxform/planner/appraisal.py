"""Appraise a workflow's reducers on one cluster: all together, and each task type alone."""

import re
from collections.abc import Collection, Sequence
from itertools import filterfalse
from typing import NamedTuple

from msgspec.structs import replace

from wfxform.model.advice import Basis, Forecast, ReducerAdvice, short_names
from wfxform.model.plan import Kept, SplitPlan
from wfxform.model.prediction import gain
from wfxform.model.profile import Profile
from wfxform.model.record import Record
from wfxform.model.workflow import Task, TaskId, Workflow
from wfxform.planner.candidates import Eligible, ProfileIndex, judge_candidates
from wfxform.planner.earlier_run import without_discarded
from wfxform.planner.estimates import as_written
from wfxform.planner.list_files import list_reader
from wfxform.planner.no_gain_reasons import NoGainReasons, slot_time_s
from wfxform.planner.predictor import forecast, make_predictor, release_latency_s
from wfxform.planner.reading import predict_reading
from wfxform.planner.search import EFFORT, LEAST_GAIN
from wfxform.planner.splits import plan_candidates
from wfxform.planner.target import Target
from wfxform.sim.dag import Simulation

# A type alone costs a dozen simulations at the least, so a huge workflow gets fewer of them.
_LEAST_SIMULATIONS = 12
_LEAST_TYPES = 3


class Appraisal(NamedTuple):
    plan: SplitPlan
    forecast: Forecast
    ceiling: float
    gain_by_order: float
    slot_cost_s: float


def _refusals(catalogue: Sequence[Profile]) -> dict[str, str]:
    """Why each tool cannot start early that the catalogue refuses whatever its flags.

    A trace holds no commands, but its MULTIQC is surely multiqc, and promises no gain.
    """
    named = [(_plain_name(profile.name.partition(" -")[0]), profile) for profile in catalogue]
    hopeful = {name for name, profile in named if profile.eligible}
    return {
        name: f"{profile.reason} (by its name, from the catalogue's profile of {profile.name})"
        for name, profile in named
        if name not in hopeful
    }


def _plain_name(task_type: str) -> str:
    return re.sub(r"[_-]", " ", re.split(r"[:.]", task_type)[-1]).lower()


def _collects(workflow: Workflow, task: Task) -> bool:
    names = [workflow.tasks[parent].name for parent in workflow.parents[task.id]]
    return len(set(names)) < len(names)


class Appraiser:
    """`workflow` is that of `record`, with a runtime for every task. `forced` and `streamed` are
    task types, as for `transform`.
    """

    def __init__(
        self,
        workflow: Workflow,
        record: Record,
        target: Target,
        profiles: Sequence[Profile],
        forced: Collection[str] = (),
        streamed: Collection[str] = (),
    ) -> None:
        self.simulation = simulation = Simulation(workflow, target.cluster)
        written = without_discarded(as_written(workflow, record), target, (*forced, *streamed))
        catalogue, recorded_s = target.catalogue, target.baseline_s(simulation)
        self._workflow, self._profiles = written, ProfileIndex(profiles, catalogue)
        self._read_list = list_reader(written, None)
        self._judged: dict[TaskId, Eligible | Kept] = {}
        self._refused_by_name: set[TaskId] = set()
        self._unmeasured: set[TaskId] = set()
        self._refusals = refusals = _refusals(catalogue)
        knows_tasks_ahead = target.cluster.knows_tasks_ahead
        for one in judge_candidates(
            written, profiles, catalogue, forced, streamed=streamed, assume=True
        ):
            if isinstance(one, Kept):
                self._judged[one.task] = one
            elif not one.profile and (reason := refusals.get(_plain_name(one.task.name))):
                self._judged[one.task.id] = Kept(one.task.id, reason)
                self._refused_by_name.add(one.task.id)
            elif not (knows_tasks_ahead or one.growing or _collects(written, one.task)):
                if len(written.parents[one.task.id]) > 1:
                    self._judged[one.task.id] = Kept(
                        one.task.id, "it collects no files from several tasks of one process"
                    )
            elif not one.profile:
                self._judged[one.task.id] = Kept(one.task.id, "it has no profile")
                self._unmeasured.add(one.task.id)
            else:
                self._judged[one.task.id] = one
        self.original = original = simulation.trace()
        self._causes = NoGainReasons(simulation, original)
        self._simulated_s, self.slot_time_s = original.makespan_s, slot_time_s(original)
        self._recorded_s = recorded_s
        self._original_s = max(self._simulated_s, recorded_s or 0.0)

    def is_profiled(self, task_id: TaskId) -> bool:
        task = self._workflow.tasks[task_id]
        return bool(self._profiles.find(task)[0]) or _plain_name(task.name) in self._refusals

    def unmeasured_ceiling(self, reducers: Sequence[ReducerAdvice]) -> float:
        """A list scheduler can do worse with less work, so one type may gain more than all."""
        if not self._unmeasured or self._causes.for_all():
            return 0.0
        names = self.unmeasured_types
        alone = (one.ceiling or 0.0 for one in reducers if one.name in names)
        return max(self._ceiling(self._unmeasured), *alone)

    def unmeasured_streams(self) -> tuple[float, str]:
        """The ceiling of the streams that no profile rules out, and the type to profile first."""
        workflow, cluster = self.simulation.workflow, self.simulation.cluster
        own_s = {task.id: task.runtime_s or 0.0 for task in workflow.tasks.values()}
        # A reader can work for as long as the slowest task of the streams before it.
        slowest_s, tasks = dict(own_s), dict(workflow.tasks)
        missing: dict[TaskId, float] = {}
        for reader in workflow.order:
            if producers := self._unmeasured_producers(self._workflow.tasks[reader]):
                before_s = max(slowest_s[producer] for producer in producers)
                slowest_s[reader] = max(own_s[reader], before_s)
                tasks[reader] = replace(tasks[reader], runtime_s=slowest_s[reader] - before_s)
                for end in filterfalse(self.is_profiled, (reader, *producers)):
                    missing[end] = max(missing.get(end, 0.0), min(own_s[reader], before_s))
        if not missing or self._causes.for_all():
            return 0.0, ""
        overlapped_s = Simulation(replace(workflow, tasks=tasks), cluster).makespan_s()
        least_s = max(overlapped_s, self.slot_time_s / cluster.slots)  # Streams remove no work.
        first = max(missing, key=lambda end: (missing[end], own_s[end], end))
        return max(0.0, self._gain(least_s)), tasks[first].name

    def _unmeasured_producers(self, task: Task) -> set[TaskId]:
        """Those from which it might read a stream, if both had a profile."""
        if task.unsplittable or task.id in self._unmeasured:
            return set()
        producers = {self._workflow.producers.get(use.name, task.id) for use in task.inputs}
        if not self.is_profiled(task.id):
            return producers - {task.id}
        profile = self._profiles.find(task)[0]
        return set(
            filterfalse(self.is_profiled, producers if profile and profile.can_stream else ())
        )

    @property
    def unmeasured_types(self) -> set[str]:
        """Those whose only obstacle is that they have no profile."""
        return {self._workflow.tasks[task_id].name for task_id in self._unmeasured}

    def whole(self) -> Appraisal:
        return self._appraise(self._judged, EFFORT, self._ceiling(self._judged))

    def reducers(self, whole: SplitPlan) -> tuple[ReducerAdvice, ...]:
        types: dict[str, list[Task]] = {}
        tasks = (self._workflow.tasks[task_id] for task_id in self._judged)
        for task in sorted(tasks, key=lambda task: -(task.runtime_s or 0.0)):
            types.setdefault(task.name, []).append(task)
        size = _LEAST_SIMULATIONS * (len(self._workflow.tasks) + 1)
        affordable = min(len(types), max(_LEAST_TYPES, 2 * EFFORT // size))
        split = {one.reducer for one in whole.splits}
        reducers = [
            self._reducer(alike, split, EFFORT // max(4, affordable) if rank < affordable else None)
            for rank, alike in enumerate(types.values())
        ]
        return tuple(
            sorted(reducers, key=lambda g: (-(g.gain or 0), not g.split, -(g.ceiling or 0)))
        )

    def why_nothing(self, reducers: Sequence[ReducerAdvice]) -> str:
        if not reducers:
            cause = "no task combines the outputs of several others"
        elif not (cause := self._causes.for_all() or ""):
            named = zip(short_names(reducers), reducers, strict=True)
            name, best = max(named, key=lambda pair: pair[1].ceiling or 0.0)
            which = "only reducer" if len(reducers) == 1 else "reducer with the highest ceiling"
            cause = f"{name}, the {which}, cannot gain: {best.reason}"
        return cause

    def _reducer(
        self, alike: list[Task], split: Collection[TaskId], effort: int | None
    ) -> ReducerAdvice:
        ids = dict.fromkeys(task.id for task in alike)
        verdicts = [self._judged[task_id] for task_id in ids]
        candidates = [one for one in verdicts if isinstance(one, Eligible)]
        eligible = [one.task for one in candidates]
        profile, from_catalogue = self._profiles.find((eligible or alike)[0])
        from_catalogue |= not eligible and alike[0].id in self._refused_by_name
        basis: Basis = "catalogue" if from_catalogue else "yours" if profile else "assumed"
        row = ReducerAdvice(
            name=alike[0].name,
            tasks=len(alike),
            longest_s=alike[0].runtime_s or 0.0,
            profile=basis,
            ceiling=None,
            gain=None,
            slot_cost_s=None,
            split=sum(task_id in split for task_id in ids),
            reason="not simulated alone: there are too many types with longer tasks",
        )
        if effort is None:
            return row
        ceiling = self._ceiling(ids)
        # The planner and its reasons know only the simulated part of the run.
        simulated = ceiling * self._original_s / (self._simulated_s or 1)
        alone = self._appraise(ids if simulated >= LEAST_GAIN else (), effort, ceiling)
        if alone.plan.splits:
            reason = max(alone.plan.splits, key=lambda one: one.runtime_s or 0.0).reason
            if not row.split:
                reason = "gains alone, but the best plan that was found does without it"
        elif row.split:
            reason = "gains only together with other splits"
        elif alike[0].id in self._unmeasured:
            reason = (
                self._causes.for_all()
                or self._causes.for_any_tool(alike, simulated)
                or f"it has no profile, and could gain at most {max(ceiling, LEAST_GAIN):.1%}"
            )
        elif not eligible:
            reason = next(one.reason for one in verdicts if isinstance(one, Kept))
        else:
            task, growing = eligible[0], candidates[0].growing
            reading = predict_reading(self._workflow, task, profile, self._read_list, growing)
            reason = self._causes.for_all() or self._causes.for_type(eligible, reading, simulated)
            reason += candidates[0].stream_advice
        return replace(
            row,
            ceiling=alone.ceiling,
            gain=None if basis == "assumed" else alone.forecast.gain,
            slot_cost_s=alone.slot_cost_s,
            reason=reason,
        )

    def _appraise(self, ids: Collection[TaskId], effort: int, ceiling: float) -> Appraisal:
        simulation, plan = self.simulation, SplitPlan()
        is_hopeful = any(isinstance(self._judged[task_id], Eligible) for task_id in ids)
        if is_hopeful and not self._causes.for_all():
            plan = plan_candidates(
                self._workflow,
                [one for task_id, one in self._judged.items() if task_id in ids],
                release_latency_s(simulation.cluster),
                self._read_list,
                make_predictor(simulation, effort),
            )
        if not plan.splits:
            return Appraisal(plan, forecast(simulation, plan, self._recorded_s), ceiling, 0.0, 0.0)
        order = SplitPlan(priorities=plan.priorities)
        return Appraisal(
            plan,
            forecast(simulation, plan, self._recorded_s),
            max(ceiling, self._ceiling(ids, order)),
            self._gain(simulation.makespan_s(order)),
            slot_time_s(simulation.trace(plan)) - self.slot_time_s,
        )

    def _ceiling(self, ids: Collection[TaskId], order: SplitPlan | None = None) -> float:
        instant = Simulation(self.simulation.workflow, self.simulation.cluster, ids)
        return max(0.0, self._gain(instant.makespan_s(order)))

    def _gain(self, simulated_s: float) -> float:
        return gain(self._original_s, simulated_s + (self._original_s - self._simulated_s))
