"""Producers, start and finish on three NFS clients. `scripts/test-nfs` runs these."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.schedules import on_node_of
from tests.support import require
from tests.wrapper.support import (
    LIMIT_S,
    Reducer,
    assert_adopted,
    assert_discarded,
    eventually,
    python,
)
from tests.wrapper.test_streams import HALF, LINES, Stream
from wfxform.api.demo import compare_outputs
from wfxform.api.run import run
from wfxform.api.transform import transform
from wfxform.engines.runs import early_runs
from wfxform_workflows import montage
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.protocol.spool import Spool

# An NFS client trusts what it knows of a directory for 30 to 60 s.
BEFORE_CACHES_EXPIRE_S = 20
REDUCERS = ["mImgtbl", "mConcatFit", "mAdd"]
AS_ROOT = ["setpriv", "--reuid=0", "--regid=0", "--clear-groups"]
KILLED_AFTER_ONE_FILE = """
import os, sys
from wfxform_wrapper.cli import main
def strike(event, details):
    if event == "os.rename" and details[1].endswith("/more"):
        os.kill(os.getpid(), 9)
sys.addaudithook(strike)
main()
"""


def look(verb, reducer, script):
    """What a script prints on the verb's node, whose caches it fills."""
    words = [*on_node_of(verb), "sh", "-c", script]
    return subprocess.run(words, cwd=reducer.work, stdout=subprocess.PIPE, timeout=LIMIT_S).stdout


@contextmanager
def on_server(*words):
    """The streams of a command there. It has ended once the block has."""
    with socket.create_connection(("server", 23), LIMIT_S) as link, link.makefile("rw") as streams:
        print("exec", shlex.join(map(str, words)), file=streams, flush=True)
        yield streams
        streams.read()


@pytest.fixture(params=[-100, 100], ids=["server-behind", "server-ahead"])
def server_ahead_s(request):
    def set_clock(ahead_s):
        with on_server("date", "-s", f"@{time.time() + ahead_s}"):
            pass

    set_clock(request.param)
    yield request.param
    set_clock(-100)


def test_the_clocks_differ(tmp_path, server_ahead_s):
    (tmp_path / "new").touch()
    assert (tmp_path / "new").stat().st_mtime - time.time() == pytest.approx(server_ahead_s, abs=20)
    there = subprocess.check_output([*on_node_of("finish"), "date", "+%s"])
    assert int(there) - time.time() == pytest.approx(200, abs=20)


def test_outputs_are_newer_than_inputs_whatever_the_clocks_say(tmp_path, server_ahead_s):
    reducer = Reducer(tmp_path, "cat a b > out; test out -nt b && ls -t a b out")
    reducer.early(meanwhile=lambda name: os.utime(reducer.store / name))
    assert reducer.finish().stdout == b"out\nb\na\n"
    assert_adopted(reducer)
    assert look("start", reducer, "touch next; ls -t b out next") == b"next\nout\nb\n"


def test_no_archive_is_dated_after_the_servers_present(tmp_path, server_ahead_s):
    reducer = Reducer(tmp_path, "cat a b > all; tar cf out all; rm all").early()
    reducer.finish()
    assert look("start", reducer, "tar xf out 2> /dev/null; touch next; ls -t all next") == (
        b"next\nall\n"
    )


def test_root_is_squashed_and_runs_plainly(tmp_path):
    with tempfile.TemporaryDirectory(dir=os.environ["SHARED_DIR"]) as root:
        reducer = Reducer(Path(root), "cat a b > out")
        for folder in (root, reducer.work):
            os.chmod(folder, 0o1777)
        reducer.spool = Spool(f"{os.environ['SHARED_DIR']}/spool-{reducer.work.name}")
        for name in reducer.inputs:
            reducer.produce(name)
        for verb in ("start", "finish"):
            subprocess.run([*AS_ROOT, *reducer.words(verb)], cwd=reducer.work, check=True)
        assert (
            look("finish", reducer, "stat -c %U out; cat out") == b"nobody\na content\nb content\n"
        )


def test_fuse_gate_gives_way_to_ptrace(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out").early("fuse")
    reducer.compare_with_plain("ptrace")
    assert_adopted(reducer)


def test_fuse_gate_covers_a_directory_on_nfs_if_the_spool_is_local(tmp_path, monkeypatch):
    for verb in ("START", "FINISH"):
        monkeypatch.setenv(
            f"WFXFORM_ON_{verb}", os.environ["WFXFORM_ON_START"].replace("worker1", "head")
        )
    reducer = Reducer(tmp_path, "cat a b > out")
    with tempfile.TemporaryDirectory(dir="/mnt/disk") as local:
        reducer.spool = Spool(f"{local}/spool")
        reducer.early("fuse").compare_with_plain("fuse")
        assert_adopted(reducer)


@pytest.mark.parametrize("folder", ["/tmp", "."])
def test_open_file_is_removed_as_in_a_plain_run(tmp_path, folder):
    script = f"""
        d=$(mktemp -d -p {folder}); cat a b > $d/f; exec 3< $d/f
        rm -r $d 2> /dev/null; echo $?; cat /dev/fd/3; exec 3<&-
        until rm -rf $d 2> /dev/null; do :; done"""
    reducer = Reducer(tmp_path, script).early()
    assert reducer.compare_with_plain("ptrace").stdout[:1] == (b"0" if folder == "/tmp" else b"1")
    assert_adopted(reducer)


def test_open_temporary_file_that_is_replaced_leaves_no_trace(tmp_path):
    script = "cd $(mktemp -d); touch f g; exec 3< f; mv g f; ls -A; rm -r $PWD"
    reducer = Reducer(tmp_path, f"cat a b; {script}").early()
    assert reducer.compare_with_plain("ptrace").stdout.endswith(b"b content\nf\n")
    assert_discarded(reducer, "while it was open")


def test_the_clients_have_caches_of_their_own(tmp_path):
    def is_seen():
        return not subprocess.call([*on_node_of("start"), "test", "-e", "new"], cwd=tmp_path)

    assert not is_seen() and not is_seen()  # The first look also renews the parent directory.
    (tmp_path / "new").touch()
    assert not is_seen()


def test_input_in_directories_that_the_other_nodes_remember_as_absent(tmp_path):
    reducer = Reducer(tmp_path, "cat x/y/a b > out", inputs=["x/y/a", "b"])
    look("finish", reducer, "test -e x")
    reducer.start()
    assert reducer.next_awaited() == "x/y/a"
    reducer.slot.settimeout(BEFORE_CACHES_EXPIRE_S)
    reducer.supply("x/y/a")
    reducer.serve()
    reducer.compare_with_plain("ptrace")
    assert_adopted(reducer)


def test_spool_that_the_node_of_the_finish_remembers_as_absent(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > out")
    look("finish", reducer, "test -e ../spool")
    reducer.early().compare_with_plain("ptrace")
    assert_adopted(reducer)


@pytest.mark.parametrize("name", ["a", "undeclared"])
@pytest.mark.parametrize("change", ["echo NEW > {0}", "mv {0} old; echo NEW > {0}"])
def test_change_to_a_file_that_the_node_of_the_finish_has_cached(tmp_path, name, change):
    reducer = Reducer(tmp_path, "cat a undeclared > out", inputs=["a"])
    (reducer.store / "a").write_text("old\n")
    (reducer.work / "undeclared").write_text("old\n")
    reducer.early()
    look("finish", reducer, "cat a undeclared > /dev/null")
    subprocess.run(change.format(name), shell=True, cwd=reducer.work, check=True)
    reducer.finish()
    assert_discarded(reducer, "changed")
    assert "out" in os.listdir(reducer.work) and "NEW" in reducer.read()


@pytest.mark.parametrize("is_declared", [True, False])
@pytest.mark.parametrize("starts", [1, 2])
@pytest.mark.parametrize(
    "command, output",
    [(["sort", "-o", "out", "a"], "out"), ("cat a > t; mkdir d; mv t d/out", "d/out")],
)
def test_next_task_on_the_node_of_the_early_run_finds_the_output(
    tmp_path, command, output, is_declared, starts
):
    reducer = Reducer(tmp_path, command, inputs=["a"], outputs=[output] * is_declared)
    reducer.produce("a")
    reducer.spool.release(reducer.work, ["a"])
    for _ in range(starts):
        reducer.early()
    reducer.finish()
    assert look("start", reducer, f"cat {output}") == b"a content\n"
    assert_adopted(reducer)


@pytest.mark.parametrize("name", ["probed", "growing", "in/b"])
def test_task_on_the_node_of_an_early_run_finds_what_came_after_it(tmp_path, name):
    reducer = Reducer(tmp_path, "ls -d . probed; cat a", inputs=["a", "growing", "in/b"])
    reducer.start("auto", "--growing=growing")
    assert reducer.next_awaited() == "a"
    reducer.process.terminate()
    assert reducer.process.wait(LIMIT_S) == 0
    (reducer.work / name).parent.mkdir(exist_ok=True)
    (reducer.work / name).write_text("new")
    assert look("start", reducer, f"cat {name}") == b"new"


def test_plain_run_finds_an_input_that_the_early_run_on_its_node_had_missed(tmp_path, monkeypatch):
    stream = Stream(tmp_path, "cut -c 3- a")
    stream.process.terminate()
    assert stream.process.wait(LIMIT_S) == 0
    stream.append(b"one line\n")
    monkeypatch.setenv("WFXFORM_ON_FINISH", os.environ["WFXFORM_ON_START"])
    assert stream.finish().stdout == b"e line\n"


def test_commit_that_was_killed_on_another_node_is_undone(tmp_path, monkeypatch):
    reducer = Reducer(tmp_path, "cat a >> out; cat a >> more", inputs=["a"])
    reducer.popen = {"env": dict(os.environ)}
    reducer.early()
    look("start", reducer, f"test -e out; test -e {reducer.spool.sandbox(0).journal}")
    reducer.program = [sys.executable, "-c", KILLED_AFTER_ONE_FILE]
    assert reducer.finish().returncode == -signal.SIGKILL
    reducer.program = command_prefix()
    monkeypatch.setenv("WFXFORM_ON_FINISH", os.environ["WFXFORM_ON_START"])
    assert reducer.finish().returncode == 0
    assert look("start", reducer, "cat out more") == b"a content\n" * 2
    assert_adopted(reducer)


def test_growing_input_that_was_absent_is_followed_at_once(tmp_path):
    stream = Stream(tmp_path, "cut -c 3- a > out")
    stream.slot.settimeout(BEFORE_CACHES_EXPIRE_S)
    stream.append(LINES)
    assert stream.catch_up()
    stream.complete().compare_with_plain("ptrace")
    assert_adopted(stream)


def test_growing_input_that_is_mended_within_one_tick_of_the_servers_clock(tmp_path):
    """A second write to a mapped page moves no time either, so it stands in for that race."""
    stream = Stream(tmp_path, "cut -c 3- a > out")
    mender = python(f"""
        import mmap, os
        os.chdir("/mnt/disk/{stream.work.relative_to(os.environ["SHARED_DIR"])}")
        pages = mmap.mmap(os.open("other", os.O_RDWR), 0)
        pages[{HALF}] = ord("1")
        os.rename("other", "a")
        print(flush=True)
        input()
        pages[{HALF}] = ord("2")""")
    (stream.work / "other").write_bytes(LINES)
    with on_server(*mender) as server:
        server.readline()
        assert stream.catch_up()
        print(file=server, flush=True)
    stream.complete().compare_with_plain("ptrace")
    assert_discarded(stream, "changed bytes that the tool had read")


@pytest.fixture
def slurm(monkeypatch):
    """The mini-cluster's own nodes, with four slots on each worker."""
    monkeypatch.setenv("SLURM_CONF", "/run/slurm/slurm.conf")
    monkeypatch.setenv("SLOTS", "4 4")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    here = Path(__file__).parent
    nodes = [
        [*AS_ROOT, here / "on", name, here / "../../cluster/node"]
        for name in ("head", "worker1", "worker2")
    ]
    daemons = [
        subprocess.Popen([*node, "start", "slurm"], start_new_session=True) for node in nodes
    ]
    try:
        eventually(lambda: not any(subprocess.call([*node, "check", "slurm"]) for node in nodes))
        yield
    finally:
        for daemon in daemons:
            subprocess.run([*AS_ROOT, "kill", "-KILL", "--", f"-{daemon.pid}"], check=True)
            daemon.wait()


def montage_run(folder, **options):
    require("mAdd", "mConcatFit")
    workflow = montage.generate(folder, grid=2, pixels=100)
    assert not run(workflow, folder / "plain").failed
    changed = transform(workflow, folder / "t.yml", split=REDUCERS)
    trace = run(changed.path, folder / "early", **options)
    assert not trace.failed, trace.failed
    same = compare_outputs(folder / "plain", folder / "early")
    assert same == {"corrections.tbl": True, "mosaic.fits": True, "mosaic.png": True}
    return trace


def test_montage_is_adopted_and_gives_the_same_bytes(tmp_path, monkeypatch):
    here = early_runs.wrapper_command

    def elsewhere(job, *rest):
        """The local executor expects no other node, so the outputs' absence must be forgotten."""
        then_list = ("/bin/sh", "-c", '"$@" && ls > /dev/null', "sh")
        return (*then_list, *on_node_of(job.task.role), *here(job, *rest))

    monkeypatch.setattr(early_runs, "wrapper_command", elsewhere)
    trace = montage_run(tmp_path)
    assert sorted(trace.adopted) == sorted(REDUCERS), trace.early_runs


def test_montage_on_slurm_adopts_every_early_run_that_began(tmp_path, slurm):
    def with_slow_producers(task):
        is_producer = task.name in ("mProjectPP", "mDiffFit", "mBackground")
        return ["/bin/sh", "-c", 'sleep 8 && exec "$@"', "sh"] * is_producer

    trace = montage_run(tmp_path, on="slurm", prefix=with_slow_producers)
    assert {span.machine for span in trace.spans if span.role == "plain"} == {"worker1", "worker2"}
    began = [each for each in trace.early_runs if each.reason != "no early run had begun"]
    print(f"{len(trace.adopted)} of {len(REDUCERS)} adopted")
    assert began and all(each.adopted for each in began), trace.early_runs


def test_doctor_passes_the_site(tmp_path):
    other = shlex.join(on_node_of("finish"))
    words = ["doctor", "--json", "--dir", tmp_path, "--other-node", other]
    done = subprocess.run([sys.executable, "-m", "wfxform", *words], stdout=subprocess.PIPE)
    assert not done.returncode, done.stdout.decode()
    found = json.loads(done.stdout)
    across = {each["name"]: each["ok"] for each in found["findings"] if each["topic"] == "nodes"}
    assert across == {"shell": True, "sharing": True, "caches": True, "early run": True}
    assert not os.listdir(tmp_path)
