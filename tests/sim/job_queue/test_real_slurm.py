"""The `slurm` strategy beside a real Slurm, which is given the same jobs and slurm.conf.

The real jobs only sleep. The test ends them in the order in which the simulated ones end, and
notes what Slurm starts each time, so no result hangs on a clock.
"""

import random
from itertools import accumulate, groupby

import pytest

from tests.cluster.support import started
from tests.sim.job_queue.jobs import log
from wfxform.model.batch import JobLog
from wfxform.sim.job_queue.experiment import simulate_batch

CONFIG = """
PriorityWeightJobSize=4000
PriorityWeightPartition=3000
PartitionName=quick Nodes=ALL PriorityJobFactor=3 State=UP
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1,\\
bf_window=43200
"""
# A job gives its nodes back one by one, and Slurm must not schedule in between. A reservation
# frees them all at once; partitions and drained nodes open singly, and a job may slip in.
# We wait for the starts that are due. If a node is idle then, we also wait for
# a pass of the backfill scheduler, in which it may start what it should not.
STEP = """
running() {{ squeue -h -t R -o $1; }}
passes() {{ sdiag | sed -n '/^Backfilling/,$s/.*Total cycles: //p'; }}
scontrol create Reservation=step Nodes=ALL Start=now Duration=60 Users=wfxform Flags=IGNORE_JOBS >&2
{change}
before=$(passes) SECONDS=0
scontrol delete Reservation=step
while [ $(running %j | wc -l) -lt {running} ] && [ $SECONDS -lt 60 ]; do sleep 0.2; done
if [ $(($(running %C+) 0)) -lt 4 ]; then
    while [ $(passes) = $before ] && [ $SECONDS -lt 10 ]; do sleep 0.2; done
fi
running %j
"""
END = "scancel -n {0}; timeout 60 sh -c 'while squeue -h -n {0} | grep -q .; do sleep 0.1; done'"


def some_jobs(seed, count=30):
    chance, rows = random.Random(seed), []
    # No two sets of runtimes have the same sum, and no two limits are within minutes.
    for number, minutes in enumerate(chance.sample(range(20, 3000, 10), count)):
        procs = chance.choice([1, 1, 1, 2, 2, 3, 4])
        fields = {"queue": chance.choice(["main", "quick"]), "nice": chance.randrange(1000)}
        fields |= {"nodes": procs, "app": f"j{number}"}
        rows.append((0, procs, 1 + chance.random(), 60 * minutes, fields))
    return log(*rows)


def predicted(jobs, conf, backfill):
    """Each job that ends, with those that start then."""
    outcome = simulate_batch(
        JobLog(name="test", kind="test", jobs=tuple(jobs)),
        strategies=["slurm"],
        backfill=backfill,
        slurm_conf=conf,
        keep_traces=True,
    )
    spans = outcome.traces["slurm"].spans
    starting = {s: {one.name for one in at} for s, at in groupby(spans, lambda one: one.start_s)}
    ends = sorted((span.end_s, span.name) for span in spans if span.end_s <= spans[-1].start_s)
    return [(None, starting[0]), *((name, starting.get(end_s, set())) for end_s, name in ends)]


def follow(cluster, jobs, steps):
    submit = "\n".join(
        f"sbatch -Q -o /dev/null -J {j.app} -N {j.nodes} -n {j.procs} -p {j.queue} --nice={j.nice} "
        f"-t {j.estimate_s / 60:.0f} --wrap 'exec sleep 900'"
        for j in (job.request for job in jobs)
    )
    begun = set()
    for (ending, expected), running in zip(steps, running_after(steps), strict=True):
        script = STEP.format(change=END.format(ending) if ending else submit, running=running)
        listed = set(cluster.run("bash", "-ec", script, root=True).stdout.split())
        assert listed - begun == expected, f"after {ending}"
        begun |= expected
    return begun


def running_after(steps):
    return accumulate(len(starting) - bool(ending) for ending, starting in steps)


@pytest.mark.timeout(300)
def test_jobs_start_in_the_order_in_which_slurm_starts_them(tmp_path):
    jobs, conf = some_jobs(seed=4), tmp_path / "slurm.conf"
    with started("slurm", slots=(1, 1, 1, 1), config=CONFIG) as cluster:
        conf.write_text(cluster.run("cat", "/run/slurm/slurm.conf").stdout)
        steps = predicted(jobs, conf, "slurm")
        assert steps != predicted(jobs, conf, "none")
        assert len(follow(cluster, jobs, steps)) == len(jobs)
