"""Tell a user what early start would gain, from a record that they already have."""

import os
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.nextflow.launch_directory import finished_tasks
from wfxform.formats.file_scope import writes_files
from wfxform.formats.outputs import write_outputs
from wfxform.formats.profile import profiles_of
from wfxform.formats.records import read_record
from wfxform.model.advice import Advice, Forecast, ReducerAdvice, short_names
from wfxform.model.arguments import PathLike
from wfxform.model.cluster import EarlySlot
from wfxform.model.errors import BadInput
from wfxform.model.plan import SplitPlan
from wfxform.model.profile import Profile
from wfxform.model.record import Record
from wfxform.model.wording import endings_of
from wfxform.planner.appraisal import Appraiser
from wfxform.planner.earlier_run import LOST_TIME, against_run, has_lost_time
from wfxform.planner.estimates import matchable, original_of
from wfxform.planner.predictor import UNEXPLAINED
from wfxform.planner.scenario import (
    ClusterChoice,
    describe_limits,
    estimated,
    with_runtimes,
)
from wfxform.planner.search import LEAST_GAIN
from wfxform.planner.target import choose_target
from wfxform.report.bounds import bounds_of, critical_share
from wfxform.sim.job_queue.queued_workflow import BusyCluster


@writes_files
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
    output: PathLike | None = None,
    force: bool = False,
) -> Advice:
    """Rank the reducers of any record that `read_record` reads, by default on its own machines.

    `machines` have one core each, and `slots` are one machine's. Only reducers with a measured
    profile count towards the gain. `output` is a page of timelines to write. With `queue`,
    a batch system's log, the plan is also played among that log's jobs, on `procs` processors
    or the nodes of `slurm_conf`.
    """
    if sum(given is not None for given in (machines, slots, cluster)) > 1:
        raise BadInput("give only one of --machines, --slots and --cluster.")
    if not queue and (procs, slurm_conf) != (None, None):
        raise BadInput("--procs and --slurm-conf describe the cluster of a log. Give --queue LOG.")
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise BadInput("advice is drawn as a page. Name it .html.", output)
    busy = BusyCluster(queue, procs, slurm_conf) if queue else None
    if busy and not cluster:
        early_slot = early_slot or "deferred"
        latency_s = latency_s or 0.0  # Or the record's waits would count twice.
    record = (source if isinstance(source, Record) else read_record(Path(source))).for_planning
    directory = profiles if isinstance(profiles, str | os.PathLike) else None
    notes = list(record.notes)
    run = read_record(Path(runtimes)).for_planning if runtimes else record
    if not runtimes and (described := _description_of(run)):
        record, runtimes = described, run.workflow.source
        notes.append(f"Commands and files come from {record.workflow.source}, which that run ran.")
    if lacks_commands := record.kind == "run":
        notes.append(
            "The workflow that this run ran is not at hand, and streams and read orders depend on "
            "its commands. To count them, give the workflow, and this run as --runtimes."
        )
    workflow = original_of(record, notes)
    own = matchable(profiles_of(profiles), record)
    choice = ClusterChoice(
        file=cluster, machines=machines, cores=slots, latency_s=latency_s, early_slot=early_slot
    )
    target = choose_target(choice, run, workflow, own)
    if runtimes:
        workflow = with_runtimes(workflow, run.workflow, None, notes)
    workflow = estimated(workflow, None, own, unknown_runtime_s, notes)
    describe_limits(workflow, target.cluster, notes)

    appraiser = Appraiser(workflow, record, target, own)
    simulation, recorded_s = appraiser.simulation, target.recorded_s_of(workflow)
    whole, simulated_s = appraiser.whole(), appraiser.original.makespan_s
    reducers = appraiser.reducers(whole.plan)
    baseline: list[str] = []
    forecast = against_run(whole.forecast, target, workflow, baseline)
    if is_loss := has_lost_time(forecast, whole.forecast):
        forecast = Forecast(forecast.slots, forecast.original_s, forecast.original_s, 0.0)
        whole = whole._replace(plan=SplitPlan(), gain_by_order=0.0, slot_cost_s=0.0)
        reducers = tuple(
            replace(one, split=0, reason=LOST_TIME) if one.split else one for one in reducers
        )
    if whole.forecast.gain:
        reducers = tuple(_scaled(one, forecast.gain / whole.forecast.gain) for one in reducers)
    # After a run with early start, the plain run before it is still the one to beat.
    pace = forecast.original_s / (whole.forecast.original_s or 1)
    bounds = bounds_of(simulation, whole.forecast.original_s)
    if recorded_s:
        baseline += _against_record(simulated_s, recorded_s)
    elif run.plain_makespan_s and not target.is_as_recorded:
        baseline.append(
            "The gain is a share of a simulated run, since these are not the record's slots or "
            f"latency. The recorded run took {run.plain_makespan_s:,.2f} s."
        )
    elif run.is_cut_short or (run.trace and run.trace.failed):
        baseline.append("The recorded run is incomplete, so a whole one may gain another share.")
    notes += baseline
    unmeasured, names = appraiser.unmeasured_ceiling(reducers), appraiser.unmeasured_types
    stream_ceiling, stream_end = appraiser.unmeasured_streams()
    measure = None
    if unmeasured >= LEAST_GAIN:
        best = max((one for one in reducers if one.name in names), key=lambda one: one.ceiling or 0)
        measure = _profile_command(record, best.name, directory, is_reducer=True)
    elif stream_ceiling >= LEAST_GAIN:
        measure = _profile_command(record, stream_end, directory, is_reducer=False)
    command = measure
    if is_loss:
        verdict = f"Nothing to gain here, because {LOST_TIME}."
    elif whole.plan.splits and forecast.gain < LEAST_GAIN:
        saved_s = forecast.original_s - forecast.predicted_s
        verdict = f"The best plan saves {saved_s:z,.2f} s, which is too little for so long a run."
    elif whole.plan.splits:
        verdict = _verdict(forecast, reducers)
        command = _transform_command(record, choice, directory, runtimes)
    elif forecast.gain >= LEAST_GAIN:
        verdict = (
            "The recorded run gained from early start, though its simulation does not. Keep it."
        )
    elif measure:
        verdict = "No gain is predicted from the profiles at hand."
    else:
        finding = "This record alone shows no gain" if lacks_commands else "Nothing to gain here"
        verdict = f"{finding}, because {appraiser.why_nothing(reducers)}."
    if unmeasured >= LEAST_GAIN:
        verdict += f" Reducers without a profile could gain at most {unmeasured:.1%}."
    if stream_ceiling >= LEAST_GAIN:
        verdict += (
            f" Streams could gain at most {stream_ceiling:.1%}. That depends on tasks without "
            f"a profile, such as {endings_of(stream_end)[-1]}."
        )
    if command and not (_is_workflow_file(record) or record.transformed_as == "pipeline"):
        only = "" if record.transformed_as else "`transform` takes Pegasus 5 and Nextflow only. "
        notes.append(f"{only}Fill in the words in capitals.")
    advice = Advice(
        workflow=workflow.name,
        tasks=len(workflow.tasks),
        cluster=target.cluster,
        recorded_s=run.makespan_s,
        forecast=forecast,
        ceiling=max(whole.ceiling, forecast.gain, *(one.ceiling or 0.0 for one in reducers)),
        gain_by_order=whole.gain_by_order,
        slot_time_s=appraiser.slot_time_s,
        slot_cost_s=whole.slot_cost_s,
        split=tuple(split.reducer for split in whole.plan.splits),
        gathers=reducers,
        verdict=verdict,
        next_command=command,
        skipped=record.skipped,
        notes=(*notes, *(busy.notes if busy else ())),
        queue=busy.advice(workflow, target.cluster, whole.plan) if busy else None,
        origins=target.origins,
        simulated_s=simulated_s,
        unmeasured_ceiling=unmeasured,
        stream_ceiling=stream_ceiling,
        profile_command=measure,
        profiled_share=critical_share(appraiser.original, appraiser.is_profiled),
        bounds=tuple(replace(one, cost_s=one.cost_s * pace) for one in bounds),
    )
    if output is not None:
        from wfxform.report.advice_page import render_advice  # Loads Jinja.

        before = (run.trace if recorded_s else None) or appraiser.original
        after = simulation.trace(whole.plan) if whole.plan.splits else None
        write_outputs([(Path(output), render_advice(advice, before, after, own, baseline))])
    return advice


def _description_of(run: Record) -> Record | None:
    """The workflow that `transform` will be given, unless its tasks have changed since the run."""
    with suppress(BadInput):
        is_timed = any(task.runtime_s is not None for task in run.workflow.tasks.values())
        if is_timed and run.workflow_file and os.path.isfile(run.workflow_file):
            described = read_record(Path(run.workflow_file))
            own = {t.id for t in described.workflow.tasks.values() if not t.is_added}
            return described if own == run.workflow.tasks.keys() else None
    return None


def _scaled(reducer: ReducerAdvice, share: float) -> ReducerAdvice:
    """A real run may have gained more than the simulation allows, and then so may the next."""
    if reducer.gain is None:
        return reducer
    gain = reducer.gain * share
    return replace(reducer, gain=gain, ceiling=max(reducer.ceiling or 0.0, gain))


def _against_record(simulated_s: float, recorded_s: float) -> list[str]:
    if simulated_s > recorded_s * UNEXPLAINED:
        return [f"The recorded run took only {recorded_s:,.0f} s: it ran more at once than this."]
    if recorded_s <= simulated_s * UNEXPLAINED:
        return []
    return [
        f"Its tasks explain only {simulated_s:,.0f} s of the recorded run. Early start does not "
        "shorten queues or transfers, so the rest is taken to remain."
    ]


def _verdict(forecast: Forecast, reducers: Sequence[ReducerAdvice]) -> str:
    chosen = {name: g for name, g in zip(short_names(reducers), reducers, strict=True) if g.split}
    *names, last = chosen if len(chosen) <= 4 else [*list(chosen)[:3], f"{len(chosen) - 3:,} more"]
    listed = f"{', '.join(names)} and {last}" if names else last
    return (
        f"Splitting {listed} is predicted to gain {forecast.range}, most likely "
        f"{forecast.gain:z.1%}, from {forecast.original_s:,.2f} s to {forecast.predicted_s:,.2f} s."
    )


def _profile_command(record: Record, name: str, profiles: PathLike | None, is_reducer: bool) -> str:
    source = record.workflow.source
    into = ["-o", os.fspath(profiles) if profiles and Path(profiles).is_dir() else "profiles"]
    if record.transformed_as == "pipeline" and source:
        # A launch directory stands only for its reducers.
        tasks = () if is_reducer else finished_tasks(Path(source))
        place = next((one.directory for one in tasks if one.files.process == name), source)
        return shlex.join(["wfxform", "profile", _operand(place), *into])
    if record.transformed_as == "workflow":
        return shlex.join(["wfxform", "profile", _workflow_file(record), *into])
    files = ["--input", "INPUT...", "--output", "OUTPUT...", "--", "COMMAND"]
    return shlex.join(["wfxform", "profile", *into, f"--name={name}", *files])


def _transform_command(
    record: Record, choice: ClusterChoice, profiles: PathLike | None, runtimes: PathLike | None
) -> str:
    source = record.workflow.source
    if record.engine == "nextflow" and record.transformed_as != "workflow":
        known = ["--profiles", os.fspath(profiles)] if profiles else []
        is_alike = choice == ClusterChoice()  # `transform` plans only for the recorded cluster.
        known += ["--from", source] if record.transformed_as and source and is_alike else []
        return shlex.join(["wfxform", "transform", "PIPELINE", *known, "-o", "early"])
    is_untimed = record.is_description and record.transformed_as == "workflow"
    options = {
        "--profiles": profiles,
        "--runtimes": runtimes or (None if is_untimed else source),
        "--cluster": choice.file,
        "--slots": choice.cores or choice.machines,
        "--latency": None if choice.latency_s is None else f"{choice.latency_s:g}",
        "--early-slot": choice.early_slot,
    }
    words = (str(word) for pair in options.items() if pair[1] is not None for word in pair)
    return shlex.join(["wfxform", "transform", _workflow_file(record), *words, "-o", "early.yml"])


def _workflow_file(record: Record) -> str:
    source = record.workflow.source
    return _operand(source) if _is_workflow_file(record) and source else "WORKFLOW.yml"


def _is_workflow_file(record: Record) -> bool:
    is_original = all(task.role == "plain" for task in record.workflow.tasks.values())
    return record.is_description and record.transformed_as == "workflow" and is_original


def _operand(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
