"""What an early run may not do, and what makes finish distrust it."""

import contextlib
import os
import pty
import shlex
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.support import require
from tests.wrapper.support import (
    LIMIT_S,
    Reducer,
    assert_discarded,
    eventually,
    every_gate,
    snapshot,
)

PYTHON = shlex.quote(sys.executable)


@every_gate
@pytest.mark.parametrize(
    "change",
    ["echo x >> a", "rm a", "mv a c", "chmod 600 a", "touch a", "ln a c", "sed -i s/a/x/ a"],
)
def test_early_run_cannot_change_an_input(tmp_path, gate, change):
    reducer = Reducer(tmp_path, f"cat a b > out; {change}")
    reducer.produce("a")
    before = os.stat(reducer.work / "a")
    reducer.early(gate)
    after = os.stat(reducer.work / "a")
    assert (after.st_ctime_ns, after.st_size) == (before.st_ctime_ns, before.st_size)
    assert reducer.finish().returncode == 0
    assert not reducer.outcome.adopted


@every_gate
@pytest.mark.parametrize(
    "write",
    [
        "echo x > ../outside/new",
        "echo x >> ../outside/old",
        "mkdir ../outside/new",
        "rm ../outside/old",
        "mv out ../outside/new",
        "ln -s ../outside link; echo x > link/new",
        "cd ..; echo x > outside/new",
        "echo x > /proc/self/cwd/../outside/new",
        f"{PYTHON} -c \"import os; os.fchmod(os.open('../outside/old', 0), 0o600)\"",
        "exec 3< ../outside/old; echo x >> /dev/fd/3",
    ],
)
def test_write_outside_is_stopped_before_it_happens(tmp_path, write, gate):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "old").write_text("old")
    before = snapshot(outside)
    reducer = Reducer(tmp_path, f"cat a b > out; {write}").early(gate)
    assert snapshot(outside) == before
    assert reducer.finish().returncode == 0
    assert snapshot(outside) != before
    assert_discarded(reducer, "the tool would")


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_gate_stops_network_traffic_before_it_happens(tmp_path, kind):
    with socket.socket(type=kind) as server:
        server.bind(("127.0.0.1", 0))
        server.setblocking(False)
        is_stream = kind == socket.SOCK_STREAM
        if is_stream:
            server.listen()
        call = "connect(" if is_stream else "sendto(b'x', "
        code = f"import socket; socket.socket(type={int(kind)}).{call}{server.getsockname()})"
        reducer = Reducer(tmp_path, [sys.executable, "-c", code]).early("ptrace")
        take = (lambda: server.accept()[0].close()) if is_stream else (lambda: server.recv(1))
        with pytest.raises(BlockingIOError):
            take()
        assert reducer.finish().returncode == 0
        take()
    assert_discarded(reducer, "network")


@every_gate
@pytest.mark.parametrize(
    "path", ["{root}/WORK/b", "../WORK/b", "/proc/self/cwd/b", "{root}/link", "{root}/alias/b"]
)
def test_input_is_awaited_by_any_path(tmp_path, path, gate):
    reducer = Reducer(tmp_path, f"cat a {path.format(root=tmp_path)} > {tmp_path}/WORK/out")
    (tmp_path / "link").symlink_to(f"{reducer.work.name}/b")
    (tmp_path / "alias").symlink_to(reducer.work)
    (reducer.work / "b").write_text("half")
    reducer.early(gate)
    assert reducer.awaited == ["a", "b"]
    assert not (reducer.work / "out").exists()
    reducer.compare_with_plain(gate)
    assert reducer.outcome.adopted


@every_gate
def test_input_outside_the_working_directory_is_awaited(tmp_path, gate):
    far = tmp_path / "far"
    reducer = Reducer(tmp_path, f"cat a {far} > out", inputs=["a", str(far)])
    far.write_text("half")
    reducer.start(gate)
    while name := reducer.next_awaited():
        if name == str(far):
            far.write_text("whole\n")
        reducer.supply(name)
    reducer.finish()
    assert (reducer.read(), reducer.outcome.adopted) == ("a content\nwhole\n", True)


@every_gate
@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        ("cat a b extra > out", "old", "new"),
        ("cat a b > out; cat extra >> out 2>&-; true", None, "new"),
        ("cat a b > out; test -e extra && echo there >> out; true", "old", None),
        ("cat [a-e]* > out", None, "new"),
    ],
)
def test_undeclared_file_that_finish_sees_differently(tmp_path, gate, command, before, after):
    reducer = Reducer(tmp_path, command)
    extra = reducer.work / "extra"
    if before:
        extra.write_text(before)
    reducer.early(gate)
    extra.write_text(after) if after else extra.unlink()
    reducer.compare_with_plain(gate)
    assert_discarded(reducer, "changed since the early run")


@every_gate
def test_undeclared_file_that_stays_the_same_is_no_obstacle(tmp_path, gate):
    reducer = Reducer(tmp_path, ["./tool.sh"])
    (reducer.work / "tool.sh").write_text("#!/bin/sh\ncat a b > out\n")
    (reducer.work / "tool.sh").chmod(0o755)
    reducer.early(gate).compare_with_plain(gate)
    assert reducer.outcome.adopted


@every_gate
@pytest.mark.parametrize(("pattern", "adopted"), [("[ab]", True), ("*", False)])
def test_neighbour_may_appear_unless_the_tool_takes_it(tmp_path, gate, pattern, adopted):
    reducer = Reducer(tmp_path, f"cat {pattern}").early(gate, "--neighbour", "sibling")
    (reducer.work / "sibling").write_text("from another task")
    reducer.compare_with_plain(gate)
    assert reducer.outcome.adopted == adopted


@every_gate
def test_changed_program_is_run_again(tmp_path, gate):
    program = tmp_path / "tool"
    program.write_text("#!/bin/sh\ncat a b > out\n")
    program.chmod(0o755)
    reducer = Reducer(tmp_path, [str(program)]).early(gate)
    program.write_text("#!/bin/sh\ncat b a > out\n")
    reducer.finish()
    assert reducer.read() == "b content\na content\n"


def test_changed_command_is_run_again(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out").early()
    reducer.finish(command=["sh", "-c", "cat b a > out"])
    assert reducer.read() == "b content\na content\n"
    assert_discarded(reducer, "another command")


@pytest.mark.parametrize(
    ("variable", "options", "adopted"),
    [
        ("MODE", [], False),
        ("SLURM_JOB_ID", [], True),
        ("APPTAINER_CACHEDIR", [], True),
        ("SLURM_JOB_ID", ["--env=SLURM_JOB_ID"], False),
    ],
)
def test_environment_must_match_but_for_what_engines_set(tmp_path, variable, options, adopted):
    reducer = Reducer(tmp_path, "cat a b > out", options=options)
    reducer.popen["env"] = {**os.environ, variable: "s3cret-early"}
    reducer.early()
    assert b"s3cret" not in repr(snapshot(tmp_path / "spool")).encode()
    reducer.finish(env={**os.environ, variable: "late"})
    assert reducer.outcome.adopted == adopted


@pytest.mark.parametrize("is_early", [True, False])
@pytest.mark.parametrize("launcher", [[], ["env", "--ignore-signal=HUP,INT"]])
def test_tool_inherits_exactly_what_it_would_have(tmp_path, is_early, launcher):
    command = ["sh", "-c", "env | sort; grep -E 'Sig(Ign|Blk)|Umask' /proc/self/status; ls /dev/fd"]
    reducer = Reducer(tmp_path, command)
    reducer.program, command = [*launcher, *reducer.program], [*launcher, *command]
    reducer.popen["env"] = {"PATH": os.environ["PATH"]}
    if is_early:
        reducer.early("ptrace")
    ours = reducer.finish()
    plain = subprocess.run(command, cwd=reducer.work, capture_output=True, **reducer.popen)
    assert (ours.stdout, reducer.outcome.adopted) == (plain.stdout, is_early)


def test_data_on_an_unnamed_stdin_reaches_the_tool(tmp_path):
    reducer = Reducer(tmp_path, "cat a - b > out").early()
    reducer.finish(input=b"piped\n")
    assert reducer.read() == "a content\npiped\nb content\n"


def test_data_that_is_slow_to_come_on_stdin_reaches_the_tool(tmp_path):
    reducer = Reducer(tmp_path, "cat a - b > out").early()
    words = reducer.words("finish")
    with subprocess.Popen(words, cwd=reducer.work, stdin=subprocess.PIPE) as finish:
        eventually(lambda: reducer.outcome)
        finish.communicate(b"piped\n", timeout=LIMIT_S)
    assert reducer.read() == "a content\npiped\nb content\n"


def test_streams_that_share_a_file_keep_their_order(tmp_path):
    reducer = Reducer(tmp_path, "cat a >&2; cat b; cat a >&2").early()
    assert reducer.finish(stderr=subprocess.STDOUT).stdout == b"a content\nb content\na content\n"


def test_tool_sees_a_terminal_where_there_is_one(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out; test -t 1 && echo tty || echo file").early()
    screen, terminal = pty.openpty()
    reducer.finish(stdout=terminal)
    assert os.read(screen, 99).strip() == b"tty"


@every_gate
@pytest.mark.parametrize("to_files", [True, False])
@pytest.mark.parametrize("command", ["zip -qX - a b", "cat a; cat b > /dev/stdout"])
def test_tool_that_treats_stdout_as_a_file_is_adopted_only_for_one(
    tmp_path, gate, command, to_files
):
    require("zip")
    reducer = Reducer(tmp_path, command).early(gate)
    reducer.compare_with_plain(gate, to_files=to_files)
    assert reducer.outcome.adopted == to_files


@every_gate
@pytest.mark.parametrize(
    ("command", "expected"),
    [("cat a b >> out", "old\na content\nb content\n"), ("rm out; cat a b > new", None)],
)
def test_output_of_an_earlier_attempt_is_seen_and_spared(tmp_path, gate, command, expected):
    reducer = Reducer(tmp_path, command)
    out = reducer.work / "out"
    out.write_text("old\n")
    reducer.early(gate)
    assert out.read_text() == "old\n"
    reducer.finish()
    assert (out.read_text() if out.exists() else None) == expected
    assert reducer.outcome.adopted


@every_gate
def test_signal_from_outside_discards_the_run(tmp_path, gate):
    reducer = Reducer(tmp_path, "timeout 600 cat a b > out; true")
    start = psutil.Process(reducer.start(gate).pid)
    reducer.next_awaited()
    [timer] = [child for child in start.children(recursive=True) if child.name() == "timeout"]
    timer.send_signal(signal.SIGALRM)
    reducer.process.wait(LIMIT_S)
    reducer.finish()
    assert reducer.read() == "a content\nb content\n"
    assert_discarded(reducer, "by another process")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_part_of_a_pipeline_that_is_killed_from_outside_discards_the_run(tmp_path, number):
    # The whole tool stands still while `cat` waits, so the sleeper must be there before that.
    left = "perl -e 'syswrite STDOUT, qq(up\\n); sleep 60'; echo a"
    reducer = Reducer(tmp_path, f"{{ {left}; }} | {{ read up; cat a b; cat; }} > out")
    start = psutil.Process(reducer.start("ptrace").pid)
    reducer.next_awaited()
    [sleeper] = [child for child in start.children(recursive=True) if child.name() == "perl"]
    sleeper.send_signal(number)
    reducer.slot.close()
    for name in "ab":
        reducer.produce(name)
    reducer.release("a", "b")
    reducer.process.wait(LIMIT_S)
    assert f"signal {number}" in reducer.spool.sandbox(0).result()["discarded"]


@every_gate
@pytest.mark.parametrize(
    ("script", "adopted"),
    [
        ("cat a b", True),
        ("cat a b >&FD", False),
        ("cat a b - <&FD", False),
        ("cat /dev/fd/FD", False),
    ],
)
def test_inherited_descriptor_is_not_the_early_runs_to_use(tmp_path, gate, script, adopted):
    with open(tmp_path / "log", "w+b") as log:
        script = script.replace("FD", str(log.fileno()))
        reducer = Reducer(tmp_path, ["bash", "-c", f"exec > out; cat a b; {script}"])
        reducer.inherited = [log.fileno()]
        reducer.early(gate)
        assert (tmp_path / "log").read_bytes() == b""
        assert reducer.finish(pass_fds=reducer.inherited).returncode == 0
    assert reducer.outcome.adopted == adopted


@every_gate
def test_file_above_the_working_directory_is_seen_and_checked(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > out; test -e ../settings && cat ../settings; true")
    (tmp_path / "settings").write_text("fast\n")
    assert reducer.early(gate).finish().stdout == b"fast\n"
    assert (reducer.outcome.adopted, reducer.outcome.gate) == (True, gate)


@every_gate
def test_script_that_writes_above_its_directory_loses_nothing(tmp_path, gate):
    reducer = Reducer(tmp_path, ["sh", str(tmp_path / "tool.sh")])
    (tmp_path / "tool.sh").write_text("cat a b > out; echo once >> ../log")
    reducer.early(gate).finish()
    assert (tmp_path / "log").read_text() == "once\n"
    assert_discarded(reducer, "outside its working directory")


@pytest.mark.parametrize(
    "script",
    [
        "find a b -exec ./tool.sh {} +",
        "mkdir d; cd d; ../cat ../a ../b",
        "mkdir d; cd d; PATH=.:$PATH env cat ../a ../b",
    ],
)
def test_program_in_the_working_directory_runs_from_anywhere_in_it(tmp_path, script):
    reducer = Reducer(tmp_path, script)
    shutil.copy(shutil.which("cat"), reducer.work)
    (reducer.work / "tool.sh").write_text('#!/bin/sh\necho "$0"; cat "$@"\n')
    (reducer.work / "tool.sh").chmod(0o755)
    reducer.early("ptrace").compare_with_plain("ptrace")
    assert reducer.outcome.adopted, reducer.outcome.reason


@pytest.mark.parametrize(("call", "name"), [("connect", "service"), ("bind", "new")])
def test_gate_stops_a_local_socket_that_is_not_the_tools_own(tmp_path, call, name):
    with socket.socket(socket.AF_UNIX) as server, contextlib.chdir(tmp_path):
        server.bind("service")
        server.listen()
        server.setblocking(False)
        code = f"import socket; socket.socket(socket.AF_UNIX).{call}('../{name}')"
        reducer = Reducer(tmp_path, [sys.executable, "-Sc", code]).early("ptrace")
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not (tmp_path / "new").exists()
    assert name in reducer.spool.sandbox(0).result()["discarded"]


@every_gate
def test_default_acl_decides_the_permissions_of_outputs(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > out; mkdir d")
    user, group, others = ((tag, rights, -1) for tag, rights in [(1, 7), (4, 7), (32, 0)])
    acl = struct.pack("<I" + "HHi" * 3, 2, *user, *group, *others)
    os.setxattr(reducer.work, "system.posix_acl_default", acl)
    reducer.early(gate).compare_with_plain(gate, to_files=True)
    assert reducer.outcome.adopted, reducer.outcome.reason


@pytest.fixture
def tmpfs_path():
    """It lists a directory by when each name was made."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@every_gate
@pytest.mark.parametrize(
    "listing", ["glob.glob('*')", "os.listdir(os.getcwd())", "pathlib.Path.cwd().glob('*')"]
)
@pytest.mark.parametrize("made", ["ab", "ba"])
def test_python_gets_the_real_order_of_a_listing(tmpfs_path, gate, listing, made):
    code = f"import glob, os, pathlib; print([open(name).read() for name in {listing}])"
    reducer = Reducer(tmpfs_path, [sys.executable, "-Sc", code])
    reducer.start(gate)
    reducer.next_awaited()
    for name in made:
        reducer.produce(name)
    reducer.slot.close()
    reducer.compare_with_plain(gate)
    assert reducer.outcome.adopted == (made == "ab"), reducer.outcome.reason


def test_pythons_importer_does_not_mind_the_order_of_a_listing(tmpfs_path):
    reducer = Reducer(tmpfs_path, [sys.executable, "-S", "merge.py"])
    (reducer.work / "merge.py").write_text("import csv; print(open('b').read(), open('a').read())")
    reducer.early("ptrace").compare_with_plain("ptrace")
    assert reducer.outcome.adopted, reducer.outcome.reason


def test_new_file_has_its_real_place_in_a_listing(tmpfs_path):
    reducer = Reducer(tmpfs_path, "ls -U > out; cat a", ["a"])
    reducer.early("ptrace").compare_with_plain("ptrace")
    assert_discarded(reducer, "out of order")


@every_gate
def test_task_that_launches_a_container_is_refused_beforehand(tmp_path, gate):
    runtime = tmp_path / "singularity"
    runtime.write_text(f'#!/bin/sh\necho ran >> {tmp_path}/launches; shift 2; exec "$@"\n')
    runtime.chmod(0o755)
    reducer = Reducer(tmp_path, [str(runtime), "exec", "image.sif", "cat", "a", "b"]).early(gate)
    assert not (tmp_path / "launches").exists()
    assert reducer.finish().stdout == b"a content\nb content\n"
    assert_discarded(reducer, "container")


def test_go_program_keeps_its_small_stacks_and_may_signal_its_child(tmp_path):
    require("go")
    (tmp_path / "main.go").write_text("""package main
        import ("fmt"; "os"; "os/exec"; "sync")
        func main() {
            var all sync.WaitGroup
            for i := 0; i < 200; i++ {
                all.Add(1)
                go func(i int) {
                    defer all.Done()
                    text, _ := os.ReadFile([]string{"a", "b"}[i%2])
                    os.WriteFile(fmt.Sprint("out", i), text, 0o644)
                }(i)
            }
            all.Wait()
            child := exec.Command("sleep", "60")
            child.Start()
            child.Process.Signal(os.Interrupt)
            child.Wait()
        }""")
    subprocess.run(["go", "build", "-o", "tool", "main.go"], cwd=tmp_path, check=True, timeout=150)
    reducer = Reducer(tmp_path, [str(tmp_path / "tool")]).early("ptrace")
    reducer.compare_with_plain("ptrace")
    assert reducer.outcome.adopted
    assert reducer.read("out199") == "b content\n"
