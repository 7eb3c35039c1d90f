"""`run --strategy predictive`, as far as it needs no batch engine."""

from hypothesis import given, settings

from tests.engines.support import job, ran, write_workflow
from tests.sim.graphs import graph, workflows
from wfxform.api.run import run
from wfxform.engines.forecast import PredictedSchedule
from wfxform.formats.history import write_learned
from wfxform.labels.learner import LabelLearner
from wfxform.model.labels import Knowledge, Observation
from wfxform.model.resources import Speeds

CORES = {"slow": 1, "fast": 1}
MEASURED = Knowledge({"slow": Speeds(), "fast": Speeds(3, 3, 3)})


def test_a_local_run_takes_the_longest_expected_path_first_after_the_users_priority(tmp_path):
    tools = [
        {"name": name, "sites": [{"name": "local", "pfn": "/bin/sh", "type": "installed"}]}
        for name in ("short", "middling", "long")
    ]
    path = write_workflow(
        tmp_path,
        job("leaf", "short", "-c", ":"),
        job("bulky", "middling", "-c", ":"),
        job("link", "short", "-c", "echo >f", keeps=["f"]),
        job("end", "long", "-c", ":", reads=["f"]),
        job("mine", "short", "-c", ":", profiles={"dagman": {"priority": 1}}),
        transformationCatalog={"transformations": tools},
    )
    history, seen = tmp_path / "learned.json", {"short": 1, "middling": 30, "long": 90}
    write_learned([Observation(*one) for one in seen.items()], history)
    assert ran(run(path, tmp_path / "a", slots=1)) == "mine leaf bulky link end".split()
    options = {"slots": 1, "strategy": "predictive", "history": history}
    assert ran(run(path, tmp_path / "b", **options)) == "mine link end bulky leaf".split()
    assert ran(run(path, tmp_path / "a", **options)) == []


def test_the_fast_node_goes_to_what_is_critical_among_the_tasks_that_are_left():
    workflow = graph({"bulky": 12, "link": 9, "after": 90, "small": 1}, {"after": ["link"]})

    def best(task, done=()):
        labels = PredictedSchedule(workflow, LabelLearner(CORES, MEASURED), done).labels()
        return labels.preference(task)[0].nodes

    assert (best("link"), best("bulky")) == (("fast",), ("slow",))
    assert best("bulky", done={"link", "after"}) == ("fast",)


def test_no_node_is_chosen_while_speeds_are_guesses():
    assert PredictedSchedule(graph({"t": 1}), LabelLearner(CORES, Knowledge())).labels() is None


@settings(max_examples=30)
@given(workflows())
def test_every_task_gets_a_group_and_follows_its_parents(workflow):
    forecast = PredictedSchedule(workflow, LabelLearner(CORES, MEASURED))
    order = list(forecast.most_urgent_first().tasks)
    assert {*order} == forecast.labels().tasks.keys() == workflow.tasks.keys()
    assert all(order.index(p) < order.index(t) for t in order for p in workflow.parents[t])
