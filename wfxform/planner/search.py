"""Choose by prediction which reducers to split, when each begins, and how many releases it gets.

    nothing, or everything  -->  change one task type  -->  drop single  -->  confirm on
    in a few styles              at a time                  tasks             fresh luck

Types move together, and the search can begin from everything, because one of two parallel
reducers gains nothing alone. A plan is scored over several scenarios, since a schedule that only
suits the estimates is worth nothing. Effort is counted in simulated jobs, never in seconds, so
the same input always gives the same plan.
"""

from collections.abc import Callable, Mapping, Sequence
from math import ceil
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wfxform.model.plan import Split, SplitPlan, Stream, Touch
from wfxform.model.workflow import TaskId, Workflow
from wfxform.planner.cut import cut
from wfxform.planner.priorities import priority_floor, producer_priorities

EFFORT = 600_000
LEAST_GAIN = 0.001
"""The share of the makespan that a plan must save."""

_LEAST_STEP = 0.0002
_MOST_SCENARIOS = 6
_WANTED_TRIALS = 40
_ADDED_JOB_EFFORT = 3
_SINGLY = 8
_BEGINS_LENT = (0.0, 0.001, 0.5)
_BEGINS_HELD = (*_BEGINS_LENT, 0.8, 1.0)
_RELEASES = (None, 4, 32)


class Predictor(Struct, frozen=True):
    """All that the planner knows of the cluster."""

    makespan_s: Callable[[SplitPlan, int], float]
    """Of a plan in a scenario. In 0 the runtimes are as estimated; in any other they stray."""
    spare_cores: int | None = None
    """Where blocked runs hold their slots: how many they can hold while every job can still run."""
    effort: int = EFFORT
    has_priorities: bool = True
    knows_tasks_ahead: bool = True
    """If not, an early run that follows no stream begins only after its first producer."""
    interval_s: float = 0.0
    """The engine begins jobs only this often, so in most runs a smaller saving comes to nothing."""


class Reducer(Struct, frozen=True):
    id: TaskId
    touches: Sequence[Touch]
    runtime_s: float
    forced: bool
    streams: Sequence[Stream] = ()
    needs_streams: bool = False
    """It streams whenever it is split."""
    stdout_bytes: float = 0.0


class _Style(NamedTuple):
    ranked: bool = True
    """Whether the producers get priorities."""
    begin: float = 0.0
    """The share of its producers that the start waits for."""
    releases: int | None = None
    """About how many. None joins those that are closer than the latency."""
    streams: bool = False


_Choice = Mapping[TaskId, _Style]


def search(
    workflow: Workflow, reducers: Sequence[Reducer], latency_s: float, predictor: Predictor
) -> SplitPlan:
    """`reducers` are in the workflow's order. The plan gives no reasons."""
    if not reducers:
        return SplitPlan()
    trials = _Trials(workflow, reducers, latency_s, predictor)
    types: dict[str, list[Reducer]] = {}
    for reducer in sorted(reducers, key=lambda reducer: -reducer.runtime_s):
        types.setdefault(workflow.tasks[reducer.id].name, []).append(reducer)
    trials.begin()
    for _ in range(2):
        for alike in types.values():
            trials.drop(alike)
            trials.restyle(alike)
    for alike in types.values():
        trials.thin(alike)
    return trials.confirmed()


class _Trials:
    """The best choice so far, and the effort that is left for a better one."""

    def __init__(
        self,
        workflow: Workflow,
        reducers: Sequence[Reducer],
        latency_s: float,
        predictor: Predictor,
    ) -> None:
        self.workflow, self.latency_s, self.predictor = workflow, latency_s, predictor
        self.reducers = {reducer.id: reducer for reducer in reducers}
        self.floor = priority_floor(workflow)
        self.cuts: dict[tuple[TaskId, _Style, object], Split] = {}
        self.scores: dict[object, float] = {}
        self.everything = dict.fromkeys(self.reducers, _Style())
        self.forced = {reducer.id: _Style() for reducer in reducers if reducer.forced}
        self.left = predictor.effort
        affordable = self.left // (_WANTED_TRIALS * self._effort(self._splits(self.everything)))
        self.scenarios = range(max(1, min(_MOST_SCENARIOS, affordable)))
        self.best: _Choice = self.forced
        self.best_s = self._score(self.best)
        self.step_s = _LEAST_STEP * self.best_s

    def begin(self) -> None:
        # Everything is tried even with no effort left, or a huge workflow would never be split.
        self._score(self.everything)
        styles = [_Style(), _Style(ranked=False)]
        if self.predictor.spare_cores is not None:
            styles.append(_Style(begin=0.5))
        if any(reducer.streams and not reducer.needs_streams for reducer in self.reducers.values()):
            styles.append(_Style(streams=True))
        for style in styles:
            self._offer(dict.fromkeys(self.reducers, style), self.step_s)

    def restyle(self, alike: Sequence[Reducer]) -> None:
        ids = [reducer.id for reducer in alike]
        begins = _BEGINS_LENT if self.predictor.spare_cores is None else _BEGINS_HELD

        def now() -> _Style:
            return next((self.best[task_id] for task_id in ids if task_id in self.best), _Style())

        def offer(style: _Style, by_s: float = self.step_s) -> None:
            if self.left > 0:
                self._offer({**self.best, **dict.fromkeys(ids, style)}, by_s)

        if any(reducer.streams and not reducer.needs_streams for reducer in alike):
            offer(now()._replace(streams=True))
            if now().streams:  # Like a split, a stream stays only if it makes a difference.
                offer(now()._replace(streams=False), -self.step_s)
        for ranked in (True, False):
            offer(now()._replace(ranked=ranked))
        for begin in begins:
            offer(now()._replace(begin=begin))
        for releases in _RELEASES:
            offer(now()._replace(releases=releases))

    def drop(self, some: Sequence[Reducer]) -> bool:
        """A split is a risk, so it goes unless it makes a difference."""
        ids = {reducer.id for reducer in some if not reducer.forced}
        rest = {task_id: style for task_id, style in self.best.items() if task_id not in ids}
        return len(rest) < len(self.best) and self._offer(rest, -self.step_s)

    def thin(self, longest_first: Sequence[Reducer]) -> None:
        chosen = [reducer for reducer in longest_first if reducer.id in self.best]
        while len(chosen) > _SINGLY and self.drop(chosen[len(chosen) // 2 :]):
            del chosen[len(chosen) // 2 :]
        for reducer in reversed(chosen) if len(chosen) <= _SINGLY else ():
            self.drop([reducer])

    def confirmed(self) -> SplitPlan:
        """The best of many trials owes something to luck, so it has to win once more."""
        plan, fallback = self._plan(self.best), self._plan(self.forced)
        if self.best.keys() == self.forced.keys():
            return plan
        count = len(self.scenarios)
        predict = self.predictor.makespan_s
        for scenarios, least in (([0], 0.0), (range(count, 3 * count), LEAST_GAIN)):
            before_s, after_s = (fmean(predict(p, s) for s in scenarios) for p in (fallback, plan))
            if before_s - after_s <= max(least * before_s, self.predictor.interval_s):
                return fallback
        return plan

    def _offer(self, choice: _Choice, by_s: float) -> bool:
        """Take the choice if it beats the best by that much."""
        if self.left <= 0 and choice != self.everything:
            return False
        score_s = self._score(choice)
        if is_better := score_s <= self.best_s - by_s and (by_s <= 0 or score_s < self.best_s):
            self.best, self.best_s = choice, score_s
        return is_better

    def _score(self, choice: _Choice) -> float:
        splits = self._splits(choice)
        self.left -= len(splits)
        shape = tuple(
            (
                s.reducer,
                *map(len, (s.start_parents, s.releases, s.streams)),
                choice[s.reducer].ranked and self.predictor.has_priorities,
            )
            for s in splits
        )
        if shape not in self.scores:
            plan = self._plan(choice)
            self.left -= len(self.scenarios) * self._effort(splits)
            self.scores[shape] = fmean(self.predictor.makespan_s(plan, s) for s in self.scenarios)
        return self.scores[shape]

    def _effort(self, splits: Sequence[Split]) -> int:
        added = sum(1 + len(split.releases) for split in splits)
        parts = sum(len(stream.writing) for split in splits for stream in split.streams)
        return len(self.workflow.tasks) + _ADDED_JOB_EFFORT * added + parts

    def _plan(self, choice: _Choice) -> SplitPlan:
        splits = self._splits(choice)
        # The producers that a late start waits for must be ranked too, or they would go last.
        ranked = (
            replace(split, touches=tuple(self.reducers[split.reducer].touches))
            for split in splits
            if choice[split.reducer].ranked and self.predictor.has_priorities
        )
        return SplitPlan(tuple(splits), producer_priorities(self.workflow, ranked, self.floor))

    def _splits(self, choice: _Choice) -> list[Split]:
        admitted, splits = self._admitted(choice), dict[TaskId, Split]()
        for reducer in (reducer for reducer in self.reducers.values() if reducer.id in admitted):
            split = self._cut(reducer, choice[reducer.id], splits)
            if split.streams or reducer.forced or not reducer.needs_streams:
                splits[reducer.id] = split
        return list(splits.values())

    def _admitted(self, choice: _Choice) -> _Choice:
        """Early runs that held every slot would wait out their timeouts for jobs that cannot
        start. So whatever the luck, all of them together must leave room; the longest go first.
        """
        spare = self.predictor.spare_cores
        if spare is None:
            return choice
        admitted = {}
        reducers = map(self.reducers.__getitem__, choice)
        for reducer in sorted(reducers, key=lambda r: (not r.forced, -r.runtime_s, r.id)):
            cores = max(1, self.workflow.tasks[reducer.id].cores)
            if reducer.forced or cores <= spare:
                spare -= cores
                admitted[reducer.id] = choice[reducer.id]
        return admitted

    def _cut(self, reducer: Reducer, style: _Style, earlier: Mapping[TaskId, Split]) -> Split:
        streams = reducer.streams if style.streams or reducer.needs_streams else ()
        followed = (earlier.get(stream.producer) for stream in streams)
        chains = tuple((split.reducer, split.start_parents) for split in followed if split)
        key = reducer.id, style._replace(ranked=True, streams=bool(streams)), chains
        if key not in self.cuts:
            writers = {self.workflow.producers[touch.file] for touch in reducer.touches}
            least = 0 if streams or self.predictor.knows_tasks_ahead else 1
            self.cuts[key] = cut(
                self.workflow,
                reducer.id,
                reducer.touches,
                runtime_s=reducer.runtime_s,
                latency_s=reducer.runtime_s / style.releases if style.releases else self.latency_s,
                begin_after=max(least, ceil(style.begin * len(writers))),
                streams=streams,
                earlier=earlier,
                stdout_bytes=reducer.stdout_bytes,
            )
        return self.cuts[key]
