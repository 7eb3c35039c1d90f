import random

import pytest
from msgspec import to_builtins

from wfxform.sim.job_queue.generator import generate, modelled_estimate_s


def test_a_seed_fixes_the_jobs_and_they_offer_the_load_that_was_asked():
    jobs = generate(3000, 64, 0.5, seed=1).jobs
    assert to_builtins(jobs) == to_builtins(generate(3000, 64, 0.5, seed=1).jobs)
    assert to_builtins(jobs) != to_builtins(generate(3000, 64, 0.5, seed=2).jobs)
    submits_s = [job.request.submit_s for job in jobs]
    assert submits_s == sorted(submits_s)
    work_s = sum(job.runtime_s * job.request.procs for job in jobs)
    assert work_s / (64 * submits_s[-1]) == pytest.approx(0.5, rel=0.03)


@pytest.mark.parametrize("runtime_s", [0, 200, 5000, 200_000])
def test_modelled_estimate_is_a_round_number_and_never_too_short(runtime_s):
    chance = random.Random(0)
    found = {modelled_estimate_s(runtime_s, chance) for _ in range(100)}
    assert all(estimate_s >= runtime_s and estimate_s % 300 == 0 for estimate_s in found)
    assert len(found) > 3 or runtime_s in (0, 200_000)
