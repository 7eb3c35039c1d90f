"""From the early run to the task, with the real gate. A few lines of shell stand in for the JVM."""

import bz2
import gzip
import hashlib
import lzma
import shlex
import subprocess
import sys
import time
import zlib
from pathlib import Path

import pytest

from tests.cluster.support import eventually
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.engines.nextflow import path_leaks
from wfxform_wrapper.engines.nextflow.commands import hook
from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.engines.nextflow.launch import LocalLaunch
from wfxform_wrapper.engines.nextflow.task_files import read_task
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol.job import inherited_environment

TOKEN = "e" * 30
RUNNER = """\
#!/bin/bash{header}
### name: '{name}'
set -e
NXF_ENTRY=nxf_main
nxf_launch() {{
    /bin/bash -ue {directory}/.command.sh
}}
nxf_stage() {{
    true
{links}
}}
nxf_main() {{
    NXF_SCRATCH=''
    touch {directory}/.command.begin
    set +u
{before}
    set -u
    export NXF_TASK_WORKDIR="$PWD"
    nxf_stage
    set +e
    nxf_launch
}}
$NXF_ENTRY
"""
PYTHON = f"{shlex.quote(sys.executable)} -I -S"
PACK = "sys.stdout.buffer.write(zlib.compress({}.encode()))"


def write_task(work, digit, name, script="", before="", inputs=(), header=""):
    directory = work / (digit * 2) / (digit * 30)
    directory.mkdir(parents=True)
    links = "\n".join(f"    ln -s {source} {source.name}" for source in inputs)
    runner = RUNNER.format(
        header=header, name=name, directory=directory, links=links, before=before
    )
    (directory / ".command.run").write_text(runner)
    (directory / ".command.sh").write_text(f"#!/bin/bash -ue\n{script}\n")
    return directory


def run_task(directory):
    command = ["/bin/bash", "-ue", ".command.run"]
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 100}
    done = subprocess.run(command, cwd=directory, env=inherited_environment(), **options)
    assert done.returncode == 0, done.stderr


def hand_over(tmp_path, script, before="", activation=""):
    """Run a task early and then really. Returns its directory, and the reason if not adopted."""
    run = tmp_path / "wf" / "run.1"
    run.mkdir(parents=True)
    set_up = f"{hook(str(run), shlex.join(command_prefix()))}{before}\n{activation}"
    directory = write_task(tmp_path, "a", "GATHER", script, set_up)
    early_dir = EarlyDirectory(str(run), TOKEN)
    launch = LocalLaunch(early_dir.create(read_task(str(directory)), [], command_prefix(), 60))
    try:
        eventually(lambda: not launch.is_running(), "the end of the early run")
    finally:
        launch.end()
    run_task(directory)
    outcome = early_dir.spool.outcome()
    return directory, "" if outcome.adopted else outcome.reason


def hand_over_link(tmp_path, script, mode="symlink", is_released=True, scratch=False):
    """The same with an input b.txt, whose producer is in the reducer's own folder."""
    run, source = tmp_path / "wf" / "run.1", tmp_path / "aa" / ("b" * 30) / "b.txt"
    deep = tmp_path / "one" / "two" / "scratch"
    for folder in run, source.parent, deep:
        folder.mkdir(parents=True)
    source.write_text("b\n")
    link = Path("..", source.parent.name, "b.txt") if mode == "rellink" else source
    set_up = hook(str(run), shlex.join(command_prefix()))
    directory = write_task(tmp_path, "a", "GATHER", script, set_up, [link])
    if scratch:
        runner = (directory / ".command.run").read_text().replace("SCRATCH=''", "SCRATCH=")
        (directory / ".command.run").write_text(
            runner.replace("    export NXF", f"cd {deep}; export NXF")
        )
    early_dir = EarlyDirectory(str(run), TOKEN)
    control = early_dir.create(read_task(str(directory)), ["b.txt"], command_prefix(), 60)
    if is_released:
        early_dir.release({"b.txt": str(source)}, mode)
    launch = LocalLaunch(control)
    try:
        eventually(early_dir.spool.sandbox(0).gate, "the start of the early run")
        run_task(directory)
    finally:
        launch.end()
    outcome = early_dir.spool.outcome()
    return deep if scratch else directory, "" if outcome.adopted else outcome.reason


def test_a_before_script_gives_the_early_run_its_variables_functions_and_limits(tmp_path):
    before = """export A='1 "2' B=$(echo b); unset HOME; umask 027; ulimit -S -n 99
    nxf_module_load() { export LOADED=$1; }"""
    script = 'echo "$A $B ${HOME:-none} $(umask) $(ulimit -n) $LOADED" > out'
    directory, reason = hand_over(tmp_path, script, before, "    nxf_module_load tool")
    assert reason == ""
    assert (directory / "out").read_text() == '1 "2 b none 0027 99 tool\n'


@pytest.mark.parametrize("template", ["echo once >> {}", "set -u\necho once >> {}\nset +u"])
def test_a_before_script_writes_once(tmp_path, template):
    _, reason = hand_over(tmp_path, "true", template.format(tmp_path / "count"))
    assert (tmp_path / "count").read_text() == "once\n"
    assert reason.startswith(
        "its beforeScript or environment cannot be set up early: the tool would write to"
    )


@pytest.mark.parametrize(
    ("before", "is_adopted", "lines"),
    [(": >> {}", True, 1), ("echo more >> {}", False, 2), ("echo more >> {} || true", False, 2)],
)
def test_a_before_script_may_open_a_file_for_writing_and_not_change_it(
    tmp_path, before, is_adopted, lines
):
    (record := tmp_path / "record").write_text("first\n")
    directory, reason = hand_over(tmp_path, f"cat {record} > out", before.format(record))
    assert (not reason) == is_adopted, reason
    assert (directory / "out").read_text() == record.read_text()
    assert record.read_text().count("\n") == lines


def test_a_tool_never_lacks_the_temporary_directory_that_its_before_script_made(tmp_path):
    before = "export TMPDIR=$(mktemp -d)"
    script = '(echo kept > "$TMPDIR/x"; cat "$TMPDIR/x"; rm -r "$TMPDIR") > out || true'
    directory, reason = hand_over(tmp_path, script, before)
    assert (directory / "out").read_text() == "kept\n"
    assert "it makes" in reason


@pytest.mark.parametrize(
    "tool",
    [
        f"{PYTHON} -c 'import os, sys, zlib; {PACK.format('os.getcwd()')}'",
        f"""{PYTHON} -c 'import os, sys, zlib; {PACK.format('os.readlink("/proc/self/cwd")')}'""",
        f"""{PYTHON} -c 'import os, sys, zlib; {PACK.format('os.environ["PWD"]')}'""",
        f"pwd | {PYTHON} -c 'import sys, zlib; {PACK.format('input()')}'",
        f"realpath . | {PYTHON} -c 'import sys, zlib; {PACK.format('input()')}'",
    ],
    ids=["getcwd", "proc", "variable", "shell", "program"],
)
def test_a_path_in_a_format_that_cannot_be_searched_is_the_tasks_own(tmp_path, tool):
    (tmp_path / "tool").write_text(tool)
    directory, reason = hand_over(tmp_path, f"sh {tmp_path}/tool > out")
    assert zlib.decompress((directory / "out").read_bytes()).decode() == str(directory)
    assert reason.endswith("asked for it")


@pytest.mark.parametrize(
    "tool",
    [
        "realpath . | tr -d '\\n' | md5sum | cut -c1-32",
        f"{PYTHON} -c 'import hashlib, os; print(hashlib.md5(os.getcwdb()).hexdigest())'",
    ],
    ids=["shell", "python"],
)
def test_a_digest_of_the_path_is_the_tasks_own(tmp_path, tool):
    directory, reason = hand_over(tmp_path, f"{tool} > out")
    assert (directory / "out").read_text().strip() == hashlib.md5(bytes(directory)).hexdigest()
    assert reason.endswith("asked for it")


@pytest.mark.parametrize(
    "script",
    [
        r"printf '\0\377' | cat > out",
        "busybox sh -c 'busybox seq 9 | busybox gzip > out'",
        "echo 'import sys; print(sys.argv[1])' > a.py; /usr/bin/python3 a.py word > out",
    ],
    ids=["cat", "busybox", "python"],
)
def test_a_tool_whose_code_never_asks_where_it_is_is_adopted(tmp_path, script):
    assert hand_over(tmp_path, script)[1] == ""


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_a_path_that_an_interpreter_has_let_out_is_found(tmp_path, pack):
    (tmp_path / "out").write_bytes(pack(b"text" * 99) + pack(TOKEN.encode()))
    with pytest.raises(Discard, match='is in its output "out"'):
        path_leaks.PathLeaks(TOKEN, "").check(str(tmp_path), [])


@pytest.mark.parametrize("is_released", [True, False], ids=["released", "last"])
@pytest.mark.parametrize(
    ("tool", "expected", "reason"),
    [
        ("cat", "b\n", ""),
        ("readlink", f"../{'b' * 30}/b.txt\n", 'the link "b.txt" changed since the early run'),
        ("stat -c %s", "39\n", 'the link "b.txt" changed since the early run'),
    ],
    ids=["cat", "readlink", "stat"],
)
def test_a_relative_link_may_be_spelt_otherwise_unless_the_tool_looks(
    tmp_path, is_released, tool, expected, reason
):
    """One producer in 256 shares the reducer's folder, and its `rellink` is then shorter."""
    directory, found = hand_over_link(tmp_path, f"{tool} b.txt > out", "rellink", is_released)
    assert ((directory / "out").read_text(), found) == (expected, reason)


@pytest.mark.parametrize(
    "listing",
    [
        "ls -tr {a,b,c}.txt",
        "busybox stat -c '%y %n' {a,b,c}.txt | sort | cut -d' ' -f4",
        "find {a,b,c}.txt -printf '%C@ %p\\n' | sort -n | cut -d' ' -f2",
        f"{PYTHON} -c 'import os, sys; print(*sorted(sys.argv[1:], key="
        "lambda name: os.lstat(name).st_mtime_ns))' {a,b,c}.txt",
    ],
    ids=["ls", "busybox", "find", "lstat"],
)
def test_links_are_dated_in_the_order_of_staging_and_not_of_arrival(tmp_path, listing):
    run, producer = tmp_path / "wf" / "run.1", tmp_path / "bb" / ("b" * 30)
    sources = [producer / f"{name}.txt" for name in "bca"]
    for folder in run, producer:
        folder.mkdir(parents=True)
    set_up = hook(str(run), shlex.join(command_prefix()))
    directory = write_task(tmp_path, "a", "GATHER", f"cat $({listing}) > out", set_up, sources)
    early_dir = EarlyDirectory(str(run), TOKEN)
    names = [source.name for source in sources]
    control = early_dir.create(read_task(str(directory)), names, command_prefix(), 60)
    for source in reversed(sources):
        source.write_text(source.stem)
        early_dir.release({source.name: str(source)}, "symlink")
        time.sleep(0.02)
    launch = LocalLaunch(control)
    eventually(lambda: not launch.is_running(), "the end of the early run")
    run_task(directory)
    assert early_dir.spool.outcome().adopted, early_dir.spool.outcome().reason
    assert (directory / "out").read_text() == "bca"


@pytest.mark.parametrize(
    "tool", ["ln -sr b.txt out", "cd . && ln -s $(realpath --relative-to=. b.txt) out"]
)
@pytest.mark.parametrize("scratch", [False, True])
def test_a_way_to_an_input_leads_there_from_the_tasks_own_directory(tmp_path, tool, scratch):
    directory, reason = hand_over_link(tmp_path, tool, scratch=scratch)
    assert (directory / "out").read_text() == "b\n"
    assert reason.endswith("asked for it")


def test_a_tool_that_never_asks_where_it_is_may_write_a_relative_path_under_scratch(tmp_path):
    (tmp_path / "text").write_text("../x")
    directory, reason = hand_over_link(tmp_path, f"cat {tmp_path}/text b.txt > out", scratch=True)
    assert ((directory / "out").read_text(), reason) == ("../xb\n", "")


@pytest.mark.parametrize("wrapper", ["/no/such/wrapper", "false"])
def test_a_task_runs_plainly_where_the_wrapper_is_missing_or_broken(tmp_path, wrapper):
    directory = write_task(tmp_path, "a", "GATHER", "echo > out", hook(str(tmp_path), wrapper))
    run_task(directory)
    assert (directory / "out").exists()
