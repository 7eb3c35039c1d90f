"""No real task can see an early run's temporary files, locks or sockets."""

import fcntl
import os
import shutil
import subprocess
import tempfile

import pytest

from tests.wrapper.support import (
    Reducer,
    assert_adopted,
    assert_discarded,
    every_gate,
    python,
    snapshot,
)

BOTH = "a content\nb content\n"


@pytest.fixture
def tmpdir(tmp_path):
    (tmp_path / "tmp").mkdir()
    return tmp_path / "tmp"


def with_tmpdir(tmpdir, command):
    reducer = Reducer(tmpdir.parent, command)
    reducer.popen["env"] = {**os.environ, "TMPDIR": str(tmpdir)}
    return reducer


@every_gate
@pytest.mark.parametrize("producer_tidies_up", [True, False])
def test_reducer_and_producer_that_use_one_temporary_name_keep_their_own_bytes(
    tmpdir, gate, producer_tidies_up
):
    part = tmpdir / "part"
    part.write_text("the producer's")

    def produce(name):
        assert part.read_text() == "the producer's"
        if name == "b" and producer_tidies_up:
            part.unlink()

    reducer = with_tmpdir(tmpdir, "cat a b > $TMPDIR/part; mv $TMPDIR/part out")
    reducer.early(gate, meanwhile=produce).finish()
    assert (reducer.read(), snapshot(tmpdir)) == (BOTH, {})
    assert_adopted(reducer)


@every_gate
def test_temporary_files_appear_only_at_the_commit_and_in_the_tasks_own_directory(tmpdir, gate):
    reducer = with_tmpdir(tmpdir, "mkdir $TMPDIR/d; cat a b > $TMPDIR/d/left; ls $TMPDIR")
    reducer.early(gate)
    assert snapshot(tmpdir) == {}
    shutil.rmtree(tmpdir)
    (late := tmpdir.with_name("late")).mkdir()
    assert reducer.finish(env={**os.environ, "TMPDIR": str(late)}).stdout == b"d\n"
    assert (late / "d/left").read_text() == BOTH
    assert_adopted(reducer)


@every_gate
@pytest.mark.parametrize("use", ["cat $TMPDIR/t || true", "echo x >> $TMPDIR/t", "ls $TMPDIR"])
def test_what_the_tool_found_in_a_temporary_directory_is_checked(tmpdir, gate, use):
    reducer = with_tmpdir(tmpdir, f"{use}; cat a b > out").early(gate)
    (tmpdir / "t").write_text("another task's\n")
    reducer.finish()
    assert (tmpdir / "t").read_text().startswith("another task's\n")
    assert_discarded(reducer, "changed since the early run")


def test_cancellation_removes_nothing_of_other_programs(tmpdir):
    reducer = with_tmpdir(tmpdir, "mkdir -p $TMPDIR/cache; cat a b > $TMPDIR/cache/ours").early()
    (tmpdir / "cache").mkdir()
    (tmpdir / "cache/theirs").touch()
    reducer.spool.cancel()
    assert list(snapshot(tmpdir)) == ["cache", "cache/theirs"]


@every_gate
@pytest.mark.parametrize("place", ["$TMPDIR", "."])
def test_tool_may_run_the_programs_that_it_has_made(tmpdir, gate, place):
    script = (
        f"cp $(which cat) {place}/copy; printf '#!/bin/sh\\necho $0; {place}/copy a b' > {place}/s;"
        f'sed -i "s|\\$TMPDIR|$TMPDIR|" {place}/s; chmod +x {place}/s; {place}/s;'
        f"rm {place}/s {place}/copy"
    )
    reducer = with_tmpdir(tmpdir, script).early(gate)
    assert reducer.compare_with_plain(gate).stdout.endswith(f"/s\n{BOTH}".encode())
    assert_adopted(reducer)


@every_gate
@pytest.mark.parametrize("is_elsewhere", [True, False])
def test_temporary_file_can_be_renamed_only_where_a_plain_run_could(tmpdir, gate, is_elsewhere):
    command = python("""
        import os, tempfile
        fd, path = tempfile.mkstemp()
        os.write(fd, open("b", "rb").read())
        try:
            os.rename(path, "out")
        except OSError as error:
            print(error.strerror, os.remove(path))""")
    reducer = with_tmpdir(tmpdir, command)
    with tempfile.TemporaryDirectory(dir="/dev/shm" if is_elsewhere else tmpdir) as folder:
        reducer.popen["env"]["TMPDIR"] = folder
        plain = reducer.early(gate).compare_with_plain(gate)
    assert bool(plain.stdout) == is_elsewhere
    assert_adopted(reducer)


@every_gate
@pytest.mark.parametrize("stays_locked", [False, True])
@pytest.mark.parametrize("call", ["flock", "lockf"])
def test_shared_lock_keeps_no_producer_waiting(tmpdir, gate, call, stays_locked):
    command = python(f"""
        import fcntl
        try:
            fcntl.{call}(lock := open("../cache.lock"), fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:
            print("busy")
        open("b")""")
    reducer = Reducer(tmpdir.parent, command)
    with open(tmpdir.with_name("cache.lock"), "w") as lock:
        take = getattr(fcntl, call)
        reducer.early(gate, meanwhile=lambda _: take(lock, fcntl.LOCK_EX | fcntl.LOCK_NB))
        if not stays_locked:
            take(lock, fcntl.LOCK_UN)
        assert reducer.finish().stdout == b"busy\n" * stays_locked
    assert (reducer.awaited, reducer.outcome.adopted) == (["b"], not stays_locked)


@every_gate
def test_exclusive_lock_on_a_real_file_is_never_taken(tmpdir, gate):
    (tmpdir / "lock").touch()
    reducer = with_tmpdir(tmpdir, "flock $TMPDIR/lock cat a b").early(gate)
    reducer.finish()
    assert reducer.awaited == []
    assert_discarded(reducer, "would lock")


def test_lock_file_that_another_task_has_made_meanwhile_is_not_replaced(tmpdir):
    reducer = with_tmpdir(tmpdir, "exec 9> $TMPDIR/lock; flock 9; cat a b").early()
    with open(tmpdir / "lock", "w") as theirs:
        reducer.finish()
        assert os.fstat(theirs.fileno()).st_nlink == 1


@every_gate
def test_append_by_absolute_path_happens_once(tmp_path, gate):
    reducer = Reducer(tmp_path, ["sh", str(tmp_path / "tool.sh")])
    (tmp_path / "tool.sh").write_text(f"echo once >> {tmp_path}/log; cat a b > out")
    reducer.early(gate).finish()
    assert (tmp_path / "log").read_text() == "once\n"


@every_gate
@pytest.mark.parametrize("place", ["$TMPDIR", ".", "below"])
@pytest.mark.parametrize(
    "script",
    [
        "rm -f $F; cat a b > out; cat $F >> out 2> /dev/null; test -e $F || echo absent",
        "test -e $F; cat a b > out; cat a >> $F; cat $F >> out; rm $F",
        "cat a > $F; cat $F b > out; rm $F; test -e $F || echo absent",
    ],
    ids=["read", "append", "remove"],
)
def test_file_that_another_task_has_for_a_while_stays_unseen(tmpdir, gate, place, script):
    reducer = with_tmpdir(tmpdir, f"F={place}/part; {script}")
    (reducer.work / "below").mkdir()
    theirs = (tmpdir if place == "$TMPDIR" else reducer.work / place) / "part"

    def produce(name):
        if name == "b":
            theirs.write_text("the producer's\n")

    reducer.early(gate, meanwhile=produce)
    theirs.unlink()
    reducer.compare_with_plain(gate)
    assert_adopted(reducer)


@every_gate
@pytest.mark.parametrize(
    ("look", "change", "undo"),
    [
        ("cat link", "ln -sfn two link", "ln -sfn one link"),
        ("readlink link", "ln -sfn two link", "ln -sfn one link"),
        ("test -d folder; echo $?", "rmdir folder", "mkdir folder"),
        ("ls ../outside", "touch ../outside/new", "rm ../outside/new"),
    ],
)
def test_change_that_another_task_undoes_leaves_no_trace(tmp_path, gate, look, change, undo):
    reducer = Reducer(tmp_path, f"{look}; cat a b > out; {look}")

    def run(script):
        subprocess.run(script, shell=True, cwd=reducer.work, check=True)

    run("echo 1 > one; echo 2 > two; ln -s one link; mkdir folder ../outside")
    reducer.early(gate, meanwhile=lambda name: name == "b" and run(change))
    run(undo)
    reducer.compare_with_plain(gate)


@every_gate
def test_old_file_that_the_tool_removes_goes_only_at_the_commit(tmp_path, gate):
    reducer = Reducer(tmp_path, "rm old; cat a b > out; test -e old || echo gone")
    (reducer.work / "old").write_text("from an earlier run")
    reducer.early(gate)
    assert reducer.read("old") == "from an earlier run"
    assert reducer.finish().stdout == b"gone\n"
    assert not (reducer.work / "old").exists()
    assert_adopted(reducer)


@every_gate
def test_tool_that_asks_what_its_stdout_is_gets_the_truth(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > out; if test -p /dev/stdout; then echo pipe; fi")
    assert reducer.early(gate).finish().stdout == b"pipe\n"
