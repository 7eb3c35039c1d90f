"""The way into the dag model: prepare a workflow once, then play it under many plans."""

import math
import random
from collections.abc import Collection

from msgspec import structs

from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.cluster import Cluster
from wfxform.model.errors import BadInput
from wfxform.model.plan import SplitPlan
from wfxform.model.trace import EarlyRun, Span, Trace
from wfxform.model.workflow import TaskId, Workflow
from wfxform.scheduling.jobs import Jobs
from wfxform.scheduling.policy import Strategy
from wfxform.scheduling.strategies import find_strategy
from wfxform.sim.dag.model import Play, play
from wfxform.sim.dag.numbering import input_sizes, number_jobs
from wfxform.sim.dag.splitting import Cut, add_splits
from wfxform.sim.dag.state import DagState
from wfxform.sim.dag.transfers import Fetch, over_links, to_local_disks
from wfxform.sim.kernel import drive


def simulate(
    workflow: Workflow,
    cluster: Cluster,
    strategy: str | Strategy = "priority",
    plan: SplitPlan | None = None,
    seed: int = 0,
    noise: float = 0.0,
) -> Trace:
    """Play the original workflow, split as `plan` says.

    `noise` is the relative standard deviation of true runtimes around their estimates. A seed
    gives each task the same luck under every plan and strategy, so that runs compare in pairs.
    """
    return Simulation(workflow, cluster).trace(plan, strategy, seed, noise)


class Simulation:
    """A workflow on a cluster. The `instant` tasks take no time, not even to read."""

    def __init__(
        self, workflow: Workflow, cluster: Cluster, instant: Collection[TaskId] = ()
    ) -> None:
        self.workflow, self.cluster = workflow, cluster
        with collector_paused():
            self._index = {task_id: job for job, task_id in enumerate(workflow.tasks)}
            self._jobs = number_jobs(workflow, cluster, self._index)
        if any(task.role != "plain" for task in self._jobs.tasks):
            raise BadInput(
                "this workflow is already split. Simulate its original, with the plan.",
                workflow.source,
            )
        if instant:
            self._jobs = _taking_no_time(self._jobs, {self._index[task] for task in instant})
        self._last_split: tuple[SplitPlan | None, Jobs, list[Cut]] = None, self._jobs, []

    def makespan_s(
        self,
        plan: SplitPlan | None = None,
        strategy: str | Strategy = "priority",
        seed: int = 0,
        noise: float = 0.0,
    ) -> float:
        """The same as `trace(...).makespan_s`, without the cost of the trace."""
        with collector_paused():
            state = self._run(plan, strategy, seed, noise)
        return max(state.end_s[: len(self._jobs)], default=0.0)

    def trace(
        self,
        plan: SplitPlan | None = None,
        strategy: str | Strategy = "priority",
        seed: int = 0,
        noise: float = 0.0,
    ) -> Trace:
        name = strategy if isinstance(strategy, str) else getattr(strategy, "__name__", None)
        with collector_paused():
            return self.trace_of(self._run(plan, strategy, seed, noise), name)

    def decisions(
        self, plan: SplitPlan | None = None, seed: int = 0, noise: float = 0.0
    ) -> tuple[Jobs, Play]:
        """What a policy may know, and the run as a generator that asks for its decisions."""
        jobs, cuts = self._split(plan) if plan else (self._jobs, [])
        state = DagState(jobs, self.cluster, luck(len(self._jobs), seed, noise))
        return jobs, play(state, cuts, self._fetch(state))

    def trace_of(self, state: DagState, strategy: str | None = None) -> Trace:
        """The trace of a run whose generator has returned."""
        tasks, own = state.jobs.tasks, len(self._jobs)
        hosts = [machine.name for machine in state.jobs.machines]
        columns = zip(
            tasks, state.start_s, state.end_s, state.machine, state.jobs.cores, strict=True
        )
        spans = [
            Span(
                task.id, task.name, start_s, end_s, hosts[at], cores, 0, 1, task.role, task.reducer
            )
            for task, start_s, end_s, at, cores in columns
        ]
        for job, waits in state.waits.items():
            has_moved = any(at != state.machine[job] for _, _, at in waits)
            spans[job] = structs.replace(
                spans[job],
                blocked=tuple((since_s, until_s) for since_s, until_s, _ in waits),
                resumed_on=tuple(hosts[at] for _, _, at in waits if has_moved),
            )
        spans[own:] = [span for span in spans[own:] if not math.isnan(span.end_s)]
        added = {
            tasks[job].id: tuple(tasks[parent].id for parent in state.jobs.parents[job])
            for job in range(own, len(tasks))
        }
        return Trace(
            workflow=self.workflow.name,
            spans=tuple(spans),
            parents={**self.workflow.parents, **added} if added else self.workflow.parents,
            machines={machine.name: machine.cores for machine in self.cluster.machines},
            lends_slots=self.cluster.early_slot == "lent",
            early_runs=tuple(
                EarlyRun(tasks[reducer].id, adopted, reason=reason)
                for reducer, (adopted, reason) in sorted(state.verdicts.items())
            ),
            strategy=strategy,
            simulated=True,
        )

    def _run(
        self, plan: SplitPlan | None, strategy: str | Strategy, seed: int, noise: float
    ) -> DagState:
        make_policy = find_strategy(strategy) if isinstance(strategy, str) else strategy
        jobs, model = self.decisions(plan, seed, noise)
        return drive(model, make_policy(jobs, random.Random(f"policy {seed}")))

    def _split(self, plan: SplitPlan) -> tuple[Jobs, list[Cut]]:
        # A planner plays one plan under several seeds, and splitting is a quarter of a run's cost.
        if plan is not self._last_split[0]:
            self._last_split = plan, *add_splits(self._jobs, plan, self.cluster, self._index)
        return self._last_split[1:]

    def _fetch(self, state: DagState) -> Fetch | None:
        rate = self.cluster.bytes_per_s
        if not rate or self.cluster.storage == "shared":
            return None
        if self.cluster.storage == "link":
            return over_links(state)
        return to_local_disks(state, rate, input_sizes(self.workflow))


def luck(count: int, seed: int, noise: float) -> list[float]:
    """Log-normal factors of mean 1."""
    if not noise:
        return [1.0] * count
    sigma = math.sqrt(math.log1p(noise * noise))
    gauss = random.Random(f"runtimes {seed}").gauss
    return [math.exp(gauss(-sigma * sigma / 2, sigma)) for _ in range(count)]


def _taking_no_time(jobs: Jobs, instant: set[int]) -> Jobs:
    rows = jobs.runtimes_by_machine_s
    return structs.replace(
        jobs,
        runtime_s=[0.0 if job in instant else time for job, time in enumerate(jobs.runtime_s)],
        read_s=[0.0 if job in instant else time for job, time in enumerate(jobs.read_s)],
        runtimes_by_machine_s={job: row for job, row in rows.items() if job not in instant},
    )
