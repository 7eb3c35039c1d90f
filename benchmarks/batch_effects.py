"""What each added piece of realism does to the batch policies. No clock is read.

    python benchmarks/batch_effects.py [JOBS]

Generated jobs on 128 processors under EASY. A cell is the mean, over three seeds, of the mean
bounded slowdown and of the mean response time in minutes.
"""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

from wfxform.formats.profile import read_catalogue, write_profile
from wfxform.model.batch import Generated, JobLog, NodeType, Site
from wfxform.model.profile import Usage
from wfxform.sim.job_queue.conditions import Conditions, load_log
from wfxform.sim.job_queue.experiment import simulate_batch

STRATEGIES = "fcfs", "sjf", "f1", "wfp3", "unicep", "slurm"
SEEDS = 0, 1, 2
PROCS, LOAD, GIB = 128, 0.55, 2**30
NODES = NodeType(6, 16, 2, 64 * GIB), NodeType(2, 16, 2, 128 * GIB, 4)
FILESYSTEM = Conditions(filesystem_mb_per_s=500, heavy=0.3)


def anonymous(log: JobLog) -> JobLog:
    """As most logs are: no script, and a job name that tells nothing."""
    jobs = (replace(job, request=replace(job.request, app="", traits=())) for job in log.jobs)
    return replace(log, jobs=tuple(jobs))


def with_files(log: JobLog, folder: Path, directive: bool) -> tuple[JobLog, Path, Path]:
    """The log without scripts; a script for each program; a profile for each of their tools.

    A tool's profile holds its mean demand, over jobs of all widths.
    """
    scripts, profiles = (Path(tempfile.mkdtemp(dir=folder)) for _ in range(2))
    demands: dict[str, list[float]] = {}
    for job in log.jobs:
        demands.setdefault(job.request.traits[0].split()[1], []).append(job.io_mb_per_s)
    for job in {job.request.app: job for job in log.jobs}.values():
        tool = job.request.traits[0].split()[1]
        declared = f"#WFXFORM --io={job.io_mb_per_s:.1f}\n" * directive
        text = f"#!/bin/sh\n#SBATCH -n {job.request.procs}\n{declared}module load {tool}\n{tool}\n"
        (scripts / f"{job.request.app}.sh").write_text(text)
    like = read_catalogue()[0]
    for tool, rates in demands.items():
        usage = Usage(1.0, 1.0, 0, round(fmean(rates) * 1e6), 0)
        write_profile(replace(like, name=tool, tool=tool, usage=usage), profiles)
    jobs = (replace(job, request=replace(job.request, traits=())) for job in log.jobs)
    return replace(log, jobs=tuple(jobs)), scripts, profiles


def rows(count: int, seed: int, folder: Path):
    def played(source, site=PROCS, conditions=None, io_aware=False):
        outcome = simulate_batch(
            source, site, strategies=STRATEGIES, conditions=conditions, io_aware=io_aware, seed=seed
        )
        return outcome.results[1::2] if io_aware else outcome.results

    jobs = Generated(count, LOAD)
    yield "One pool of processors", played(jobs)
    yield "Nodes with memory and GPUs", played(jobs, Site(PROCS, NODES))
    yield "The same, given out by the socket", played(jobs, Site(PROCS, NODES, "socket"))
    yield "Runtimes vary by 50%", played(jobs, conditions=Conditions(noise=0.5))
    yield "Network", played(jobs, conditions=Conditions(network_mb_per_s=500, heavy=0.3))
    log, site = load_log(jobs, PROCS, conditions=FILESYSTEM, seed=seed)
    yield "Filesystem", played(log, site)
    yield "I/O-aware, learned by user", played(anonymous(log), site, io_aware=True)
    named, scripts, profiles = with_files(log, folder, directive=False)
    yield "I/O-aware, learned by user and job name", played(named, site, io_aware=True)
    yield "I/O-aware, learned by script", played(named, site, Conditions(scripts=scripts), True)
    profiled = Conditions(scripts=scripts, profiles=profiles)
    yield "I/O-aware, from profiles", played(named, site, profiled, True)
    declared = Conditions(scripts=with_files(log, folder, directive=True)[1])
    yield "I/O-aware, declared", played(named, site, declared, True)


def main(count: int) -> None:
    print("| |", " | ".join(f"`{name}`" for name in STRATEGIES), "|\n|---" + "|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for row in zip(*(rows(count, seed, Path(folder)) for seed in SEEDS), strict=True):
            cells = (
                f"{fmean(r.mean_bsld for r in runs):.0f} / "
                f"{fmean(r.mean_response_s for r in runs) / 60:.0f}"
                for runs in zip(*(results for _, results in row), strict=True)
            )
            print(f"| {row[0][0]} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
