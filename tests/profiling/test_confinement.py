import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.engines.support import shell as job_of
from tests.engines.support import write_workflow
from tests.profiling.support import profiled, python, read, shell
from wfxform.api.profile import profile
from wfxform.profiling.launch import command_prefix, read_recording


def state(*folders):
    found = {}
    for path in (path for folder in folders for path in (folder, *folder.rglob("*"))):
        status = path.lstat()
        found[path] = status.st_mode, status.st_ctime_ns, path.is_file() and path.read_bytes()
    return found


@pytest.mark.parametrize(
    ("code", "seen"),
    [
        ("echo new >> $FAR/f; cat $FAR/f", "old\nnew\n"),
        ("echo new > link; cat $FAR/f", "new\n"),
        ("rm $FAR/f; test -e $FAR/f || echo gone", "gone\n"),
        ("rm -r $FAR; test -e $FAR || echo gone", "gone\n"),
        ("mv $FAR/f here; cat here", "old\n"),
        ("mv $FAR here; cat here/f", "old\n"),
        ("ln $FAR/f here; echo new >> here; cat here", "old\nnew\n"),
        ("sed -i s/old/new/ $FAR/f; cat $FAR/f", "new\n"),
        ("mkdir -p $FAR/x/y; cd $FAR/x/y; echo new > z; cat z ../../f", "new\nold\n"),
        ("chmod 700 $FAR $FAR/f; touch $FAR/f; stat -c %a $FAR/f", "700\n"),
        ("exec 5< $FAR/f; echo new > /dev/fd/5; cat $FAR/f", "new\n"),
        ("echo new >> in/linked; cat in/linked", "old\nnew\n"),
        ("echo new > in/plain; cat in/plain", "new\n"),
        ("mv in other; cat other/plain", "old\n"),
    ],
)
def test_the_task_sees_its_change_and_no_real_file_has_it(work, code, seen):
    far, inputs = work.parent / "far", work / "in"
    for file in (far / "f", inputs / "plain"):
        file.parent.mkdir()
        file.write_text("old\n")
    for link in (work / "link", inputs / "linked"):
        link.symlink_to(far / "f")
    before = state(far, inputs)
    command = shell(f"set -e; FAR={far}; {code}")
    found = profiled(work, command, ["in/plain", "in/linked"], stdout="out")
    assert state(far, inputs) == before
    assert (work / "out").read_text() == seen
    assert found.reason.startswith("refused: ")


def test_a_descriptor_that_is_open_for_reading_changes_no_input(work):
    before = state(work / "a")
    found = profiled(work, python("fd = os.open('a', 0); os.fchmod(fd, 0); os.utime(fd, (1, 1))"))
    assert state(work / "a") == before
    assert found.reason.startswith('refused: changes its input "a"')


def test_a_shadowed_input_has_its_bytes_counted(work):
    found = profiled(work, shell("echo >> a; cat a > out"), "a")
    assert read(found) == [("a", 300_001)]


def test_an_output_outside_gives_a_verdict_and_no_file(work):
    assert "outside" in profiled(work, shell("cat a > ../out"), outputs=["../out"]).reason
    assert not (work.parent / "out").exists()


def test_a_fixed_temporary_name_is_no_breach_and_spares_the_file_that_has_it(work):
    with tempfile.NamedTemporaryFile() as shared:
        found = profiled(work, shell(f"cat a > {shared.name}; cat {shared.name} > out"))
        assert Path(shared.name).read_bytes() == b""
    assert (work / "out").read_bytes() == (work / "a").read_bytes()
    assert "refused" not in found.reason


def test_a_stranger_gets_no_signal(work):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        found = profiled(work, shell(f"kill -9 {stranger.pid}"))
    assert stranger.returncode == 0
    assert found.reason.startswith("refused: tries to signal")


def test_a_later_task_finds_what_an_earlier_one_wrote_outside(work, tmp_path):
    for name, code in (("one", "echo new > ../far"), ("two", "cat ../far > out")):
        subprocess.run([*command_prefix(tmp_path / name), *shell(code)], cwd=work, check=True)
    assert (work / "out").read_text() == "new\n"
    assert not os.path.exists(work.parent / "far")


def test_a_rerun_makes_no_connection(work, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()}, 5)"
        subprocess.run([*command_prefix(tmp_path / "r", is_rerun=True), *python(code)], cwd=work)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert read_recording(tmp_path / "r").was_denied


def test_a_workflow_is_profiled_past_tasks_that_write_outside(tmp_path):
    log = tmp_path / "log"
    writers = [job_of(n, f"echo {n} >> {log}; echo > {n}", writes=[n]) for n in "ab"]
    last = job_of("last", f"grep b {log} > out; cat a b", reads="ab", writes=["out"])
    found = profile(write_workflow(tmp_path, *writers, last), tmp_path / "profiles", slots=1)
    assert not log.exists()
    assert ["outside" in each.reason for each in found] == [True, False]
