"""Producers, start and finish on three NFS clients. `scripts/test-nfs` runs these."""

import mmap
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.schedules import on_node_of
from tests.support import require, wfxform_json
from tests.wrapper.support import LIMIT_S, Reducer, assert_adopted, assert_discarded
from tests.wrapper.test_streams import HALF, LINES, Stream
from wfxform.api.demo import compare_outputs
from wfxform.api.run import run
from wfxform.api.transform import transform
from wfxform.engines.runs import early_runs
from wfxform_workflows import montage
from wfxform_wrapper.cli import command_prefix

# An NFS client trusts what it knows of a directory for 30 to 60 s.
BEFORE_CACHES_EXPIRE_S = 20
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


def test_the_clients_have_caches_of_their_own(tmp_path):
    def is_seen():
        return not subprocess.call([*on_node_of("start"), "test", "-e", "new"], cwd=tmp_path)

    assert not is_seen()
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


@pytest.mark.parametrize(
    "command, output",
    [(["sort", "-o", "out", "a"], "out"), ("cat a > t; mkdir d; mv t d/out", "d/out")],
)
def test_next_task_on_the_node_of_the_early_run_finds_the_output(tmp_path, command, output):
    reducer = Reducer(tmp_path, command, inputs=["a"], outputs=[output]).early()
    reducer.finish()
    assert look("start", reducer, f"cat {output}") == b"a content\n"
    assert_adopted(reducer)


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
    on_server = Path(os.environ["SERVER_DIR"], stream.path.relative_to(os.environ["SHARED_DIR"]))
    with open(on_server.with_name("other"), "w+b", buffering=0) as file:
        file.write(LINES)
        with mmap.mmap(file.fileno(), 0) as pages:
            pages[HALF] = ord("1")
            os.rename(file.name, on_server)
            assert stream.catch_up()
            pages[HALF] = ord("2")
    stream.complete().compare_with_plain("ptrace")
    assert_discarded(stream, "changed bytes that the tool had read")


def test_montage_is_adopted_and_gives_the_same_bytes(tmp_path, monkeypatch):
    require("mAdd", "mConcatFit")
    reducers = ["mImgtbl", "mConcatFit", "mAdd"]
    local, shared = tmp_path / "plainly", tmp_path / "early"
    workflow = montage.generate(local, grid=2, pixels=100)
    assert not run(workflow, local / "plain").failed
    changed = transform(workflow, local / "t.yml", split=reducers)
    here = early_runs.wrapper_command

    def elsewhere(job, *rest):
        """The local executor expects no other node, so the outputs' absence must be forgotten."""
        then_list = ("/bin/sh", "-c", '"$@" && ls > /dev/null', "sh")
        return (*then_list, *on_node_of(job.task.role), *here(job, *rest))

    monkeypatch.setattr(early_runs, "wrapper_command", elsewhere)
    trace = run(changed.path, shared)
    assert not trace.failed, trace.failed
    same = compare_outputs(local / "plain", shared)
    assert same == {"corrections.tbl": True, "mosaic.fits": True, "mosaic.png": True}
    assert sorted(trace.adopted) == sorted(reducers), trace.early_runs


def test_doctor_passes_the_site(tmp_path):
    other = shlex.join(on_node_of("finish"))
    found = wfxform_json("doctor", "--dir", tmp_path, "--other-node", other)
    across = {each["name"]: each["ok"] for each in found["findings"] if each["topic"] == "nodes"}
    assert across == {"shell": True, "sharing": True, "caches": True, "early run": True}
    assert not os.listdir(tmp_path)
