"""What `inspect` says of the files that describe a cluster, its load, or what was learned."""

from math import fsum

from wfxform.formats.cluster import read_cluster
from wfxform.formats.history import read_history
from wfxform.formats.job_traces import read_job_trace
from wfxform.formats.labels import read_benchmarks, read_labels
from wfxform.formats.source import Source
from wfxform.model.record import RecordedMachine
from wfxform.model.summary import Summary


def summarise_job_trace(source: Source) -> Summary:
    workload = read_job_trace(source)
    assert workload
    jobs = workload.jobs
    return Summary(
        kind=workload.kind,
        name=workload.name,
        tasks=workload.tasks,
        edges=sum(len(parents) for job in jobs for parents in job.parents),
        work_s=fsum(duration_s for job in jobs for duration_s in job.durations_s),
        critical_path_s=max(job.critical_path_s for job in jobs),
        entries=(f"jobs {len(jobs):,}", f"largest job {max(len(job.tasks) for job in jobs):,}"),
        skipped=workload.skipped,
    )


def summarise_cluster(source: Source) -> Summary:
    machines = source.read_with(read_cluster).machines
    stated = tuple(RecordedMachine(machine.name, machine.cores) for machine in machines)
    return Summary(kind="cluster-file", name=source.stem, machines=stated)


def summarise_benchmarks(source: Source) -> Summary:
    nodes = source.read_with(lambda path: read_benchmarks([path]))
    measured = tuple(RecordedMachine(node.name, node.cores) for node in nodes)
    return Summary(kind="node-benchmark", name=source.stem, machines=measured)


def summarise_labels(source: Source) -> Summary:
    labels = source.read_with(read_labels)
    return Summary(
        kind="label-file",
        name=source.stem,
        machines=tuple(RecordedMachine(node) for group in labels.groups for node in group.nodes),
        entries=tuple(labels.tasks),
    )


def summarise_learned(source: Source) -> Summary:
    history = source.read_with(read_history)
    nodes = sorted({seen.node for seen in history if seen.node})
    return Summary(
        kind="learned-history",
        name=source.stem,
        tasks=len(history),
        edges=None,
        work_s=fsum(seen.runtime_s for seen in history),
        machines=tuple(map(RecordedMachine, nodes)),
        entries=tuple(sorted({seen.name for seen in history})),
    )


def summarise_weights(source: Source) -> Summary:
    from wfxform.formats.weights import read_weights  # Loads NumPy.

    weights = source.read_with(lambda path: read_weights(path, None))
    facts = {"seed": weights.seed, **weights.settings, "rounds": weights.rounds}
    entries = tuple(f"{name} {value}" for name, value in facts.items() if value != "")
    return Summary(kind="weights-file", name=weights.model, entries=entries)
