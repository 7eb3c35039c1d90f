"""Give jobs what their log does not record: luck, and needs beyond processors.

A need belongs to the program, not to the job, so that earlier jobs tell of later ones.
"""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from wfxform.model.batch import LoggedJob, Request, Site
from wfxform.sim.dag.simulation import luck

HEAVY_MB_PER_S = 50.0
"""The median demand of a heavy program, for each processor."""


def with_noise(jobs: Sequence[LoggedJob], noise: float, seed: int) -> list[LoggedJob]:
    """Estimates stay: a user does not know how a run will go."""
    factors = luck(len(jobs), seed, noise)
    return [replace(j, runtime_s=j.runtime_s * f) for j, f in zip(jobs, factors, strict=True)]


def with_demand(jobs: Iterable[LoggedJob], field: str, heavy: float, seed: int) -> list[LoggedJob]:
    """Set `field` of `LoggedJob`, a bandwidth, for the share `heavy` of the programs."""
    rate = _by_program(
        f"{seed} {field}",
        lambda chance: (chance.random() < heavy) * HEAVY_MB_PER_S * chance.lognormvariate(0, 0.5),
    )
    return [replace(job, **{field: rate(job.request) * job.request.procs}) for job in jobs]


def with_needs(jobs: Iterable[LoggedJob], site: Site, seed: int) -> list[LoggedJob]:
    """Memory, about half of a processor's part; and GPUs, for as large a share of the programs
    as the nodes with GPUs have of the processors.
    """
    kinds = site.node_types
    each_bytes = min((k.memory_bytes // k.procs for k in kinds if k.memory_bytes), default=0)
    with_gpus = [kind for kind in kinds if kind.gpus]
    gpu_procs = sum(kind.count * kind.procs for kind in with_gpus)
    per_gpu = min((max(1, kind.procs // kind.gpus) for kind in with_gpus), default=1)
    memory = _by_program(f"{seed} memory", lambda chance: min(2, chance.lognormvariate(-0.7, 0.7)))
    gpu = _by_program(f"{seed} gpu", lambda chance: chance.random() < gpu_procs / site.procs)

    def needy(job: Request) -> Request:
        gpus = -(-job.procs // per_gpu) if gpu(job) and 2 * job.procs <= gpu_procs else 0
        part = min(memory(job), 1) if gpus else memory(job)
        return replace(job, gpus=gpus, memory_bytes=int(part * each_bytes * job.procs))

    return [replace(job, request=needy(job.request)) for job in jobs]


def _by_program(seed: str, draw: Callable[[random.Random], float]) -> Callable[[Request], float]:
    drawn = cache(lambda program: draw(random.Random(f"{seed} {program}")))
    return lambda job: drawn(job.traits or (job.user, job.app))
