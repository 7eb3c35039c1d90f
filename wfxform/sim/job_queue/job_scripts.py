"""Add to a log's jobs what their scripts, and the profiles of their tools, say of them."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.slurm.job_script import read_script
from wfxform.formats.source import load_source
from wfxform.model.batch import LoggedJob, Script
from wfxform.model.errors import BadInput
from wfxform.model.profile import Profile

_ENDINGS = ("", ".sh", ".sbatch", ".slurm", ".job")


def with_scripts(jobs: Iterable[LoggedJob], directory: Path, notes: list[str]) -> list[LoggedJob]:
    """A job's script is named after its id, its array's id, or its name."""
    try:
        files = {path.name: path for path in directory.iterdir() if path.is_file()}
    except OSError as error:
        raise BadInput(f"cannot be listed: {error.strerror}.", directory) from None
    read = cache(lambda name: read_script(load_source(files[name])))
    described, found = [], 0
    for job in jobs:
        array = job.name.partition("_")[0]
        stems = job.name, f"slurm-{job.name}", array, f"slurm-{array}", job.request.app
        names = (stem + ending for stem in stems if stem for ending in _ENDINGS)
        if name := next((name for name in names if name in files), None):
            job, found = _described(job, read(name)), found + 1
        described.append(job)
    notes.append(f"Jobs with a script: {found:,} of {len(described):,}.")
    return described


def _described(job: LoggedJob, script: Script) -> LoggedJob:
    """The log has the last word, since options on sbatch's command line override the script's."""
    asked, nodes = job.request, max(1, job.request.nodes)
    memory_bytes = (
        script.memory_per_node_bytes * nodes or script.memory_per_proc_bytes * asked.procs
    )
    request = replace(
        asked,
        estimate_s=asked.estimate_s or script.estimate_s or 0.0,
        queue=asked.queue or script.queue,
        account=asked.account or script.account,
        qos=asked.qos or script.qos,
        nice=asked.nice or script.nice,
        gpus=asked.gpus or script.gpus or script.gpus_per_node * nodes,
        memory_bytes=asked.memory_bytes or memory_bytes,
        traits=(*(f"module {name}" for name in script.modules), *script.commands),
    )
    return _declared(replace(job, request=request), script.io_mb_per_s)


def with_profiles(
    jobs: Iterable[LoggedJob], profiles: Sequence[Profile], notes: list[str]
) -> list[LoggedJob]:
    """A profile applies to jobs of its name, and to those whose script runs its tool."""
    rates: dict[str, float] = {}
    for profile in profiles:
        if (usage := profile.usage).runtime_s > 0:
            rate = (usage.read_bytes + usage.written_bytes) / 1e6 / usage.runtime_s
            for name in (profile.name, profile.tool):
                rates[name] = max(rate, rates.get(name, 0.0))
    described, found = [], 0
    for job in jobs:
        known = [rates[name] for name in (job.request.app, *job.request.traits) if name in rates]
        if known and job.request.io_mb_per_s is None:
            job, found = _declared(job, max(known)), found + 1
        described.append(job)
    notes.append(f"Jobs whose I/O demand comes from a profile: {found:,} of {len(described):,}.")
    return described


def _declared(job: LoggedJob, rate: float | None) -> LoggedJob:
    """Where the log measured nothing, the declared demand is also taken to be the true one."""
    if rate is None:
        return job
    request = replace(job.request, io_mb_per_s=rate)
    return replace(job, request=request, io_mb_per_s=job.io_mb_per_s or rate)
