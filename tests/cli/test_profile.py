import json
import os
import shutil
import signal
import site
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from tests.profiling.support import SIZES, read, work_in
from tests.support import ROOT, unavailable, wfxform, wfxform_json
from wfxform.formats.profile import read_profiles
from wfxform.model.matching import profile_for
from wfxform.model.workflow import Task
from wfxform_workflows.builder import Builder

SLOW_CAT = ["sh", "-c", 'for f; do sleep 0.3; cat "$f"; done > out', "sh", "a", "b", "c"]
FILES = ["--input=a", "b", "--input", "c", "--output", "out"]


@pytest.fixture
def work(tmp_path):
    return work_in(tmp_path)


def test_one_command_gives_its_outputs_a_verdict_and_a_profile(work):
    options = ["-o", "../p", "--name", "join", "--tool-version", "1.10", *FILES]
    [verdict] = wfxform_json("profile", *options, "--", *SLOW_CAT, cwd=work)["verdicts"]
    assert (verdict["name"], verdict["eligible"]) == ("join", True)
    assert (work / "out").stat().st_size == sum(SIZES.values())
    [found] = read_profiles(work.parent / "p")
    assert (found.reason, found.tool_version) == (verdict["reason"], "1.10")


@pytest.mark.parametrize(
    ("code", "words"),
    [("exit 3", "status 3"), ("kill -9 $$", "status 137"), ("true", "did not write 'out'")],
)
def test_a_failing_command_is_status_1_and_no_profile(work, code, words):
    command = ["sh", "-c", f"echo oops >&2; {code}"]
    done = wfxform("profile", "-o", "p", *FILES, "--", *command, cwd=work)
    assert (done.returncode, done.stderr.splitlines()[0]) == (1, "oops")
    assert words in done.stderr
    assert not (work / "p").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-o p --input a missing -- touch ran", "missing: this input does not exist"),
        ("-o p --input a -- no-such-tool", "no such program"),
        ("-o a/p --input a -- touch ran", "no directory that profiles can be written to"),
        ("-o p --input a --stdout ./a -- touch ran", "--stdout would replace"),
        ("-o p -- touch ran", "--input"),
        ("-o p --slots 2 --input a -- touch ran", "either a workflow"),
        ("-o p missing.yml", "missing.yml"),
    ],
)
def test_bad_input_is_one_line_before_anything_runs(work, line, words):
    done = wfxform("profile", *line.split(), cwd=work)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr
    assert {path.name: path.stat().st_size for path in work.iterdir()} == SIZES


def test_the_command_sees_its_own_environment_whatever_that_does_to_python(work):
    (work / "psutil.py").write_text("raise SystemExit('the wrong psutil')")
    environment = {"PATH": os.environ["PATH"], "ODD": "a\nb", "PYTHONSAFEPATH": "1"}
    options = ["-o", "p", "--input", "a", "--stdout", "seen", "--", "env", "-0"]
    wfxform_json("profile", *options, cwd=work, env=environment | {"LC_CTYPE": "C.UTF-8"})
    seen = dict(entry.split("=", 1) for entry in (work / "seen").read_text().split("\0")[:-1])
    assert seen == environment | {"LC_CTYPE": "C.UTF-8"}


def test_no_environment_value_gets_into_a_profile_and_it_still_matches(tmp_path):
    secrets = {"TOKEN": "swordfish", "DATA": "patient-7", "CACHE": str(tmp_path / "private")}
    work = work_in(tmp_path, {"patient-7/a": 5, "../private/x": 0})
    script = work / "tool"
    script.write_text('#!/bin/sh\ncat "$DATA/a" > "$TOKEN.out"; echo > "$CACHE/x"\n')
    script.chmod(0o755)
    arguments = ("swordfish", "--swordfish", "--key=swordfish", "patient-7/a")
    options = ["-o", "p", "--input", "patient-7/a", "--", script, *arguments]
    wfxform_json("profile", *options, cwd=work, env=os.environ | secrets)
    [path] = (work / "p").iterdir()
    assert not [value for value in secrets.values() if value in path.name + path.read_text()]
    [found] = read_profiles(path)
    assert read(found) == [("${DATA}/a", 5)]
    assert 'writes to "${CACHE}/x"' in found.reason
    assert profile_for(Task("t", "tool", arguments=arguments), [found], exact=True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_command_ends_with_the_profiler(work, number):
    command = ["sh", "-c", "echo $$ > draft; mv draft pid; exec sleep 60"]
    words = [sys.executable, "-m", "wfxform", "profile", "-o", "p", "--input", "a", "--", *command]
    with subprocess.Popen(
        words,
        cwd=work,
        env=os.environ | {"TMPDIR": str(work.parent)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as profiler:
        deadline = time.monotonic() + 120
        while not (work / "pid").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        tool = psutil.Process(int((work / "pid").read_text()))
        profiler.send_signal(number)
        deadline = time.monotonic() + 30
    with pytest.raises(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            if tool.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(tool.pid)
            time.sleep(0.01)
    assert not (work / "p").exists()


def test_it_needs_no_root_and_finds_itself_through_pythonpath():
    user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    name = "python{}.{}".format(*sys.version_info)
    for interpreter in filter(None, (sys.executable, shutil.which(name, path=os.defpath))):
        try:
            subprocess.run([interpreter, "-c", ""], check=True, timeout=30, **user)
            break
        except (PermissionError, subprocess.CalledProcessError):
            continue
    else:
        unavailable(f"no {name} that another user may run")
    places = [*site.getsitepackages(), ROOT, ROOT / "wrapper"]
    with TemporaryDirectory() as root:
        work = work_in(Path(root))
        for folder in (work, work.parent):
            folder.chmod(0o777)
        done = subprocess.run(
            [interpreter, "-m", "wfxform", "profile", "--json", "-o", "p", *FILES, "--", *SLOW_CAT],
            cwd=work,
            env={"PATH": os.defpath, "PYTHONPATH": os.pathsep.join(map(str, places))},
            capture_output=True,
            timeout=60,
            **user,
        )
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["verdicts"][0]["eligible"]
        assert (work / "out").stat().st_uid != 0
        assert read(read_profiles(work / "p")[0]) == list(SIZES.items())


def shell_workflow(directory, count, last="sleep 1.5"):
    """One task type makes the parts, and gathers them in two ways."""
    builder = Builder("shell", directory, {"sh": shutil.which("sh")})
    parts = [f"part{n}" for n in range(count)]
    for part in parts:
        builder.add_job("sh", ["-c", f"seq 1000 > {part}"], label=part, writes=[part])
    gathers = {
        "join": "; ".join(f"cat {part} >> join; sleep 0.15" for part in parts),
        "sort": f"sort {' '.join(parts)} > sort; {last}",
    }
    for label, code in gathers.items():
        builder.add_job("sh", ["-c", code], label=label, reads=parts, results=[label])
    return builder.write()


def test_each_use_of_one_task_type_has_its_own_verdict_at_any_size(tmp_path):
    done = wfxform("profile", shell_workflow(tmp_path / "small", 3), "-o", tmp_path / "p")
    assert [line.split(", and")[0].split(" in its")[0] for line in done.stdout.splitlines()] == [
        "sh seq -c         not eligible  reads nothing that another task writes",
        "sh cat sleep -c   eligible      reads its 3 inputs in argument order",
        "sh sort sleep -c  not eligible  checks that all 3 inputs exist",
    ]
    large = shell_workflow(tmp_path / "large", 100)
    plan = wfxform_json("transform", large, "--profiles", tmp_path / "p", "-o", tmp_path / "t.yml")
    assert plan["split"] == ["sh_join"]
    assert [(k["task"], k["reason"][:11]) for k in plan["kept"]] == [("sh_sort", "checks that")]


def test_a_failing_workflow_writes_no_profile_and_can_be_profiled_again_in_place(tmp_path):
    options = ["-o", tmp_path / "p", "--dir", tmp_path / "run"]
    failure = wfxform_json("profile", shell_workflow(tmp_path, 2, "false"), *options, status=1)
    assert "sh_sort" in failure["error"]
    assert not (tmp_path / "p").exists()
    verdicts = wfxform_json("profile", shell_workflow(tmp_path, 2), *options)["verdicts"]
    assert [verdict["eligible"] for verdict in verdicts] == [False, True, False]
