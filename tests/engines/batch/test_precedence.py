from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.batch.precedence import LAST_PLACE, Precedence


def job(name, **fields):
    return BatchJob(task=name, name=name, **fields)


def test_priority_then_fewest_finished_then_longest_chain_then_largest_input():
    jobs = [
        job("new", priority=-3),
        job("often"),
        job("new"),
        job("new"),
        job("new"),
        job("often", priority=5),
        job("child", after=(4,)),
    ]
    sizes = {0: 0, 1: 10**9, 2: 10, 3: 1000, 4: 0, 5: 0}
    places = Precedence(jobs).places(sizes, lambda n: 40 * (jobs[n].name == "often"))
    assert places == {5: 0, 4: 1, 3: 2, 2: 3, 1: 4, 0: 5}


def test_no_job_falls_behind_the_early_runs():
    names = [f"t{at}" for at in range(150)]
    places = Precedence(list(map(job, names))).places(dict.fromkeys(range(150), 0), lambda n: n)
    assert max(places.values()) == LAST_PLACE
