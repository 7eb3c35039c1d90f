"""Under Pegasus a start goes by the signs that kickstart's hooks give in its producers' jobs."""

import os
import shlex
import shutil
import subprocess

import pytest

from tests.wrapper.support import LIMIT_S, Reducer, eventually
from wfxform_wrapper import processes
from wfxform_wrapper.engines.kickstart import LEASE_VARIABLE, UNAIDED_VARIABLE, HeartbeatMonitor
from wfxform_wrapper.engines.kickstart_metadata import OUTCOME_VARIABLE
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import records


def hook(reducer, verb, *names):
    return [*reducer.program, "kickstart", verb, ",".join([reducer.spool.path, *names])]


def call(reducer, verb, *names):
    subprocess.run(hook(reducer, verb, *names), cwd=reducer.work, check=True, timeout=LIMIT_S)


class Watched:
    """A start that has been blocked on `a` since time 0."""

    def __init__(self, root, **environment):
        self.reducer, self.now = Reducer(root, "cat a b > out"), 0.0
        spool, work = self.reducer.spool, str(self.reducer.work)
        self._lookout = HeartbeatMonitor(spool, work, environment, lambda: self.now)

    def look_at(self, now):
        self.now = now
        self._lookout.look("a", now, ["a", "b"])

    def released(self):
        return set(records.read(self.reducer.spool.release_record(0)))


def test_the_hook_after_a_success_releases_files_of_any_name(tmp_path):
    reducer = Reducer(tmp_path, "cat 'a, b' > out", inputs=["a, b"])
    start = reducer.start()
    assert reducer.next_awaited() == "a, b"
    reducer.produce("a, b")
    call(reducer, "done", "a%2C%20b")
    reducer.slot.send(b"\1")
    assert start.wait(LIMIT_S) == 0
    assert "discarded" not in reducer.spool.sandbox(0).result()


@pytest.mark.parametrize(("is_asked", "exists"), [(True, True), (True, False), (False, True)])
def test_a_finish_leaves_its_outcome_in_kickstarts_metadata_if_it_may(tmp_path, is_asked, exists):
    reducer, metadata = Reducer(tmp_path, "cat a b > out"), tmp_path / "metadata"
    if exists:
        metadata.write_text("earlier=line\n")
    given = {"PEGASUS_WF_UUID": "1", "KICKSTART_METADATA": str(metadata)}
    reducer.popen["env"] = os.environ | given | ({OUTCOME_VARIABLE: "1"} if is_asked else {})
    done = reducer.early().finish()
    assert (done.returncode, done.stderr, reducer.outcome.adopted) == (0, b"", True)
    assert metadata.exists() == exists
    if exists:
        lines = [f"wfxform.{key}={value}" for key, value in reducer.outcome.as_record().items()]
        assert metadata.read_text().splitlines() == ["earlier=line", *lines * is_asked]


def test_a_start_whose_producers_show_no_life_steps_aside_long_before_its_timeout(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out")
    reducer.popen["env"] = {**os.environ, "PEGASUS_WF_UUID": "1", LEASE_VARIABLE: "0.2"}
    assert reducer.start().wait(LIMIT_S) == 0
    assert "no producer ran for 0.2 s" in reducer.spool.sandbox(0).result()["discarded"]


def test_a_sign_from_any_producer_renews_the_lease(tmp_path):
    start = Watched(tmp_path, **{LEASE_VARIABLE: "60"})
    start.look_at(50)
    call(start.reducer, "begin", "b")
    start.look_at(55)
    start.look_at(114)
    with pytest.raises(Discard, match="no producer ran"):
        start.look_at(116)


def test_a_producer_without_hooks_renews_the_lease_by_writing(tmp_path):
    start = Watched(tmp_path, **{LEASE_VARIABLE: "60"})
    start.look_at(0)
    (start.reducer.work / "a").write_text("half")
    start.look_at(100)
    with pytest.raises(Discard, match="no producer ran"):
        start.look_at(161)


def test_inputs_that_were_staged_in_are_released_together_once_they_have_settled(tmp_path):
    start = Watched(tmp_path, **{UNAIDED_VARIABLE: "1"})
    start.reducer.produce("a"), start.reducer.produce("b")
    start.look_at(0)
    for name in "ab":
        (start.reducer.work / name).write_text("it is still being copied")
    start.look_at(5)
    assert not start.released()
    start.look_at(10)
    assert start.released() == {"a", "b"}


def test_what_a_failed_producer_left_is_never_released(tmp_path):
    start = Watched(tmp_path, **{UNAIDED_VARIABLE: "1"})
    call(start.reducer, "begin", "b")
    start.reducer.produce("a"), start.reducer.produce("b")
    start.look_at(0), start.look_at(5)
    assert start.released() == {"a"}


def test_signs_of_life_last_as_long_as_the_job_and_do_not_hold_it_up(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out")
    quick = "from wfxform_wrapper import cli; from wfxform_wrapper.engines import kickstart"
    quick += "; kickstart.BEAT_S = 0; cli.main()"
    reducer.program = [reducer.program[0], "-c", quick]
    launcher = shutil.copy("/bin/sh", tmp_path / "pegasus-kickstart")
    script = f"{shlex.join(hook(reducer, 'begin', 'a'))}; echo begun; read line"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([launcher, "-c", script], start_new_session=True, **pipes) as job:
        assert job.stdout.readline() == b"begun\n"
        pulse = f"{reducer.spool.signs}/pulse"
        first = os.stat(pulse).st_mtime_ns
        eventually(lambda: os.stat(pulse).st_mtime_ns != first)
        job.kill()
    eventually(lambda: not any(map(processes.identify, processes.members_of(job.pid))))


def test_a_late_hook_leaves_nothing_beside_the_tombstone(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out")
    call(reducer, "begin", "a")
    reducer.spool.cancel()
    call(reducer, "begin", "b"), call(reducer, "done", "b")
    assert os.listdir(reducer.spool.path) == ["outcome"]
