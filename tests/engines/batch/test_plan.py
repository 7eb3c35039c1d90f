"""The engine's jobs, for any workflow with all its reducers split."""

import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.planner.shapes import fan_in, task, workflow, workflows
from wfxform.engines.batch.plan import plan_jobs
from wfxform.engines.runs.directory import Logs, RunDirectory
from wfxform.engines.runs.jobs import prepare
from wfxform.engines.runs.options import RunOptions
from wfxform.model.workflow import Executable, FileUse
from wfxform.planner.apply import Wrapper, apply_plan
from wfxform.planner.splits import plan_splits


def planned(workflow, reused=(), option="forced"):
    tasks = {
        key: replace(
            task,
            executable=Executable("/bin/true"),
            inputs=tuple(FileUse(use.name, optional=True) for use in task.inputs),
        )
        for key, task in workflow.tasks.items()
    }
    workflow = replace(workflow, tasks=tasks)
    plan = plan_splits(workflow, **{option: {task.name for task in tasks.values()}})
    with tempfile.TemporaryDirectory() as folder:
        directory, options = RunDirectory(Path(folder)), RunOptions(slots=1, on="slurm")
        jobs = prepare(apply_plan(workflow, plan, Wrapper()), directory, options, {})
        return plan_jobs(jobs, reused, directory, options, Logs(Path(folder)))


@given(workflows(), st.sampled_from(["forced", "streamed"]))
def test_own_tasks_keep_their_edges_and_wait_for_no_added_job(workflow, option):
    jobs = [job for job, _ in planned(workflow, option=option)]
    edges = {job.task: {jobs[n].task for n in job.after} for job in jobs if job.role != "start"}
    assert edges == {task: set(parents) for task, parents in workflow.parents.items()}
    assert all(n < at for at, job in enumerate(jobs) for n in (*job.after, *job.after_begun))


@given(workflows())
def test_a_start_waits_only_for_inputs_of_jobs_that_have_slots_and_release_them(workflow):
    jobs = planned(workflow)
    for job, order in (pair for pair in jobs if pair[0].role == "start"):
        awaited = {jobs[n][0].task for n in (*job.after, *job.after_begun)}
        assert awaited >= set(workflow.parents[job.reducer])
        late = {word[8:] for word in order.argv if word.startswith("--input=")}
        assert order.producers.keys() == late
        assert all(file in jobs[n][1].releases[order.spool] for file, n in order.producers.items())


@given(workflows())
def test_starts_are_submitted_after_every_own_task_so_that_they_rank_below_them(workflow):
    is_start = [job.role == "start" for job, _ in planned(workflow)]
    assert is_start == sorted(is_start)


def test_a_split_adds_one_job_and_its_producers_go_in_read_order():
    jobs = planned(fan_in(3, arguments=("p2.out", "p0.out", "p1.out")))
    assert [job.task for job, _ in jobs] == ["p2", "p0", "p1", "r", "r-start"]


def test_in_a_chain_of_streams_a_start_waits_for_the_start_before_it():
    chain = workflow(task("c", "t", ["b.out"]), task("b", "t", ["a.out"]), task("a", "t"))
    jobs, orders = zip(*planned(chain, option="streamed"), strict=True)
    assert [job.task for job in jobs] == ["a", "b", "c", "b-start", "c-start"]
    assert [(job.after, job.after_begun) for job in jobs[3:]] == [((), (0,)), ((), (3,))]
    assert orders[4].streams == {"b.out": 3}
    assert orders[0].releases == {orders[3].spool: ["a.out"], orders[4].spool: []}


def test_a_reducer_whose_parents_are_all_reused_gets_no_start():
    assert [job.task for job, _ in planned(fan_in(2), reused={"p0", "p1"})] == ["r"]
