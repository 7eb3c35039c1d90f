"""Answers that a small real controller cannot be made to give. Their wording is Slurm's own."""

import pytest

from tests.engines.batch.support import Submitted
from tests.engines.support import shell, write_workflow
from wfxform.engines.batch import scheduler as engine
from wfxform.engines.batch.scheduler import Busy, Refused, call, patiently
from wfxform.engines.slurm import scheduler as slurm


class Controller:
    """`faults` gives the answer to the nth sbatch, if it is not an acceptance."""

    def __init__(self, submitted, faults):
        self.submitted, self.faults = submitted, faults
        self.calls, self.queue, self.scripts = 0, {}, {}

    def __call__(self, words, folder, stdin, environment):
        if words[0] == "squeue":
            return "".join(f"{name}|{id}|PENDING|None\n" for id, name in self.queue.items())
        self.calls += 1
        self.faults.get(self.calls, lambda _: None)(self)
        (name,) = (word.partition("=")[2] for word in words if word.startswith("--job-name="))
        self.queue[self.calls], self.scripts[name[-1]] = name, stdin
        return f"a site's greeting\n{self.calls};cluster\n"


@pytest.fixture
def submit(tmp_path, monkeypatch):
    def submit(faults, first="echo >a"):
        jobs = shell("a", first, keeps="a"), shell("b", ":", reads="a"), shell("c", ":")
        controller = Controller(Submitted(write_workflow(tmp_path, *jobs)), faults)
        monkeypatch.setattr(slurm, "call", controller)
        monkeypatch.setattr(slurm, "_FULL_QUEUE_PAUSE_S", 0)
        submitted = controller.submitted
        slurm.Slurm(submitted.submission, submitted.job_files).submit(lambda: True)
        return controller.scripts

    return submit


def at_the_limit(_):
    raise Refused("sbatch: error: QOSMaxSubmitJobPerUserLimit")


def parent_is_forgotten(controller):
    controller.submitted.work("a", "1")
    controller.queue.clear()
    raise Refused("Batch job submission failed: Job dependency problem")


def test_a_limit_on_queued_jobs_is_waited_out_while_ours_can_make_room(submit):
    scripts = submit(dict.fromkeys((2, 3, 4), at_the_limit))
    assert (list(scripts), "--dependency=afterok:1\n" in scripts["b"]) == (["a", "b", "c"], True)


def test_a_limit_that_none_of_our_jobs_can_lift_is_a_refusal(submit):
    with pytest.raises(Refused, match="MaxSubmit"):
        submit({1: at_the_limit})


def test_a_forgotten_parent_that_succeeded_is_not_waited_for(submit):
    assert "dependency" not in submit({2: parent_is_forgotten})["b"]


def test_a_forgotten_parent_that_failed_drops_only_its_descendants(submit):
    assert list(submit({2: parent_is_forgotten}, first="exit 1")) == ["a", "c"]


def test_a_lost_request_that_is_accepted_late_keeps_the_task(submit):
    def lost(_):
        raise Busy("Socket timed out on send/recv operation")

    def begins_meanwhile(controller):
        controller.submitted.work("a", "77")

    assert "afterok:77\n" in submit({1: lost, 2: begins_meanwhile})["b"]


@pytest.mark.parametrize(
    ("said", "error"),
    [
        ("Unable to contact slurm controller (connect failure)", Busy),
        ("Zero Bytes were transmitted or received", Busy),
        ("Slurm backup controller in standby mode", Busy),
        ("Invalid account or account/partition combination specified", Refused),
    ],
)
def test_a_busy_controller_is_told_from_a_refusal(tmp_path, said, error):
    with pytest.raises(error, match=said[:20]):
        call(["sh", "-c", 'echo "$0" >&2; exit 1', said], str(tmp_path))


def test_a_controller_that_hangs_is_given_up_on(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "_COMMAND_LIMIT_S", 0.05)
    with pytest.raises(Busy, match=r"does not answer .* Its jobs go on"):
        patiently(lambda: call(["sleep", "60"], str(tmp_path)), patience_s=0.5)
