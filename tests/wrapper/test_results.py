"""Details of a result that an early run could get wrong without any fault or foreign task."""

import os
import subprocess
import sys
import tempfile

import pytest

from tests.wrapper.support import (
    Reducer,
    assert_adopted,
    every_gate,
    need_root,
    python,
)
from wfxform_wrapper.protocol.spool import Spool


@every_gate
@pytest.mark.parametrize(
    ("use", "is_adopted"),
    [("find $d -type f -exec cat {} +", False), ("find $d -printf %f", False), ("cat $d/*", True)],
)
def test_own_directory_lists_in_the_order_of_its_real_filesystem(tmp_path, gate, use, is_adopted):
    script = f"d=$TMPDIR/d; mkdir $d; cat a b | split -b 2 - $d/; {use} > out; rm -r $d"
    reducer = Reducer(tmp_path, script)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        reducer.popen["env"] = {**os.environ, "TMPDIR": folder}
        reducer.early(gate).compare_with_plain(gate)
    if is_adopted:
        assert_adopted(reducer)


@pytest.mark.parametrize("name", ["SLURM_CPUS_ON_NODE", "SLURM_MEM_PER_NODE", "PBS_NP"])
def test_tool_sees_the_resources_of_the_task_itself(tmp_path, name):
    reducer = Reducer(tmp_path, f"cat a b > out; echo ${name}")
    reducer.popen["env"] = {**os.environ, name: "1"}
    assert reducer.early().finish(env={**os.environ, name: "8"}).stdout == b"8\n"


def test_tool_sees_the_cores_of_the_task_itself(tmp_path):
    reducer = Reducer(tmp_path, "cat a b > all; split -n $(nproc) all part.")
    reducer.start("ptrace", prefix=["taskset", "-c", str(min(os.sched_getaffinity(0)))])
    reducer.serve()
    reducer.compare_with_plain("ptrace")


@every_gate
def test_next_task_unpacks_no_file_from_the_future(tmp_path, gate):
    reducer = Reducer(tmp_path, "cat a b > all; tar cf out all; rm all").early(gate)
    reducer.finish()
    next_task = subprocess.run(["tar", "xf", "out"], cwd=reducer.work, capture_output=True)
    assert (next_task.returncode, next_task.stderr) == (0, b"")


@pytest.mark.parametrize("exists", [True, False])
def test_output_keeps_its_group_with_the_spool_on_another_filesystem(tmp_path, exists):
    need_root()
    reducer = Reducer(tmp_path, "cat a b > out" + "; chgrp 1234 out" * (not exists))
    if exists:
        (reducer.work / "out").touch()
        os.chown(reducer.work / "out", -1, 1234)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        reducer.spool = Spool(f"{folder}/spool")
        reducer.early().finish()
        assert_adopted(reducer)
    assert (reducer.work / "out").stat().st_gid == 1234


@every_gate
@pytest.mark.parametrize(
    "command",
    [
        ["perl", "-e", 'for (".", "x" x 300) { mkdir $_; print $! } print `cat a b`'],
        "cat a b; df --output=source,fstype,target .",
    ],
    ids=["mkdir", "mounts"],
)
def test_answer_is_that_of_a_plain_run(tmp_path, gate, command):
    reducer = Reducer(tmp_path, command)
    reducer.early(gate).compare_with_plain(gate)
    assert_adopted(reducer)


@every_gate
def test_seek_in_a_copy_of_stdout_is_not_taken_for_one_in_a_pipe(tmp_path, gate):
    command = python("""
        import os, zipfile
        with zipfile.ZipFile(os.fdopen(os.dup(1), "wb"), "w") as archive:
            archive.write("b")""")
    Reducer(tmp_path, command).early(gate).compare_with_plain(gate)


@every_gate
def test_python_script_beside_an_input_that_turns_out_to_be_a_directory(tmp_path, gate):
    reducer = Reducer(tmp_path, [sys.executable, "merge.py"])
    (reducer.work / "merge.py").write_text("import json, os; print(os.listdir('b'))")
    (reducer.store / "b").unlink()
    (reducer.store / "b").mkdir()
    reducer.early(gate).compare_with_plain(gate)
    assert_adopted(reducer)
