"""Answers that a small real controller cannot be made to give. Their wording is Slurm's own."""

import pytest

from tests.engines.batch.support import Submitted
from tests.engines.support import shell, write_workflow
from wfxform.engines.batch import scheduler as engine
from wfxform.engines.batch.scheduler import Busy, Refused, call, patiently
from wfxform.engines.slurm import commands
from wfxform.engines.slurm import scheduler as slurm
from wfxform.model.errors import BadInput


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
        monkeypatch.setattr(commands, "call", controller)
        monkeypatch.setattr(slurm, "_FULL_QUEUE_PAUSE_S", 0)
        submitted = controller.submitted
        slurm.Slurm(submitted.submission, submitted.job_files).submit(lambda _: True)
        return controller.scripts

    return submit


def at_the_limit(_):
    raise Refused("sbatch: error: QOSMaxSubmitJobPerUserLimit")


def parent_is_forgotten(controller):
    controller.submitted.work("a", "1")
    controller.queue.clear()
    raise Refused("Batch job submission failed: Job dependency problem")


@pytest.mark.parametrize(
    "limit",
    """QOSMaxSubmitJobPerUserLimit AssocMaxSubmitJobLimit MaxSubmitJobsPerAccount
    QOSGrpSubmitJobsLimit AssocGrpSubmitJobsLimit""".split(),
)
def test_every_limit_on_queued_jobs_is_waited_out(submit, limit):
    def refuse(_):
        raise Refused(f"sbatch: error: {limit} sbatch: error: Batch job submission failed")

    scripts = submit(dict.fromkeys((2, 3, 4), refuse))
    assert (list(scripts), "--dependency=afterok:1\n" in scripts["b"]) == (["a", "b", "c"], True)


def test_a_limit_that_colleagues_fill_after_our_jobs_have_ended_is_waited_out(submit):
    def filled_by_others(controller):
        controller.submitted.work("a", "1")
        controller.queue.clear()
        raise Refused("sbatch: error: AssocGrpSubmitJobsLimit")

    assert list(submit(dict.fromkeys((2, 3, 4), filled_by_others))) == ["a", "b", "c"]


def test_a_limit_that_lets_no_job_in_is_a_refusal(submit):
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


def test_jobs_are_looked_for_on_the_cluster_that_they_were_sent_to(tmp_path, monkeypatch):
    def note(words, folder, stdin, environment):
        seen.add((words[0], *(f"{k}={v}" for k, v in environment.items() if "CLUSTERS" in k)))
        return "7;far\n" if words[0] == "sbatch" else "CLUSTER: far\n"

    seen, run = set(), Submitted(write_workflow(tmp_path, shell("a", ":")))
    monkeypatch.setattr(commands, "call", note)
    monkeypatch.setenv("SBATCH_CLUSTERS", "far")
    slurm.Slurm(run.submission, run.job_files).submit(lambda _: True)
    monkeypatch.setenv("SLURM_CLUSTERS", "another")
    slurm.Slurm(run.submission, run.job_files).poll()
    assert seen == {("sbatch", "SBATCH_CLUSTERS=far"), ("squeue", "SLURM_CLUSTERS=far")}


@pytest.mark.parametrize("stated", ["one,two", "all"])
def test_a_choice_of_clusters_is_refused(monkeypatch, stated):
    monkeypatch.setenv("SBATCH_CLUSTERS", stated)
    with pytest.raises(BadInput, match="Name one cluster"):
        commands.stated_cluster()


class Site:
    """It limits arrays and queued jobs, loses one answer, and runs ten jobs between two looks."""

    def __init__(self, largest, limit):
        self.largest, self.limit = largest, limit
        self.queue, self.sizes = [], []

    def __call__(self, words, folder, stdin, environment):
        if words[0] == "squeue":
            listed, self.queue = self.queue, self.queue[10:]
            return "".join(listed)
        options = dict(word.partition("=")[::2] for word in words)
        size = int(options.get("--array", "0-0")[2:]) + 1
        if size > self.largest:
            raise Refused("Batch job submission failed: Invalid job array specification")
        if size + len(self.queue) > self.limit:
            raise Refused("sbatch: error: AssocGrpSubmitJobsLimit")
        self.sizes.append(size)
        ids = [f"{len(self.sizes)}" + f"_{index}" * (size > 1) for index in range(size)]
        self.queue += [f"{options['--job-name']}|{id}|PENDING|None\n" for id in ids]
        if len(self.sizes) == 1:
            raise Busy("Socket timed out on send/recv operation")
        return f"{len(self.sizes)}\n"


@pytest.mark.parametrize(
    ("largest", "limit", "most_calls"), [(1000, 999, 1), (50, 999, 4), (1, 999, 120), (99, 40, 20)]
)
def test_arrays_shrink_to_what_a_site_takes(tmp_path, monkeypatch, largest, limit, most_calls):
    run = Submitted(write_workflow(tmp_path, *(shell(f"t{n}", ":") for n in range(120))))
    monkeypatch.setattr(commands, "call", site := Site(largest, limit))
    monkeypatch.setattr(slurm, "_FULL_QUEUE_PAUSE_S", 0)
    slurm.Slurm(run.submission, run.job_files).submit(lambda _: True)
    assert sum(site.sizes) == len({run.job_files.owner(number) for number in range(120)}) == 120
    assert len(site.sizes) <= most_calls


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
