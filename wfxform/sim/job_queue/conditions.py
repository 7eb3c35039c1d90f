"""Make a log ready to be played: on a known cluster, with an estimate for every job."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from wfxform.engines.slurm.slurm_conf import read_slurm_conf
from wfxform.formats.profile import read_profiles
from wfxform.formats.skipped_jobs import Skips
from wfxform.formats.source import load_source
from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.arguments import PathLike
from wfxform.model.batch import Generated, JobLog, LoggedJob, Priorities, Site, SlurmConf
from wfxform.model.errors import BadInput
from wfxform.sim.job_queue import variation
from wfxform.sim.job_queue.generator import generate, with_estimates
from wfxform.sim.job_queue.job_scripts import with_profiles, with_scripts
from wfxform.sim.job_queue.logs import read_log
from wfxform.sim.job_queue.nodes import Placer, shape_of

Window = tuple[int, int]
"""The place of its first job, from 0, and the number of jobs."""
_QOS_NOTE = "A QOS counts only with both PriorityWeightQOS and --qos NAME=PRIORITY."
_LISTED = 5


class Conditions(Struct, frozen=True, kw_only=True):
    """What a log does not say of its jobs and their cluster."""

    noise: float = 0.0
    """The relative standard deviation of runtimes around the logged ones."""
    filesystem_mb_per_s: float | None = None
    network_mb_per_s: float | None = None
    heavy: float = 0.2
    """The share of programs that load the filesystem, or the network, where no demand is known."""
    scripts: PathLike | None = None
    profiles: PathLike | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.noise <= 10 and 0 <= self.heavy <= 1):
            raise BadInput(
                "the noise is from 0 to 10, and the share of heavy programs from 0 to 1."
            )


def load_slurm_conf(
    path: PathLike | None, qos: Mapping[str, int] | None = None, qos_note: str = _QOS_NOTE
) -> SlurmConf:
    """Without a file, the manual's example weights. `qos` gives what Slurm's database holds."""
    conf = read_slurm_conf(load_source(Path(path))) if path else SlurmConf(Priorities(), None)
    notes = conf.notes
    if bool(conf.priorities.qos) != bool(qos):
        notes += (qos_note,)
    priorities = replace(conf.priorities, qos_priorities=dict(qos or {}))
    return replace(conf, priorities=priorities, notes=notes)


def load_log(
    source: PathLike | JobLog | Generated,
    site: Site | int | None = None,
    *,
    conditions: Conditions | None = None,
    preset: bool = False,
    strict: bool = False,
    seed: int = 0,
) -> tuple[JobLog, Site]:
    """`site` may be a number of processors; by default it is the one that the log states."""
    conditions, file = conditions or Conditions(), None
    site = Site(site) if isinstance(site, int) else site
    with collector_paused():
        if isinstance(source, Generated):
            log = _generated(source, site, seed)
        elif isinstance(source, JobLog):
            log = source
        else:
            log = read_log(load_source(file := Path(source)), strict, preset)
        if not (site := site or (Site(log.procs) if log.procs else None)):
            raise BadInput("does not state its cluster's size. Give --procs or --slurm-conf.", file)
        site = replace(
            site,
            filesystem_mb_per_s=_either(conditions.filesystem_mb_per_s, site.filesystem_mb_per_s),
            network_mb_per_s=_either(conditions.network_mb_per_s, site.network_mb_per_s),
        )
        notes, skips, jobs = list(log.notes), Skips(file, strict), list(log.jobs)
        if conditions.scripts:
            jobs = with_scripts(jobs, Path(conditions.scripts), notes)
        if conditions.profiles:
            jobs = with_profiles(jobs, read_profiles(Path(conditions.profiles)), notes)
        jobs = _completed(_fitting(jobs, site, skips), site, conditions, seed, notes)
        notes += _about_unknown_partitions(jobs, site)
    skipped = {**log.skipped, **skips.counts}
    return replace(log, jobs=tuple(jobs), skipped=skipped, notes=tuple(notes)), site


def _either(given: float | None, own: float | None) -> float | None:
    return own if given is None else given


def _generated(wanted: Generated, site: Site | None, seed: int) -> JobLog:
    if not site:
        raise BadInput("generated jobs need a cluster. Give --procs or --slurm-conf.")
    log = generate(wanted.jobs, site.procs, wanted.load, seed)
    if not site.node_types:
        return log
    return replace(log, jobs=tuple(variation.with_needs(log.jobs, site, seed)))


def _fitting(jobs: Iterable[LoggedJob], site: Site, skips: Skips) -> list[LoggedJob]:
    placer, fitting = Placer(site) if site.node_types else None, []
    for job in jobs:
        if job.request.procs > site.procs:
            skips.add("more processors than the cluster", job.line)
        elif placer and not placer.ever_fits(shape_of(job.request)):
            skips.add("needs that its nodes cannot meet", job.line)
        else:
            fitting.append(job)
    if not fitting:
        raise skips.nothing_left()
    return fitting


def _about_unknown_partitions(jobs: Iterable[LoggedJob], site: Site) -> list[str]:
    if not (known := {name for kind in site.node_types for name in kind.partitions}):
        return []
    unknown = Counter(name for job in jobs if (name := job.request.queue) and name not in known)
    names = ", ".join(name for name, _ in unknown.most_common(_LISTED))
    said = f"Jobs that may use any node, since their partition has none here ({names})"
    return [f"{said}: {unknown.total():,}."] if unknown else []


def _completed(
    jobs: list[LoggedJob], site: Site, conditions: Conditions, seed: int, notes: list[str]
) -> list[LoggedJob]:
    if unknown := sum([not job.request.estimate_s for job in jobs]):
        jobs = with_estimates(jobs, random.Random(seed))
        notes.append(f"Jobs without an estimate, which got a modelled one: {unknown:,}.")
    if conditions.noise:
        jobs = variation.with_noise(jobs, conditions.noise, seed)
    for field, what, capacity in (
        ("io_mb_per_s", "filesystem", site.filesystem_mb_per_s),
        ("network_mb_per_s", "network", site.network_mb_per_s),
    ):
        if capacity and not any(getattr(job, field) for job in jobs):
            jobs = variation.with_demand(jobs, field, conditions.heavy, seed)
            notes.append(f"The jobs' demand on the {what} is modelled, not measured.")
    return jobs


def windows_of(log: JobLog, windows: Iterable[Window]) -> list[Sequence[LoggedJob]]:
    """Without windows, the whole log."""
    parts: list[Sequence[LoggedJob]] = []
    for start, count in windows:
        if start < 0 or count < 1 or start + count > len(log.jobs):
            raise BadInput(
                f"the window {start}:{count} is not within the {len(log.jobs):,} jobs of "
                f"{log.name} that can be played. The first is number 0."
            )
        parts.append(log.jobs[start : start + count])
    return parts or [log.jobs]
