from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.slurm import arrays
from wfxform.engines.slurm.arrays import plan_arrays


def job(after=(), **fields):
    return BatchJob(task="t", name="t", after=tuple(after), **fields)


def cores(job):
    return job.cores


def reducers(count, width):
    jobs = []
    for _ in range(count):
        jobs += [*[job()] * width, job(range(len(jobs), len(jobs) + width))]
    return jobs + [job(role="start", after_begun=one.after) for one in jobs if one.after]


def test_a_hundred_thousand_tasks_take_one_call_for_a_hundred_and_few_wait_for_strangers():
    jobs = reducers(1000, 99)
    planned = plan_arrays(jobs, cores)
    assert len(planned) <= 1000
    assert max(len(array) for array in planned if jobs[array[0]].after) == 4


def test_a_small_workflow_has_no_arrays_and_a_middling_one_waits_for_no_strangers():
    assert plan_arrays(reducers(2, 3), cores) == [[number] for number in range(10)]
    assert [len(array) for array in plan_arrays(reducers(20, 9), cores)] == [180] + [1] * 40


def test_a_long_narrow_workflow_keeps_its_chains_apart():
    jobs = [job([number - 4] if number >= 4 else []) for number in range(2000)]
    assert max(map(len, plan_arrays(jobs, cores)[1:])) == 1


@given(st.lists(st.tuples(st.sets(st.integers(0, 30), max_size=2), st.integers(1, 2)), max_size=60))
def test_every_job_is_in_one_array_of_like_jobs_after_all_its_parents(drawn):
    jobs = [job(sorted(p for p in ps if p < n), cores=c) for n, (ps, c) in enumerate(drawn)]
    with patch.multiple(arrays, _FEWEST_FOR_ARRAYS=0, _FEWEST_FOR_MERGING=0, LARGEST=7):
        planned = plan_arrays(jobs, cores)
    earlier = []
    for array in planned:
        assert len(array) <= 7 and len({jobs[number].cores for number in array}) == 1
        assert all(parent in earlier for number in array for parent in jobs[number].after)
        earlier += array
    assert sorted(earlier) == list(range(len(jobs)))
