"""A task that is run again for its profile repeats none of its side effects."""

import shlex
import socket

import pytest

from tests.engines.nextflow.test_start_and_finish import write_task
from tests.profiling.test_streaming import copying
from wfxform.engines.nextflow.profile import profile_run


def reason_for(tmp_path, script):
    [found], _ = profile_run(write_task(tmp_path, "a", "GATHER", script), tmp_path / "profiles")
    assert not found.eligible
    return found.reason


def test_a_write_by_absolute_path_does_not_reach_the_file(tmp_path):
    log = tmp_path / "log"
    log.write_text("once")
    assert "outside its working directory" in reason_for(tmp_path, f"echo twice >> {log}")
    assert log.read_text() == "once"


def test_a_task_that_fails_without_the_network_gets_a_verdict(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert "network connection" in reason_for(tmp_path, script)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_output_may_not_name_the_directory_since_an_early_run_is_elsewhere(tmp_path):
    assert 'path of its directory into "out"' in reason_for(tmp_path, "pwd > draft; mv draft out")


@pytest.mark.parametrize(
    ("question", "verdict"),
    [("os.fstat(source)", "as-pipe"), ("print(os.fstat(source).st_size)", "no")],
)
def test_a_task_that_asks_for_the_size_is_tried_with_a_pipe(tmp_path, question, verdict):
    source = write_task(tmp_path, "b", "WRITE") / "in"
    source.write_bytes(bytes(1 << 20))
    task = write_task(tmp_path, "a", "READ", shlex.join(copying(question)), inputs=[source])
    [found], _ = profile_run(task, tmp_path / "profiles")
    assert found.streaming.verdict == verdict, found.streaming.reason
    assert "refused" not in found.reason


@pytest.mark.parametrize(
    ("script", "asks"), [("realpath . | cksum > out", True), ("ls > out", False)]
)
def test_a_tool_that_asks_for_its_directory_is_refused_as_its_early_run_would_be(
    tmp_path, script, asks
):
    assert ("realpath asked for it" in reason_for(tmp_path, script)) == asks
