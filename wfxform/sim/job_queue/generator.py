"""Made-up jobs, and made-up estimates for jobs that have none.

Both follow what public logs show: a few users submit most jobs, and repeat a few programs in
bursts, by day more than by night; widths are powers of two; runtimes are log-normal; and an
estimate is a round number, far above the runtime.
"""

import math
import random
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from wfxform.model.batch import MAX_JOBS, JobLog, LoggedJob, Request
from wfxform.model.errors import BadInput

_DAY_S = 86_400
_ROUND_S = [60 * m for m in (5, 10, 15, 30, 60, 120, 240, 360, 480, 720, 1080, 1440, 2160, 2880)]
_USERS, _PROGRAMS_EACH, _PACKAGES = 40, 3, 29
_MEAN_BURST = 3
_BURST_GAP_S = 20


class _Program(NamedTuple):
    user: str
    name: str
    procs: int
    typical_s: float
    traits: tuple[str, ...]


def modelled_estimate_s(runtime_s: float, chance: random.Random) -> float:
    """The job uses 5 to 100% of what its user had in mind, who then rounds up."""
    guess_s = runtime_s / chance.uniform(0.05, 1)
    if guess_s <= _ROUND_S[-1]:
        return float(_ROUND_S[bisect_left(_ROUND_S, guess_s)])
    return float(max(_ROUND_S[-1], math.ceil(runtime_s / _DAY_S) * _DAY_S))


def with_estimates(jobs: Iterable[LoggedJob], chance: random.Random) -> list[LoggedJob]:
    return [
        job
        if job.request.estimate_s
        else replace(
            job, request=replace(job.request, estimate_s=modelled_estimate_s(job.runtime_s, chance))
        )
        for job in jobs
    ]


def generate(count: int, procs: int, load: float = 0.7, seed: int = 0) -> JobLog:
    """`load` is the jobs' processor time over what the cluster has between their arrivals."""
    if not 1 <= count <= MAX_JOBS:
        raise BadInput(f"from 1 to {MAX_JOBS:,} jobs can be generated, not {count:,}.")
    if not 0.01 <= load <= 10:
        raise BadInput(f"the load is from 0.01 to 10, not {load}.")
    chance = random.Random(seed)
    programs = [_program(n, procs, chance) for n in range(_USERS * _PROGRAMS_EACH)]
    popularity = list(accumulate(1 / (3 + n // _PROGRAMS_EACH) for n in range(len(programs))))
    drafts: list[tuple[float, int, _Program, float]] = []
    bursts = 0.0
    while len(drafts) < count:
        program = chance.choices(programs, cum_weights=popularity)[0]
        size = min(1 + int(chance.expovariate(1 / (_MEAN_BURST - 0.5))), count - len(drafts))
        for place in range(size):
            runtime_s = min(program.typical_s * chance.lognormvariate(0, 0.6), _ROUND_S[-1])
            drafts.append((bursts, place, program, float(math.ceil(runtime_s))))
        bursts += chance.expovariate(1)
    gap_s = sum(draft[2].procs * draft[3] for draft in drafts) / (procs * load * bursts)
    arrivals = sorted(
        (float(round(_by_day_s(burst * gap_s) + place * _BURST_GAP_S)), program, runtime_s)
        for burst, place, program, runtime_s in drafts
    )
    del drafts
    jobs = []
    for number, (submit_s, program, runtime_s) in enumerate(arrivals):
        user, name, width, _, traits = program
        estimate_s = modelled_estimate_s(runtime_s, chance)
        request = Request(number, submit_s, width, estimate_s, user, app=name, traits=traits)
        jobs.append(LoggedJob(request, runtime_s, str(number + 1)))
    return JobLog(name=f"generated-{seed}", kind="generated", jobs=tuple(jobs), procs=procs)


def _program(number: int, procs: int, chance: random.Random) -> _Program:
    doublings = 0 if chance.random() < 0.25 else chance.randint(0, max(0, procs.bit_length() - 2))
    typical_s = min(chance.lognormvariate(6.3 + 0.15 * doublings, 1.7), _DAY_S / 2)
    user, traits = str(1 + number // _PROGRAMS_EACH), (f"module package{number % _PACKAGES}",)
    return _Program(user, str(1 + number), 2**doublings, typical_s, traits)


def _by_day_s(time_s: float) -> float:
    """Bends time, so that arrivals are three times as dense at noon as at midnight."""
    turn = 2 * math.pi / _DAY_S
    return time_s + 0.5 * math.sin(time_s * turn) / turn
