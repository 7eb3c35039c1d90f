"""Whatever fails, the task ends with the plain run's result, and nothing is left behind."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

import wfxform_wrapper
from benchmarks.schedules import crashing_at, leftovers, play
from tests.support import require
from tests.wrapper.support import (
    LIMIT_S,
    Reducer,
    eventually,
    every_gate,
    need_gate,
    need_root,
    snapshot,
)

BOTH = "a content\nb content\n"
NOBODY = 65534


def assert_clean(reducer):
    eventually(lambda: not leftovers(reducer.work, Path(reducer.spool.path)))


@pytest.mark.parametrize("seed", range(40))
def test_any_schedule_gives_the_right_bytes_and_leaves_nothing(tmp_path, seed):
    need_gate("fuse")
    assert play(tmp_path, seed).faults == []


def test_finish_killed_at_any_step_of_its_commit_is_redone(tmp_path):
    """The tool appends, so a commit that was applied twice, or half, would show."""
    adopted_again = 0
    for step in range(1, 100):
        (root := tmp_path / str(step)).mkdir()
        reducer = Reducer(root, "cat a b >> out; mkdir d; cat b > d/f; cat a", outputs=["out", "d"])
        (reducer.work / "out").write_text("old\n")
        reducer.early()
        usual, reducer.program = reducer.program, crashing_at(step, signal.SIGKILL)
        done = reducer.finish()
        was_killed = done.returncode == -signal.SIGKILL
        if was_killed and not reducer.outcome:
            reducer.program = usual
            done = reducer.finish()
            adopted_again += reducer.outcome.adopted
        assert (reducer.read(), reducer.read("d/f")) == ("old\n" + BOTH, "b content\n")
        assert done.stdout == b"a content\n"
        if not was_killed:
            break
    assert step > 8
    assert adopted_again > 2


@every_gate
def test_stat_waits_for_the_true_size(tmp_path, gate):
    mapped = "import mmap, os; print(len(mmap.mmap(os.open('a', 0), 0, prot=mmap.PROT_READ)[:]))"
    script = "stat -c %s a; cat a | wc -c; tar cf - a | tar xOf - | wc -c"
    reducer = Reducer(tmp_path, f'{script}; {sys.executable} -Sc "{mapped}"', ["a"])
    (reducer.store / "a").write_bytes(os.urandom(1 << 20))
    (reducer.work / "a").touch()
    assert reducer.early(gate).finish().stdout.split() == [b"1048576"] * 4
    assert reducer.outcome.adopted


@every_gate
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("victim", ["start", "group", "gate", "both"])
def test_signal_while_blocked_ends_the_tool_and_a_rerun_works(tmp_path, gate, number, victim):
    reducer = Reducer(tmp_path, "sleep 600 & cat a b > out; kill $!")
    start = reducer.start(gate)
    reducer.next_awaited()
    family = psutil.Process(start.pid).children(recursive=True)
    if victim in ("gate", "both"):
        family[0].send_signal(number)
    if victim != "gate":
        (os.killpg if victim == "group" else os.kill)(start.pid, number)
    assert start.wait(LIMIT_S) == (0 if number == signal.SIGTERM or victim == "gate" else -number)
    if victim != "both":
        eventually(lambda: not any(map(_is_running, family)))
    reducer.early(gate).finish()
    assert (reducer.read(), reducer.outcome.adopted) == (BOTH, True), reducer.outcome
    eventually(lambda: not any(map(_is_running, family)))
    assert_clean(reducer)


def _is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@every_gate
def test_failed_producer_lets_the_early_run_step_aside(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > out; true")
    assert reducer.start(gate, "--timeout", "0.3").wait(LIMIT_S) == 0
    assert snapshot(reducer.work) == {}
    assert "was not released" in reducer.spool.sandbox(0).result()["discarded"]


@every_gate
def test_cancellation_ends_the_early_run(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > out")
    reducer.start(gate)
    reducer.next_awaited()
    subprocess.run([*reducer.program, "cancel", "--spool", reducer.spool.path], check=True)
    assert reducer.process.wait(LIMIT_S) == 0
    assert_clean(reducer)


@every_gate
@pytest.mark.parametrize("released_again", [True, False])
def test_input_rewritten_after_it_was_read_is_read_again(tmp_path, gate, released_again):
    reducer = Reducer(tmp_path, "cat a b > out").early(gate)
    before = (reducer.work / "a").stat()
    (reducer.work / "a").write_text("A CONTENT\n")
    os.utime(reducer.work / "a", ns=(before.st_atime_ns, before.st_mtime_ns))
    if released_again:
        reducer.release("a")
    reducer.finish()
    assert reducer.read() == "A CONTENT\nb content\n"


@every_gate
def test_stale_release_does_not_open_the_gate(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > out")
    (reducer.work / "b").write_text("from an earlier run")
    reducer.release("b")
    (reducer.work / "b").write_text("half")
    reducer.early(gate).finish()
    assert (reducer.awaited, reducer.read(), reducer.outcome.adopted) == (["a", "b"], BOTH, True)


def test_stale_result_is_replaced_by_the_next_start(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out").early()
    (reducer.work / "a").unlink()
    (reducer.store / "a").write_text("new\n")
    reducer.early().finish()
    assert (reducer.read(), reducer.outcome.adopted) == ("new\nb content\n", True)


@every_gate
def test_engine_that_ignores_its_childrens_ends_does_no_harm(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > out")
    reducer.start(gate, prefix=["env", "--ignore-signal=CHLD"])
    reducer.serve()
    reducer.finish()
    assert (reducer.read(), reducer.outcome.adopted) == (BOTH, True)


def test_late_start_and_release_end_at_once(tmp_path):
    reducer = Reducer(tmp_path, "cat a b >> out")
    reducer.finish()
    reducer.release("a")
    reducer.early()
    assert (reducer.read(), reducer.awaited) == (BOTH, [])
    assert_clean(reducer)


@every_gate
def test_finish_releases_what_is_left(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > out")
    reducer.start(gate)
    reducer.next_awaited()
    reducer.slot.close()
    reducer.finish()
    assert (reducer.read(), reducer.outcome.adopted, reducer.process.wait(LIMIT_S)) == (
        BOTH,
        True,
        0,
    )


@every_gate
@pytest.mark.parametrize(
    ("hang", "limit"), [("sleep 600", "--patience=1.5"), ("while :; do :; done", "--max-wait=1")]
)
def test_early_run_that_hangs_is_revoked(tmp_path, gate, hang, limit):
    reducer = Reducer(tmp_path, f'cat a b > out; if [ "$SLURM_JOB_ID" ]; then {hang}; fi')
    reducer.popen["env"] = {**os.environ, "SLURM_JOB_ID": "7"}
    reducer.start(gate)
    reducer.next_awaited()
    reducer.slot.close()
    assert reducer.finish(limit, env=os.environ).returncode == 0
    assert (reducer.read(), reducer.outcome.adopted, reducer.process.wait(LIMIT_S)) == (
        BOTH,
        False,
        0,
    )
    assert_clean(reducer)


def test_slow_early_run_that_works_is_not_revoked(tmp_path):
    reducer = Reducer(tmp_path, "cat a b; for n in $(seq 15); do sleep 0.3; echo $n; done")
    reducer.start()
    reducer.next_awaited()
    reducer.slot.close()
    reducer.finish("--patience=3")
    assert reducer.outcome.adopted


@every_gate
def test_tool_that_leaves_children_is_discarded_and_they_are_ended(tmp_path, gate):
    child = ["sleep", f"600.{os.getpid()}"]
    reducer = Reducer(tmp_path, f"cat a b > out; setsid {' '.join(child)} &").early(gate)
    assert "left processes" in reducer.spool.sandbox(0).result()["discarded"]
    assert child not in [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]


OTHER_NODE = ("unshare", "--pid", "--fork", "--mount-proc", "--kill-child")


@pytest.mark.parametrize("fate", ["well", "frozen", "lost"])
@pytest.mark.parametrize("prefix", [(), OTHER_NODE], ids=["same-node", "other-node"])
def test_frozen_or_lost_node_costs_only_the_patience(tmp_path, prefix, fate):
    if prefix:
        need_root()
    reducer = Reducer(tmp_path, "cat a b > out")
    start = psutil.Process(reducer.start(prefix=prefix).pid)
    reducer.next_awaited()
    reducer.slot.close()
    family = [start, *start.children(recursive=True)]
    for process in family if fate != "well" else []:
        process.suspend()
    if fate == "lost":
        for process in reversed(family):
            process.kill()
    assert reducer.finish("--patience", 20 if fate == "well" else 1).returncode == 0
    assert (reducer.read(), reducer.outcome.adopted) == (BOTH, fate == "well")
    for process in filter(_is_running, family):
        process.resume()
    reducer.process.wait(LIMIT_S)
    assert reducer.read() == BOTH
    assert_clean(reducer)


@pytest.mark.parametrize("days", [3, -3])
def test_clocks_that_differ_change_nothing(tmp_path, days):
    reducer = Reducer(tmp_path, "cat a b > out")
    wrong_clock = (
        "import time\n"
        "for name in 'time', 'monotonic':\n"
        f"    setattr(time, name, lambda true=getattr(time, name): true() + {days} * 86400)\n"
        "from wfxform_wrapper.cli import main; main()"
    )
    usual, reducer.program = reducer.program, [sys.executable, "-c", wrong_clock]
    os.utime(reducer.store / "a", (time.time() + days * 86400,) * 2)
    reducer.start()
    reducer.next_awaited()
    reducer.slot.close()
    reducer.program = usual
    reducer.finish()
    assert (reducer.read(), reducer.outcome.adopted) == (BOTH, True)


def test_two_runs_that_share_a_spool_by_mistake_keep_their_own_results(tmp_path):
    runs = []
    for name in "xy":
        (tmp_path / name).mkdir()
        runs.append(Reducer(tmp_path / name, "cat a b > out"))
        (runs[-1].store / "a").write_text(f"{name}\n")
        runs[-1].spool = runs[0].spool
        runs[-1].early()
    for name, reducer in zip("xy", runs, strict=True):
        reducer.finish()
        assert reducer.read() == f"{name}\nb content\n"


@every_gate
def test_two_runs_side_by_side_are_both_adopted(tmp_path, gate):
    runs = []
    for name in "xy":
        (tmp_path / name).mkdir()
        runs.append(Reducer(tmp_path / name, "cat a b > out"))
        (runs[-1].store / "a").write_text(f"{name}\n")
        runs[-1].start(gate)
    for name, reducer in zip("xy", runs, strict=True):
        reducer.serve()
        reducer.finish()
        assert (reducer.read(), reducer.outcome.adopted) == (f"{name}\nb content\n", True)


@pytest.fixture
def small_disk(tmp_path):
    need_root()
    (disk := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "small", disk], check=True)
    yield disk
    subprocess.run(["umount", "-l", disk], check=True)


@every_gate
@pytest.mark.parametrize(
    "writer", ["head -c 6000000 /dev/zero > out", "head -c 6000000 /dev/zero > t; cp t out; rm t"]
)
def test_tool_that_exits_zero_on_a_full_disk_is_discarded(tmp_path, small_disk, gate, writer):
    reducer = Reducer(tmp_path, f"cat a b; {writer}; true")
    reducer.spool = type(reducer.spool)(small_disk / "spool")
    reducer.early(gate).finish()
    assert (reducer.work / "out").stat().st_size == 6_000_000
    assert not reducer.outcome.adopted


def test_tool_that_exits_zero_on_a_full_temporary_disk_is_discarded(tmp_path, small_disk):
    reducer = Reducer(tmp_path, "t=$(mktemp); head -c 6000000 /dev/zero > $t; cp $t out; rm $t")
    reducer.popen["env"] = {**os.environ, "TMPDIR": str(small_disk)}
    reducer.early("ptrace").finish(env=os.environ)
    assert (reducer.work / "out").stat().st_size == 6_000_000


def test_reader_of_a_stream_steps_aside_before_its_producer_lacks_room(small_disk):
    reducer = Reducer(small_disk, "cut -c 1- a > out", inputs=["a"])
    subprocess.run(["mount", "-o", "remount,size=64m", small_disk], check=True)
    reducer.start("auto", "--growing=a")
    reducer.next_awaited()
    reducer.slot.close()
    # The disk can hold it once, but not twice.
    with open(reducer.work / "a", "wb") as produced:
        for _ in range(40):
            produced.write(b"a line\n" * 150_000)
            time.sleep(0.08)
    assert reducer.process.wait(LIMIT_S) == 0
    assert "will soon be full" in reducer.spool.sandbox(0).result()["discarded"]


def test_spool_on_a_full_disk_fails_no_job(tmp_path, small_disk):
    subprocess.run(f"cat /dev/zero > {small_disk}/filler", shell=True, stderr=subprocess.DEVNULL)
    reducer = Reducer(tmp_path, "cat a b > out")
    reducer.spool = type(reducer.spool)(small_disk / "spool")
    reducer.early().release("a")
    assert (reducer.finish().returncode, reducer.read()) == (0, BOTH)


@every_gate
def test_spool_on_another_filesystem_is_adopted(tmp_path, small_disk, gate):
    reducer = Reducer(tmp_path, "cat a b > out; mkdir d; cp a d")
    reducer.spool = type(reducer.spool)(small_disk / "spool")
    reducer.early(gate).compare_with_plain(gate)
    assert reducer.outcome.adopted, reducer.outcome.reason


def test_hard_links_survive_a_spool_on_another_filesystem(tmp_path, small_disk):
    reducer = Reducer(tmp_path, "cat a b > out; ln out twin; mkdir d; ln out d/third")
    reducer.spool = type(reducer.spool)(small_disk / "spool")
    reducer.early().finish()
    assert (reducer.work / "out").samefile(reducer.work / "twin")
    assert (reducer.work / "d/third").stat().st_nlink == 3
    assert reducer.outcome.adopted, reducer.outcome.reason


@pytest.fixture
def unprivileged():
    """A reducer that runs as `nobody`, on the system's bare Python."""
    need_root()
    require("/usr/bin/python3")

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shutil.copytree(Path(wfxform_wrapper.__file__).parent, root / "lib/wfxform_wrapper")
        reducer = Reducer(root, "tar cf t a b; cat a b > out")
        reducer.program = ["/usr/bin/python3", str(root / "lib/wfxform_wrapper/__main__.py")]
        reducer.popen = {
            "user": NOBODY,
            "group": NOBODY,
            "extra_groups": [],
            "env": dict(os.environ),
        }
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", root], check=True)
        root.chmod(0o755)
        yield reducer


def start_with_fuse_device(reducer, mode, gate):
    """In a mount namespace of its own, where /dev/fuse has this mode."""
    require("setpriv")
    (devices := reducer.work.parent / "devices").mkdir()
    groups = "--groups 1" if reducer.popen["extra_groups"] else "--clear-groups"
    script = (
        f"mount -t tmpfs devices {devices} && mknod -m {mode} {devices}/fuse c 10 229 && "
        f"mount --bind {devices}/fuse /dev/fuse && "
        f'exec setpriv --reuid {NOBODY} --regid {NOBODY} {groups} "$@"'
    )
    as_nobody, reducer.popen = reducer.popen, {"env": reducer.popen["env"]}
    reducer.start(gate, prefix=["unshare", "--mount", "sh", "-c", script, "sh"])
    reducer.popen = as_nobody
    reducer.serve()


@pytest.mark.parametrize(
    ("mode", "asked", "taken", "why"),
    [
        ("600", "auto", "ptrace", "fastest"),
        ("600", "fuse", "ptrace", "/dev/fuse"),
        ("666", "fuse", "fuse", "as asked"),
    ],
)
def test_user_without_root_gets_the_best_gate_there_is(unprivileged, mode, asked, taken, why):
    start_with_fuse_device(unprivileged, mode, asked)
    unprivileged.finish()
    tombstone = Path(unprivileged.spool.path, "outcome").read_text()
    assert unprivileged.read() == BOTH
    assert f"adopted\tyes\ngate\t{taken}\n" in tombstone
    assert why in tombstone


@every_gate
@pytest.mark.parametrize(
    "script",
    [
        "tar cf out a b; ls -ln a b; stat -c '%U %G %h' a b .; id -G",
        "cp -p a b d; cat a > d/new; ln d/new d/twin; mv d/twin d/moved; stat -c '%n %g %h' d/*",
        "cat a b > out; chgrp 1 out; stat -c %g out; test -w a || echo theirs",
    ],
)
def test_owners_groups_and_links_look_as_in_a_plain_run(unprivileged, gate, script):
    """One input is another user's, and one can be read only through a supplementary group."""
    unprivileged.command = ["sh", "-ec", script]
    unprivileged.popen["extra_groups"] = [1]
    shared = unprivileged.work / "d"
    shared.mkdir()
    for path, owner, group, mode in [
        (unprivileged.store / "a", 2, 2, 0o644),
        (unprivileged.store / "b", 2, 1, 0o640),
        (shared, 2, 1, 0o2775),
    ]:
        os.chown(path, owner, group)
        path.chmod(mode)
    start_with_fuse_device(unprivileged, "666", gate)
    before = set(unprivileged.work.rglob("*"))
    ours = unprivileged.finish()
    our_files = snapshot(unprivileged.work)
    for path in set(unprivileged.work.rglob("*")) - before:
        path.unlink()
    options = {"cwd": unprivileged.work, "capture_output": True, **unprivileged.popen}
    plain = subprocess.run(unprivileged.command, check=True, **options)
    assert (ours.stdout, our_files) == (plain.stdout, snapshot(unprivileged.work))
    assert f"adopted\tyes\ngate\t{gate}\n" in Path(unprivileged.spool.path, "outcome").read_text()


def test_fuse_gate_holds_the_tool_in_a_lookup_and_shows_no_mount_to_others(tmp_path):
    reducer = Reducer(tmp_path, ["cat", "a", "b"])
    start = psutil.Process(reducer.start("fuse").pid)
    reducer.next_awaited()
    tool = start.children(recursive=True)[-1]
    eventually(lambda: tool.status() == psutil.STATUS_SLEEPING)
    assert f"{reducer.work} overlay" in Path(f"/proc/{tool.pid}/mounts").read_text()
    assert str(tmp_path) not in Path("/proc/self/mounts").read_text()
    reducer.slot.close()
    assert (reducer.finish().stdout, reducer.outcome.adopted) == (BOTH.encode(), True)
    reducer.process.wait(LIMIT_S)


@pytest.mark.parametrize(
    "attempt",
    ["cat ../closed/settings", "mkdir ../shared/cache", "echo x >> ../shared/database"],
)
def test_user_whose_tool_is_denied_something_and_goes_on_is_adopted(unprivileged, attempt):
    root = unprivileged.work.parent
    (root / "closed").mkdir(0o700)
    (root / "shared").mkdir(0o755)
    (root / "shared/database").touch(0o644)
    unprivileged.command = ["sh", "-c", f"{attempt}; cat a b > out"]
    done = unprivileged.early("ptrace").finish()
    assert b"Permission denied" in done.stderr
    assert "adopted\tyes" in Path(unprivileged.spool.path, "outcome").read_text()


@every_gate
def test_there_is_no_early_run_where_ptrace_is_not_allowed(tmp_path, gate):
    require("strace")
    reducer = Reducer(tmp_path, "cat a b > out")
    reducer.start(gate, prefix=["strace", "-f", "-e", "trace=none", "-o", os.devnull])
    reducer.serve()
    reducer.finish()
    assert (reducer.read(), reducer.awaited, *reducer.outcome[:2]) == (BOTH, [], False, None)
    assert "no ptrace gate" in reducer.outcome.reason


def test_gate_wait_means_no_early_run(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out").early("wait")
    reducer.finish()
    assert (reducer.read(), reducer.awaited, *reducer.outcome[:2]) == (BOTH, [], False, None)
    assert "--gate wait" in reducer.outcome.reason


def test_another_user_cannot_read_a_spool(unprivileged):
    ours = Reducer(unprivileged.work.parent, "cat a b > out").early()
    look = subprocess.run(["ls", ours.spool.path], capture_output=True, **unprivileged.popen)
    assert b"Permission denied" in look.stderr


@pytest.mark.parametrize("opening", ["owner", "mode"])
def test_result_that_another_user_could_have_planted_is_ignored(tmp_path, opening):
    need_root()
    reducer = Reducer(tmp_path, "cat a b > out; echo $SLURM_JOB_ID >> out")
    reducer.popen["env"] = {**os.environ, "SLURM_JOB_ID": "planted"}
    reducer.early()
    if opening == "owner":
        subprocess.run(["chown", "-R", str(NOBODY), reducer.spool.path], check=True)
    else:
        os.chmod(reducer.spool.path, 0o777)
    reducer.finish(env={**os.environ, "SLURM_JOB_ID": "real"})
    assert reducer.read() == BOTH + "real\n"


def test_result_that_was_changed_in_the_spool_is_not_committed(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out").early()
    Path(reducer.spool.sandbox(0).work, "out").write_text("damaged")
    reducer.finish()
    assert reducer.read() == BOTH


@pytest.mark.parametrize(
    ("script", "then"), [("grep absent a b >> out; true", "finish"), ("cat a b >> out", "cancel")]
)
def test_killed_commit_loses_no_output_of_an_earlier_attempt(tmp_path, script, then):
    for step in range(1, 14):
        (root := tmp_path / str(step)).mkdir()
        reducer = Reducer(root, script)
        (reducer.work / "out").write_text("old\n")
        reducer.early()
        usual, reducer.program = reducer.program, crashing_at(step, signal.SIGKILL)
        reducer.finish()
        assert reducer.read().startswith("old\n"), step
        reducer.program = usual
        reducer.finish() if then == "finish" else reducer.spool.cancel()
        assert reducer.read() == "old\n" + BOTH * (then == "cancel" and reducer.outcome.adopted)
