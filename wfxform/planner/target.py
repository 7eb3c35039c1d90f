"""Where a workflow will run: as the user says, else as in the record, else on this machine.

`advise` and `transform` both begin here, so that they predict the same.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wfxform.formats.profile import read_catalogue
from wfxform.formats.records import engine_of
from wfxform.model.cluster import MAX_CORES, Cluster, available_cores
from wfxform.model.errors import BadInput
from wfxform.model.profile import Profile, machine_speed_of
from wfxform.model.record import Record
from wfxform.model.trace import Trace
from wfxform.model.wording import counted, endings_of
from wfxform.model.workflow import Workflow
from wfxform.planner.engine_delays import estimate_delays, is_playable
from wfxform.planner.scenario import ClusterChoice, choose_cluster
from wfxform.planner.type_limits import estimate_limits
from wfxform.sim.dag import Simulation

_NO_RECORD = Record(kind="none", workflow=Workflow("", {}, {}))
_GIVEN = "as given"


class Target(NamedTuple):
    cluster: Cluster
    is_named: bool
    """False where this machine stands in for a cluster that nothing describes."""
    run: Record | None = None
    """The record that the values were taken from."""
    is_as_recorded: bool = False
    """The user changed nothing that matters to it, so its makespan is the one to beat."""
    origins: tuple[str, ...] = ()
    """Where the engine, the slots and the latency came from, in sentences."""
    catalogue: Sequence[Profile] = ()
    """As far as it holds under this engine."""

    def ran(self, workflow: Workflow) -> bool:
        """Whether the record is of this workflow, here."""
        run = self.run if self.is_as_recorded else None
        return bool(run and workflow.tasks.keys() == run.workflow.tasks.keys())

    def recorded_s_of(self, workflow: Workflow) -> float | None:
        """The time of a whole plain run of this workflow here, if the record is of one."""
        return self.run.plain_makespan_s if self.run and self.ran(workflow) else None

    def baseline_s(self, original: Simulation) -> float | None:
        """What a gain is a share of, where a run shows it. One that is cut short or has early
        start has waited for queues and transfers too, so a plain run takes at least as long.
        """
        trace = self.run.trace if self.run and self.ran(original.workflow) else None
        if (recorded_s := self.recorded_s_of(original.workflow)) or not trace or trace.reused:
            return recorded_s
        whole_s, before = trace.makespan_s, trace.forecast
        if before and before.gain < 1 and trace.measured_gain is not None:
            whole_s = min(before.original_s, whole_s / (1 - before.gain))
        return whole_s if whole_s > original.makespan_s() else None


def choose_target(
    choice: ClusterChoice, run: Record | None, workflow: Workflow, profiles: Sequence[Profile]
) -> Target:
    """The user's own `profiles` show how fast their machines are."""
    if choice.early_slot not in (None, "lent", "held", "deferred"):
        raise BadInput(f"an early run's slot is lent, held or deferred, not {choice.early_slot!r}.")
    record = run or _NO_RECORD
    recorded, size_origin = _recorded_cluster(record)
    limits = estimate_limits(record, recorded.slots) if recorded and not choice.file else {}
    recorded = recorded and replace(recorded, most_at_once=limits)
    is_sized = bool(choice.file) or (choice.machines, choice.cores) != (None, None)
    sized = choice
    if is_sized:
        size_origin = _GIVEN
    elif not recorded:
        # On one core nothing can gain, and nobody transforms a workflow to run it there.
        sized = replace(choice, cores=max(2, available_cores()))
    elif record.cores != recorded.slots:
        sized = replace(choice, cores=recorded.slots)
    cluster = choose_cluster(sized, record, [])

    needs_containers = any(task.is_in_container for task in workflow.tasks.values())
    engine = engine_of(record, needs_containers)
    engine_origin = "since the workflow has containers" if needs_containers else "by default"
    if record.engine == engine.name:
        engine_origin = "as in the record"
    if not (choice.file or choice.early_slot):
        cluster = replace(cluster, early_slot=record.early_slot or engine.early_slot)
    costs = engine.split_costs(cluster.early_slot == "lent", machine_speed_of(profiles))
    cluster = replace(
        cluster,
        has_priorities=engine.has_priorities,
        knows_tasks_ahead=engine.knows_tasks_ahead,
        interval_s=engine.interval_s,
        overheads=cluster.overheads if choice.file else costs,
        most_at_once=limits,
    )

    delays = estimate_delays(record, recorded) if recorded and not choice.file else None
    # A latency that is given for a record that shows none describes that same run.
    has_other_delays = choice.file or (delays and choice.latency_s is not None)
    latency_origin = _GIVEN
    if not choice.file and choice.latency_s is None:
        latency_origin = "since no record shows one; give --latency"
        if delays:
            cluster = replace(cluster, **delays._asdict())
            latency_origin = "from the gaps between the record's tasks"

    origins = (
        f"Engine: {engine.name}, {engine_origin}. A blocked early run's slot is "
        f"{cluster.early_slot}{f', {_GIVEN}' if choice.file or choice.early_slot else ''}."
        + " It cannot reorder tasks."
        * (not engine.has_priorities),
        f"Size: {counted(cluster.slots, 'slot')}, {size_origin}.",
        f"Latency: {cluster.latency_s + cluster.dispatch_s:g} s, {latency_origin}.",
        *_limits_origin(limits),
    )
    is_as_recorded = bool(
        recorded and not has_other_delays and _runs_alike(record.workflow, recorded, cluster)
    )
    catalogue = list(map(engine.usable_profile, read_catalogue()))
    return Target(cluster, is_sized or bool(recorded), run, is_as_recorded, origins, catalogue)


def _limits_origin(limits: Mapping[str, int]) -> list[str]:
    named = [f"{most:,} of {endings_of(name)[-1]}" for name, most in limits.items()]
    listed = ", ".join(named[:3]) + f" and {len(named) - 3:,} more such limits" * (len(named) > 3)
    return [f"Tasks at once: {listed}, since the record's others waited with slots free."] * bool(
        named
    )


def _runs_alike(workflow: Workflow, recorded: Cluster, cluster: Cluster) -> bool:
    """A batch system's record shows only the slots that the run used, and more would not have
    changed it if no task waited for one.
    """
    if cluster.slots <= recorded.slots or not is_playable(workflow):
        return cluster.slots == recorded.slots
    roomier = replace(recorded, machines=cluster.machines)
    before_s, after_s = (Simulation(workflow, one).makespan_s() for one in (recorded, roomier))
    return before_s == after_s


def _recorded_cluster(record: Record) -> tuple[Cluster | None, str]:
    if record.cores and record.cores <= MAX_CORES:
        is_least = record.cores == 1 or engine_of(record).has_queue
        more = "; give --slots if you have more" * is_least
        return choose_cluster(ClusterChoice(), record, []), f"as in the record{more}"
    if record.trace and (peak := min(_most_cores_at_once(record.trace), MAX_CORES)):
        cluster = choose_cluster(ClusterChoice(cores=peak), record, [])
        return cluster, "the most that the record used at once"
    return None, "this machine's cores and at least two; give --slots or --cluster for others"


def _most_cores_at_once(trace: Trace) -> int:
    held = [span for span in trace.spans if span.role != "start"]
    steps = [(s.start_s, s.cores) for s in held] + [(s.end_s, -s.cores) for s in held]
    most = used = 0
    for _, change in sorted(steps):
        used += change
        most = max(most, used)
    return most
