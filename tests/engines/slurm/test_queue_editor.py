"""Steering on Slurm leaves every job a node to run on."""

from types import SimpleNamespace

import pytest

from tests.engines.label_samples import labels_for
from wfxform.engines.batch import live_steering, queue_editor
from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.batch.scheduler import Busy, QueueStatus
from wfxform.engines.batch.submission import Submission
from wfxform.engines.batch.system import EngineNode
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.slurm.queue_editor import first_exclusions
from wfxform.model.labels import Steering


class Controller:
    """`fates` says what becomes of the first calls."""

    def __init__(self, *fates):
        self.fates, self.excluded = list(fates), ""

    def __call__(self, words, folder, environment):
        fate = self.fates.pop(0) if self.fates else "answered"
        if fate != "dropped":
            self.excluded = words[-1].removeprefix("ExcNodeList=")
        if fate != "answered":
            raise Busy("Socket timed out")


def steerer_of(controller, monkeypatch, tmp_path, site_options=(), role="plain"):
    nodes = [EngineNode(name, 1, frozenset()) for name in ("fast", "slow")]
    monkeypatch.setattr(queue_editor, "call", controller)
    monkeypatch.setattr(live_steering, "list_nodes", lambda *_: nodes)
    second = BatchJob(task="b", name="heavy", after=(0,))
    if role == "start":
        second = BatchJob(task="b-start", name="heavy-start", role=role, reducer="b")
    submission = Submission(
        engine="slurm",
        token="t",
        request="",
        workflow="w",
        parents={},
        site_options=site_options,
        jobs=(BatchJob(task="a", name="heavy"), second),
        steering=Steering(labels_for(["fast"], ["slow"], heavy=2), by_host=True),
    )
    job_files = SimpleNamespace(
        folder=str(tmp_path), owner=str, numbers=lambda _: {0}, read=lambda *_: None
    )
    directory = SimpleNamespace(root=tmp_path)
    return live_steering.LiveSteering(submission, job_files, None, directory, RunOptions(slots=1))


@pytest.mark.parametrize("fates", [["unanswered"], ["answered", "dropped"]])
def test_a_busy_controller_leaves_no_job_kept_from_a_node(fates, monkeypatch, tmp_path):
    controller = Controller(*fates)
    steering = steerer_of(controller, monkeypatch, tmp_path)
    with steering.on_duty({}):
        steering.steer({}, QueueStatus(True, {1: "Dependency"}))
        assert controller.excluded == "slow"
    assert controller.excluded == ""


@pytest.mark.parametrize("option", ["exclude=fast", "nodelist=slow", "constraint=old"])
def test_nothing_is_excluded_where_the_site_chooses_nodes(option, monkeypatch, tmp_path):
    controller = Controller()
    steerer_of(controller, monkeypatch, tmp_path, (option,)).steer(
        {}, QueueStatus(True, {1: "Dependency"})
    )
    assert controller.excluded == ""


def test_an_early_run_is_kept_to_its_best_nodes_until_it_waits_for_a_slot(monkeypatch, tmp_path):
    controller = Controller()
    steering = steerer_of(controller, monkeypatch, tmp_path, role="start")
    submission = steering._submission
    assert [first_exclusions(submission, job) for job in submission.jobs] == [
        [],
        ["--exclude=slow"],
    ]
    controller.excluded = "slow"
    for reason, excluded in [("Dependency", "slow"), ("Dependency", "slow"), ("Resources", "")]:
        steering.steer({}, QueueStatus(True, {1: reason}))
        assert controller.excluded == excluded
