"""What `inspect` says of a batch system's files."""

from collections import defaultdict
from math import fsum

from wfxform.engines.slurm.job_script import read_script
from wfxform.engines.slurm.slurm_conf import read_slurm_conf
from wfxform.formats.source import Source
from wfxform.model.batch import LoggedJob, NodeType
from wfxform.model.summary import Summary, TaskType
from wfxform.sim.job_queue.logs import read_log


def summarise_log(source: Source) -> Summary:
    log = read_log(source)
    by_queue: dict[str, list[LoggedJob]] = defaultdict(list)
    for job in log.jobs:
        by_queue[job.request.queue].append(job)
    queues = [
        TaskType(
            f"queue {name}" if name else "no queue",
            len(jobs),
            fsum(job.runtime_s for job in jobs),
            max(job.request.memory_bytes for job in jobs) or None,
            None,
        )
        for name, jobs in by_queue.items()
    ]
    asked = [job.request for job in log.jobs]
    days = (asked[-1].submit_s - asked[0].submit_s) / 86_400
    return Summary(
        kind=log.kind,
        name=log.name,
        tasks=len(asked),
        work_s=fsum(queue.work_s or 0 for queue in queues),
        peak_memory_bytes=max(job.memory_bytes for job in asked) or None,
        task_types=tuple(sorted(queues, key=lambda queue: -queue.tasks)),
        entries=(
            f"users {len({job.user for job in asked} - {''}):,}",
            f"days {days:,.1f}",
            f"processors {f'{log.procs:,}' if log.procs else 'not stated'}",
            f"widest job {max(job.procs for job in asked):,}",
            f"jobs with GPUs {sum(job.gpus > 0 for job in asked):,}",
            f"jobs without an estimate {sum(not job.estimate_s for job in asked):,}",
        ),
        skipped=log.skipped,
        notes=log.notes,
    )


def summarise_slurm_conf(source: Source) -> Summary:
    conf = read_slurm_conf(source)
    weights = (
        f"{name.replace('_', ' ')} {getattr(conf.priorities, name)}"
        for name in ("age", "fair_share", "size", "partition", "qos")
    )
    order = f"Weights: {', '.join(weights)}." if conf.priorities.multifactor else "No priorities."
    entries = tuple(map(_nodes, conf.site.node_types if conf.site else ()))
    return Summary(kind="slurm-conf", name=source.stem, entries=entries, notes=(order, *conf.notes))


def _nodes(kind: NodeType) -> str:
    parts = [f"{kind.procs} CPUs", f"{kind.sockets} socket{'s' * (kind.sockets > 1)}"]
    parts += [f"{kind.memory_bytes >> 20} MiB"] if kind.memory_bytes else []
    parts += [f"{kind.gpus} GPU{'s' * (kind.gpus > 1)}"] if kind.gpus else []
    return f"{kind.count} × ({'; '.join([*parts, *sorted(kind.partitions)])})"


def summarise_script(source: Source) -> Summary:
    script = read_script(source)
    stated = (
        f"{name} {value}"
        for name in script.__struct_fields__
        if (value := getattr(script, name)) and not isinstance(value, tuple)
    )
    entries = (*stated, *(f"module {name}" for name in script.modules), *script.commands)
    return Summary(kind="job-script", name=source.stem, entries=entries)
