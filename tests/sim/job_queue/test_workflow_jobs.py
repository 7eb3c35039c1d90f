import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.sim.graphs import graph, plan_of, plans, slots, split, workflows
from tests.sim.job_queue.jobs import log
from wfxform.model.batch import QueueRules, Site
from wfxform.model.cluster import Overheads
from wfxform.model.workflow import Executable
from wfxform.sim.dag import simulate
from wfxform.sim.dag.numbering import number_jobs
from wfxform.sim.dag.splitting import add_splits
from wfxform.sim.job_queue.model import play_on
from wfxform.sim.job_queue.observation import Policy
from wfxform.sim.job_queue.workflow_jobs import WorkflowJobs
from wfxform.sim.kernel import drive

GATHER = graph({"a": 10, "b": 100, "r": 40}, {"r": ["a", "b"]})
PLAN = plan_of(split("r", {"a": 0, "b": 0.5}))


def queued(workflow, plan, cluster, background=()):
    index = {task: number for number, task in enumerate(workflow.tasks)}
    jobs, cuts = add_splits(number_jobs(workflow, cluster, index), plan, cluster, index)
    workflow_jobs = WorkflowJobs(background, Site(cluster.slots), None, jobs, cuts, cluster, 0.0)
    drive(play_on(workflow_jobs, QueueRules("easy"), False), Policy())
    return workflow_jobs.view.now_s, workflow_jobs.adopted


@settings(max_examples=50)
@given(st.data(), st.sampled_from(["held", "deferred"]))
def test_on_an_idle_cluster_the_makespan_is_the_dag_models(data, early_slot):
    workflow = data.draw(workflows(demands=False))
    plan, cluster = data.draw(plans(workflow)), slots(500, early_slot=early_slot)
    expected_s = simulate(workflow, cluster, plan=plan).makespan_s
    assert queued(workflow, plan, cluster)[0] == pytest.approx(expected_s)


@settings(max_examples=50)
@given(st.data(), st.sampled_from(["held", "deferred"]), st.integers(1, 3))
def test_workflow_ends_however_tight_the_cluster(data, early_slot, procs):
    workflow = data.draw(workflows(demands=False))
    cluster = slots(procs, early_slot=early_slot, latency_s=1)
    background = log(*[(at_s, procs, 3, 5) for at_s in range(0, 40, 4)])
    makespan_s, _ = queued(workflow, data.draw(plans(workflow)), cluster, background)
    assert makespan_s >= max(task.runtime_s for task in workflow.tasks.values())


def test_start_that_gets_no_processor_in_time_gains_nothing():
    cluster, others = slots(3, early_slot="deferred"), log((0, 1, 999, 999), (0, 1, 999, 999))
    assert queued(GATHER, PLAN, cluster) == (120, 1)
    assert queued(GATHER, PLAN, cluster, others)[0] == queued(GATHER, plan_of(), cluster, others)[0]


def test_a_finish_pays_for_its_container():
    boxed = replace(GATHER.tasks["r"], executable=Executable("r", container="image"))
    workflow = replace(GATHER, tasks={**GATHER.tasks, "r": boxed})
    cluster = slots(3, early_slot="deferred", overheads=Overheads(finish_s=1, container_s=2))
    assert queued(workflow, PLAN, cluster) == (123, 1)


def test_early_run_that_waits_too_long_steps_aside():
    cluster = slots(3, early_slot="deferred", overheads=Overheads(wait_limit_s=30))
    assert queued(GATHER, PLAN, cluster) == (140, 0)
