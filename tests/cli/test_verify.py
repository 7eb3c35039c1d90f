import signal
import subprocess
import sys

import pytest

from tests.engines.support import eventually, job, shell, survivors, write_workflow
from tests.support import wfxform, wfxform_json
from tests.wrapper.support import need_gate, snapshot

# No gate hides that a process is traced, so this tool really does differ because of wfxform.
TELLS = "grep -c 'TracerPid:.0$' /proc/self/status || :"
FEW = ("--shuffles", 0)


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in "abc":
        (folder / name).write_text(name * 5000)
    return folder


def verdicts(check):
    return {output["name"]: output["verdict"] for output in check["outputs"]}


def gather(folder, script, writes=("out",)):
    producers = [shell(f"make-{n}", f"seq 500 > {n}", keeps=[n]) for n in "ab"]
    return write_workflow(folder, *producers, shell("join", script, reads="ab", writes=writes))


@pytest.mark.parametrize("gate", ["ptrace", "fuse"])
def test_a_sound_command_is_identical_and_adopted_in_every_order(home, gate):
    need_gate(gate)
    odd = "d/it's 50%\né"
    (home / "d").mkdir()
    (home / odd).write_text("odd")
    (home / "out").write_text("the user's own result")
    (home / "pack.sh").write_text('tar cf out "$@"; wc -c')
    before = snapshot(home)
    files = ("--input", "a", "b", odd, "--stdin", "c", "--output", "out")
    command = ("sh", "pack.sh", "b", odd, "a")
    found = wfxform_json("verify", "--gate", gate, *files, "--", *command, cwd=home)
    [check] = found["checks"]
    assert (found["verdict"], found["identical"], check["plain_runs"]) == ("identical", True, 2)
    assert [(run["adopted"], run["gate"]) for run in check["early_runs"]] == [(True, gate)] * 7
    assert snapshot(home) == before


def test_each_output_gets_its_own_of_the_three_answers(home, tmp_path):
    script = f"cat a b > same; date +%s > time; ({TELLS}) > ours"
    files = ("--input", "a", "b", "--output", "same", "time", "ours", "typo")
    options = (*FEW, "--gate", "ptrace", "--dir", tmp_path / "kept")
    done = wfxform("verify", *options, *files, "--", "sh", "-c", script, cwd=home)
    said = dict(line.split(None, 1) for line in done.stdout.splitlines() if line)
    assert done.returncode == 1
    assert (said["same"], said["time"]) == ("identical", "differs also between plain runs")
    assert said["ours"].startswith("DIFFERS BECAUSE OF WFXFORM (read order; ")
    assert said["typo"] == "identical, in that no run wrote it"
    assert said["Adopted"] == "in 5 of 5 orders (ptrace gate)."
    evidence = tmp_path / "kept/kept/command"
    assert [(evidence / r / "work/ours").read_text() for r in ("plain-1", "reverse")] == [
        "1\n",
        "0\n",
    ]


def test_streams_and_undeclared_files_are_compared_too(home):
    script = f"cat a; {TELLS}; mkdir logs; ({TELLS}) > logs/extra"
    command = ("--input", "a", "--", "sh", "-c", script)
    found = wfxform_json("verify", *FEW, "--gate", "ptrace", *command, cwd=home, status=1)
    assert verdicts(found["checks"][0]) == {
        "(stdout)": "ours",
        "(stderr)": "identical",
        "(other files)": "ours",
        "(status)": "identical",
    }


def test_a_tool_that_destroys_its_inputs_gets_copies_and_is_never_adopted(home):
    before = snapshot(home)
    done = wfxform("verify", *FEW, "--input", "a", "b", "--", "rm", "a", "b", cwd=home)
    assert (done.returncode, snapshot(home)) == (0, before)
    assert "Adopted in 0 of 5 orders" in done.stdout
    assert 'the tool would change its input "a"' in done.stdout
    assert "it gains nothing" in done.stdout


def test_a_directory_is_an_input_like_any_other(home):
    (home / "d/e").mkdir(parents=True)
    (home / "d/e/f").write_text("deep")
    files = ("--input", "d/", "d/e/f", "./a", "--output", "out")
    found = wfxform_json("verify", *FEW, *files, "--", "tar", "cf", "out", "a", "d", cwd=home)
    assert (found["verdict"], found["checks"][0]["adopted"]) == ("identical", 5)


@pytest.mark.parametrize(("flags", "whole"), [((), "unsteady"), (["--by-content"], "identical")])
def test_a_reducer_is_judged_on_fixed_inputs_whatever_varies_upstream(tmp_path, flags, whole):
    workflow = gather(tmp_path, "tar czf out a b")
    found = wfxform_json("verify", workflow, "--split", "join", *FEW, *flags)
    reducer, everything = found["checks"]
    assert (reducer["task"], verdicts(reducer)["out"]) == ("join", "identical")
    assert reducer["adopted"] == 5
    assert (everything["task"], verdicts(everything)["out"]) == (None, whole)
    assert [run["order"] for run in everything["early_runs"]] == ["join"]
    assert list(tmp_path.iterdir()) == [workflow]


def test_a_transformed_workflow_is_verified_as_it_is(tmp_path):
    workflow = gather(tmp_path, f"cat a b > out; ({TELLS}) > ours", writes=["out", "ours"])
    wfxform_json("transform", workflow, "--split", "join", "-o", tmp_path / "new.yml")
    found = wfxform_json("verify", tmp_path / "new.yml", "--gate", "ptrace", *FEW, status=1)
    assert verdicts(found["checks"][0]).items() >= {"out": "identical", "ours": "ours"}.items()


def test_one_task_runs_without_the_rest_of_its_workflow(tmp_path, home):
    workflow = write_workflow(
        tmp_path,
        job("copy", "cp", "a", "copy", reads=["a"], keeps=["copy"]),
        job("join", "cat", "b", "copy", reads=["b", "copy"], writes=["out"], stdout="out"),
        job("broken", "false", reads=["out"]),
    )
    found = wfxform_json("verify", workflow, "--task", "join", "--input-dir", home, *FEW)
    [check] = found["checks"]
    assert (found["verdict"], check["adopted"]) == ("identical", 5)
    assert list(verdicts(check)) == ["out", "(stderr)", "(other files)", "(status)"]


def test_a_plain_run_that_fails_is_shown_and_proves_nothing(home):
    done = wfxform("verify", "--input", "a", "--", "sh", "-c", "echo oh no >&2; exit 3", cwd=home)
    assert (done.returncode, done.stdout) == (1, "")
    assert "status 3 in a plain run" in done.stderr
    assert "oh no" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "give either"),
        ("-- cat a", "--input"),
        ("--input nothing -- cat", "nothing: this input does not exist"),
        ("--input a -- no-such-tool", "no such program"),
        ("--input a --output HOME/out -- cat a", "not inside the working directory"),
        ("--input ../home/a -- cat", "not inside the working directory"),
        ("--input a -- cp a HOME/b", "leads into the current directory"),
        ("--input a -- tar -CHOME -xf a", "leads into the current directory"),
        ("--input a --split x -- cat a", "takes none of the options"),
        ("--input a --dir . -- cat a", "not an empty directory"),
        ("workflow.yml", "nothing to verify"),
        ("workflow.yml --task nobody", "no job has that id"),
        ("workflow.yml --task make-a", "nothing holds it back"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(home, arguments, words):
    gather(home, "cat a b > out")
    before = snapshot(home)
    done = wfxform("verify", *arguments.replace("HOME", str(home)).split(), cwd=home)
    assert (done.returncode, done.stderr.count("\n"), snapshot(home)) == (2, 1, before)
    assert words in done.stderr


def test_term_during_an_early_run_leaves_nothing(home, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    script = "cat a; grep -q 'TracerPid:.0$' /proc/self/status || sleep 600; cat b"
    arguments = ["verify", "--gate", "ptrace", "--input", "a", "b", "--", "sh", "-c", script]
    with subprocess.Popen([sys.executable, "-m", "wfxform", *arguments], cwd=home) as process:
        try:
            eventually(lambda: ["sleep", "600"] in survivors(tmp_path / "tmp"))
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 130
    assert (survivors(tmp_path / "tmp"), list((tmp_path / "tmp").iterdir())) == ([], [])


@pytest.mark.parametrize("form", ["command", "workflow"])
def test_no_run_writes_by_an_absolute_path(home, tmp_path, form):
    log = tmp_path / "log"
    log.write_text("mine")
    script = f"cat a b > out; echo more >> {log}"
    if form == "command":
        words = ("--input", "a", "b", "--output", "out", "--", "sh", "-c", script)
    else:
        words = (gather(tmp_path, script), "--split", "join")
    done = wfxform("verify", *FEW, "--json", *words, cwd=home)
    assert '"identical": true' in done.stdout.replace('":t', '": t'), done.stderr
    assert log.read_text() == "mine"
