"""Tell a user what early start would gain, from a record that they already have."""

import os
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from wfxform.formats.profile import profiles_of, read_catalogue
from wfxform.formats.records import read_record
from wfxform.model.advice import Advice, Forecast, ReducerAdvice, short_names
from wfxform.model.arguments import PathLike
from wfxform.model.cluster import MAX_CORES, Cluster, EarlySlot
from wfxform.model.errors import BadInput
from wfxform.model.profile import Profile
from wfxform.model.record import Record
from wfxform.model.trace import Trace
from wfxform.planner.appraisal import Appraiser
from wfxform.planner.estimates import as_written, original_of
from wfxform.planner.scenario import (
    ClusterChoice,
    choose_cluster,
    describe_limits,
    estimated,
)
from wfxform.sim.dag import Simulation
from wfxform.sim.job_queue.queued_workflow import BusyCluster

ASSUMED_SLOTS = 16
_UNEXPLAINED = 1.25


def advise(
    source: PathLike | Record,
    *,
    machines: int | None = None,
    slots: int | None = None,
    cluster: PathLike | None = None,
    latency_s: float | None = None,
    early_slot: EarlySlot | None = None,
    profiles: PathLike | Iterable[Profile] | None = None,
    runtimes: PathLike | None = None,
    unknown_runtime_s: float | None = None,
    queue: PathLike | None = None,
    procs: int | None = None,
    slurm_conf: PathLike | None = None,
) -> Advice:
    """Rank the reducers of any record that `read_record` reads, by default on its own machines.

    `machines` have one core each, and `slots` are one machine's. A reducer without a profile is
    assumed to be eligible, and is labelled so. With `queue`, a batch system's log, the plan is
    also played among that log's jobs, on `procs` processors or the nodes of `slurm_conf`.
    """
    if sum(given is not None for given in (machines, slots, cluster)) > 1:
        raise BadInput("give only one of --machines, --slots and --cluster.")
    if not queue and (procs, slurm_conf) != (None, None):
        raise BadInput("--procs and --slurm-conf describe the cluster of a log. Give --queue LOG.")
    busy = BusyCluster(queue, procs, slurm_conf) if queue else None
    if busy and not cluster:
        early_slot = early_slot or "deferred"
    record = source if isinstance(source, Record) else read_record(Path(source))
    directory = profiles if isinstance(profiles, str | os.PathLike) else None
    notes = list(record.notes)
    workflow = original_of(record, notes)
    own = _matchable(profiles_of(profiles), record)
    choice = ClusterChoice(
        file=cluster, machines=machines, cores=slots, latency_s=latency_s, early_slot=early_slot
    )
    target = choose_cluster(_with_default_size(choice, record, notes), record, notes)
    workflow = estimated(workflow, runtimes, own, unknown_runtime_s, notes)
    describe_limits(workflow, target, notes)

    appraiser = Appraiser(
        Simulation(workflow, target), as_written(workflow, record), own, read_catalogue()
    )
    whole = appraiser.whole()
    reducers = appraiser.reducers(whole.plan)
    chosen = [reducer for reducer in reducers if reducer.split]
    if (machines, slots, cluster) == (None, None, None) and record.makespan_s:
        notes += _against_record(whole.forecast, record.makespan_s, target)
    command = _next_command(record, chosen, target, choice, directory, runtimes) if chosen else None
    if command and not (_is_workflow_file(record) or record.transformed_as == "pipeline"):
        notes.append(
            "`transform` takes Pegasus 5 and Nextflow only. Fill in the words in capitals."
        )
    return Advice(
        workflow=workflow.name,
        tasks=len(workflow.tasks),
        cluster=target,
        recorded_s=record.makespan_s,
        forecast=whole.forecast,
        ceiling=whole.ceiling,
        gain_by_order=whole.gain_by_order,
        slot_time_s=appraiser.slot_time_s,
        slot_cost_s=whole.slot_cost_s,
        split=tuple(split.reducer for split in whole.plan.splits),
        gathers=reducers,
        verdict=_verdict(whole.forecast, reducers) if chosen else appraiser.why_nothing(reducers),
        next_command=command,
        skipped=record.skipped,
        notes=(*notes, *(busy.notes if busy else ())),
        queue=busy.advice(workflow, target, whole.plan) if busy else None,
    )


def _matchable(profiles: list[Profile], record: Record) -> list[Profile]:
    """A record that holds no command lines can be matched by task type alone."""
    if any(task.arguments for task in record.workflow.tasks.values()):
        return profiles
    return [replace(profile, flags=(), tool=profile.name) for profile in profiles]


def _with_default_size(choice: ClusterChoice, record: Record, notes: list[str]) -> ClusterChoice:
    if choice.file or choice.machines is not None or choice.cores is not None:
        return choice
    if record.cores and record.cores <= MAX_CORES:
        return choice
    if record.trace and (peak := min(_most_cores_at_once(record.trace), MAX_CORES)):
        notes.append(f"The cluster is the most cores that the record used at once: {peak:,}.")
        return replace(choice, cores=peak)
    notes.append(
        f"The record does not say what it ran on, so {ASSUMED_SLOTS} slots are assumed. "
        "Give --slots, --machines or --cluster."
    )
    return replace(choice, cores=ASSUMED_SLOTS)


def _most_cores_at_once(trace: Trace) -> int:
    held = [span for span in trace.spans if span.role != "start"]
    steps = [(s.start_s, s.cores) for s in held] + [(s.end_s, -s.cores) for s in held]
    most = used = 0
    for _, change in sorted(steps):
        used += change
        most = max(most, used)
    return most


def _against_record(forecast: Forecast, recorded_s: float, cluster: Cluster) -> list[str]:
    if cluster.slots == 1:
        return ["If you have more than the record's one slot, give --slots."]
    if forecast.original_s > recorded_s * _UNEXPLAINED:
        return [f"The recorded run took only {recorded_s:,.0f} s: it ran more at once than this."]
    if recorded_s <= forecast.original_s * _UNEXPLAINED:
        return []
    saved = (forecast.original_s - forecast.predicted_s) / recorded_s
    return [
        f"The recorded run took {recorded_s:,.0f} s, far longer than its tasks explain. Early "
        "start does not shorten queues, transfers or the engine's delays (see --latency)"
        + (f": the same saving is {saved:.1%} of that run." if saved > 0 else ".")
    ]


def _verdict(forecast: Forecast, reducers: Sequence[ReducerAdvice]) -> str:
    chosen = {name: g for name, g in zip(short_names(reducers), reducers, strict=True) if g.split}
    *names, last = chosen if len(chosen) <= 4 else [*list(chosen)[:3], f"{len(chosen) - 3:,} more"]
    listed = f"{', '.join(names)} and {last}" if names else last
    verdict = (
        f"Splitting {listed} is predicted to gain {forecast.gain:.1%}, from "
        f"{forecast.original_s:,.2f} s to {forecast.predicted_s:,.2f} s."
    )
    if assumed := sum(reducer.profile == "assumed" for reducer in chosen.values()):
        some = "any" if assumed == len(chosen) else assumed
        which = "it" if len(chosen) == 1 else f"{some} of them"
        verdict += (
            f" There is no profile for {which}, so this assumes work spread evenly over the "
            "inputs. Many tools open all inputs first, and gain nothing."
        )
    return verdict


def _next_command(
    record: Record,
    chosen: Sequence[ReducerAdvice],
    cluster: Cluster,
    choice: ClusterChoice,
    profiles: PathLike | None,
    runtimes: PathLike | None,
) -> str:
    source = record.workflow.source
    if record.transformed_as == "pipeline" and source:
        if any(reducer.profile == "assumed" for reducer in chosen):
            return shlex.join(["wfxform", "profile", _operand(source), "-o", "profiles"])
        known = ["--profiles", os.fspath(profiles)] if profiles else []
        return shlex.join(
            ["wfxform", "transform", "PIPELINE", *known, "--from", source, "-o", "early"]
        )
    workflow = _operand(source) if _is_workflow_file(record) and source else "WORKFLOW.yml"
    if unknown := next((reducer for reducer in chosen if reducer.profile == "assumed"), None):
        into = ["-o", os.fspath(profiles) if profiles and Path(profiles).is_dir() else "profiles"]
        if record.transformed_as == "workflow":
            return shlex.join(["wfxform", "profile", workflow, *into])
        files = ["--input", "INPUT...", "--output", "OUTPUT...", "--", "COMMAND"]
        return shlex.join(["wfxform", "profile", *into, f"--name={unknown.name}", *files])
    options = {
        "--profiles": profiles,
        "--runtimes": runtimes or (None if _is_workflow_file(record) else source),
        "--cluster": choice.file,
        "--slots": None if choice.file else cluster.slots,
        "--latency": None if choice.latency_s is None else f"{choice.latency_s:g}",
        "--early-slot": choice.early_slot,
    }
    words = (str(word) for pair in options.items() if pair[1] is not None for word in pair)
    return shlex.join(["wfxform", "transform", workflow, *words, "-o", "early.yml"])


def _is_workflow_file(record: Record) -> bool:
    return record.is_description and record.transformed_as == "workflow"


def _operand(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
