"""No command loses or exposes a user's file. Every option that names a place to write is tried."""

import os
import shutil
import stat
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from tests.cli.test_label import NODES
from tests.cli.test_simulate_batch import DAX, SACCT
from tests.engines.nextflow.support import PIPELINES
from tests.engines.support import job, shell, write_workflow
from tests.planner.shapes import profile
from tests.report.traces import original
from tests.support import require, wfxform
from wfxform.cli.main import main
from wfxform.formats.profile import read_profiles, write_profile
from wfxform.formats.trace import write_trace
from wfxform.model.matching import profile_for
from wfxform.model.workflow import FileUse, Task
from wfxform_workflows.nextflow import generate

# Options whose files are only read. `verify` and `doctor` work on copies and in folders of their
# own, and a declared `--output` is written by the user's own command.
NOT_WRITTEN = set(
    "--cluster --dag --from --history --input --input-dir --labels --nodes --profiles --queue "
    "--ready --runtimes --scripts --site-config --sky --slurm-conf --stdin --weights --wrapper "
    "--interpreter --conf --kubeconfig --secret-file --work-dir --other-node".split()
)
NOT_WRITTEN_BY = {"profile --output", "verify --output", "doctor --dir", "benchmark --scratch"}
NOT_WRITTEN_BY.add("serve --dir")  # It needs a cluster, so tests/engines/kubernetes tries it.
TRAINING = "-o out --rounds 1"
# The rest of a command that writes `out`, or the file in it that follows; and an input, if any.
REFUSING = {
    "transform -o": ("workflow.yml -o out", "out", "workflow.yml"),
    "transform -o DIR": ("main.nf -o out", "out/early.config", "main.nf"),
    "convert -o": ("two.xml --to pegasus -o out", "out", "two.xml"),
    "advise -o": ("trace.json -o out.html", "out.html", "trace.json"),
    "report -o": ("trace.json -o out.json", "out.json", "trace.json"),
    "report --csv": ("trace.json -o r.html --csv out", "out", "trace.json"),
    "report --perfetto": ("trace.json -o r.html --perfetto out", "out", "trace.json"),
    "label -o": ("--nodes nodes.yml -o out", "out/jobs-slurm.txt", "nodes.yml"),
    "benchmark -o": ("--seconds 0.01 --name here -o out", "out", None),
    "zipapp -o": ("-o out", "out", None),
    "workload -o": ("two.xml -o out", "out", "two.xml"),
    "workload --demand": ("two.xml --demand out", "out", "two.xml"),
    "simulate dag --trace": ("two.xml --machines 2 --trace out", "out/heft.json", "two.xml"),
    "simulate dag --save-learned": (
        "two.xml --machines 2 --strategy heft --save-learned out",
        "out",
        "two.xml",
    ),
    "simulate federated --trace": ("two.xml --workers 2 --trace out", "out/megha.json", "two.xml"),
    "simulate stages --trace": ("two.xml --trace out", "out/johnson.json", "two.xml"),
    "simulate batch --trace": (
        "sacct.txt --procs 2 --strategy fcfs --trace out.json",
        "out.json",
        "sacct.txt",
    ),
    "simulate batch --save-log": ("sacct.txt --procs 2 --save-log out", "out", "sacct.txt"),
    "simulate batch --explain": (
        "sacct.txt --procs 2 --strategy inspector --explain out",
        "out",
        "sacct.txt",
    ),
    "train stages -o": (TRAINING, "out", None),
    **{
        f"train {model} -o": (TRAINING, "out", None)
        for model in ("rlscheduler", "dras", "dras-dql", "inspector")
    },
}
# These leave the user's file where it is, or move it aside.
KEEPING = {
    "profile -o": ("-o out --input a -- cat a", "out/cat.yml"),
    "profile --stdout": ("-o p --input a --stdout out -- cat a", "out"),
    "profile --dir": ("workflow.yml -o p --dir out", "out/output/o"),
    "run --dir": ("workflow.yml --dir out", "out/output/o"),
    "verify --dir": ("--dir out --input a --output o -- cp a o", "out/run"),
    "demo --dir": ("--dir out", "out/workflow.yml"),
}
# Training takes long, and every model's weights go the same way.
QUICK = [case for case in REFUSING if not case.startswith("train") or "stages" in case]
WITH_INPUT = [case for case, (_, _, source) in REFUSING.items() if source]
NOTES = "a week of notes\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    texts = {"two.xml": DAX, "sacct.txt": SACCT, "nodes.yml": NODES, "a": "a\n"}
    for name, text in texts.items():
        Path(name).write_text(text)
    shutil.copyfile(PIPELINES / "shards/main.nf", "main.nf")
    write_workflow(tmp_path, shell("j", "echo result >o", writes="o"))
    write_trace(original(), tmp_path / "trace.json")
    umask = os.umask(0o022)
    yield
    os.umask(umask)


def call(case, *more):
    """Returns the status and stderr."""
    words = (REFUSING | KEEPING)[case][0]
    if "main.nf" in words:
        require("nextflow")
    words = [*case.partition(" -")[0].split(), *words.split(), *more]
    if case in KEEPING:
        done = wfxform(*words)
        return done.returncode, done.stderr
    done = CliRunner().invoke(main, words, catch_exceptions=False)
    return done.exit_code, done.stderr


def put(name, text=NOTES):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def readable_by_others():
    def is_open(path):
        return all(p.stat().st_mode & 0o044 for p in (path, *path.parents[:-1]))

    return {path: content for path, content in contents().items() if is_open(path)}


def path_options(command, name=""):
    if isinstance(command, click.Group):
        for word in command.list_commands(None):
            yield from path_options(command.get_command(None, word), f"{name}{word} ")
    for option in command.params:
        is_path = isinstance(option.type, click.Path | click.types.FuncParamType)
        is_shown_as_one = (option.metavar or "").startswith(("FILE", "DIR", "PATH"))
        if isinstance(option, click.Option) and (is_path or is_shown_as_one or "-o" in option.opts):
            yield name + option.opts[0]


def test_every_option_that_names_a_path_is_known_to_be_read_or_is_tried_here():
    written = {option for option in path_options(main) if option.split()[-1] not in NOT_WRITTEN}
    assert written - NOT_WRITTEN_BY == {case.removesuffix(" DIR") for case in REFUSING | KEEPING}


@pytest.mark.parametrize("case", REFUSING)
def test_a_file_of_notes_is_refused_and_nothing_is_written(case):
    path = put(REFUSING[case][1])
    before = contents()
    status, said = call(case)
    assert (status, said.startswith(str(path)) or f"/{path}" in said) == (2, True), said
    assert "--force" in said
    assert contents() == before


@pytest.mark.parametrize("case", QUICK)
def test_a_command_replaces_its_own_output_until_that_is_changed_or_read_only(case):
    path = put(REFUSING[case][1])
    assert call(case, "--force")[0] == 0
    assert stat.S_IMODE(path.stat().st_mode) & 0o666 == 0o644
    assert call(case)[0] == 0
    written = path.read_bytes()
    assert written != NOTES.encode()
    path.chmod(0o444)
    assert "is read-only" in call(case)[1]
    path.chmod(0o644)
    path.write_bytes(written + b" ")
    assert call(case)[0] == 2
    assert path.read_bytes() == written + b" "


@pytest.mark.parametrize("case", WITH_INPUT)
def test_an_input_is_never_replaced_even_by_force(case):
    _, name, source = REFUSING[case]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).symlink_to(Path(source).absolute())
    before = contents()
    status, said = call(case, "--force")
    assert (status, "is an input" in said) == (2, True), said
    assert contents() == before


@pytest.mark.parametrize("case", WITH_INPUT)
def test_an_output_is_no_more_readable_than_an_input(case):
    Path(REFUSING[case][2]).chmod(0o600)
    before = readable_by_others()
    assert call(case)[0] == 0
    assert readable_by_others() == before


@pytest.mark.parametrize("case", KEEPING)
def test_a_command_without_force_keeps_a_file_of_notes(case):
    put(KEEPING[case][1])
    assert call(case)[0] in (0, 2)
    assert NOTES.encode() in contents().values()


@pytest.mark.parametrize("case", list(KEEPING)[:4])
def test_an_edit_is_moved_aside_and_an_unchanged_output_is_not(case):
    assert call(case)[0] == 0
    status, said = call(case)
    assert (status, "Moved" in said) == (0, False)
    path = Path(KEEPING[case][1])
    edited = f"{path.read_text()}# mine\n"
    path.write_text(edited)
    status, said = call(case)
    assert (status, "Moved" in said, "mine" in path.read_text()) == (0, True, False)
    assert edited.encode() in contents().values()


def test_a_failed_command_leaves_the_file_for_its_stdout_unchanged():
    put("out")
    before = contents()
    done = wfxform(*"profile -o p --input a --stdout out -- cat a --no-such-flag".split())
    assert (done.returncode, contents()) == (1, before)


def test_a_profile_names_the_file_for_stdout_and_not_its_draft():
    assert wfxform(*"profile -o p --input a --stdout out -- cat a".split()).returncode == 0
    (found,) = read_profiles(Path("p"))
    assert [(file.file, file.written_bytes) for file in found.writes] == [("out", 2)]
    assert Path("out").read_text() == "a\n"


@pytest.mark.parametrize("private", ["data", "data/i"])
@pytest.mark.parametrize("command", ["run", "profile -o p", "verify --split j --shuffles 0"])
def test_what_is_made_of_private_data_stays_private(command, private):
    put("data/i", "swordfish")
    producer = shell("p", "cat i >a", reads="i", keeps="a")
    write_workflow(Path(), producer, shell("j", "cat a >o", reads="a", writes="o"))
    Path(private).chmod(0o700)
    done = wfxform(*command.split(), "workflow.yml", "--input-dir", "data", "--dir", "out")
    assert done.returncode == 0, done.stderr
    assert b"swordfish" not in readable_by_others().values()


def test_a_file_of_the_users_in_place_of_a_runs_trace_is_set_aside():
    assert call("run --dir")[0] == 0
    put("out/trace.json")
    assert call("run --dir")[0] == 0
    assert Path("out/set-aside/1/trace.json").read_text() == NOTES


@pytest.mark.parametrize("private", ["workflow.yml", "pegasus.properties"])
def test_a_password_in_a_private_file_stays_private(private):
    word = "swordfish" if private == "workflow.yml" else "public"
    write_workflow(Path(), job("j", "echo", word, writes="o", stdout="o"), job("k", "echo", word))
    put("pegasus.properties", f"pegasus.catalog.replica.db.password = {word[::-1]}\n")
    Path(private).chmod(0o600)
    before = readable_by_others()
    for words in (
        "transform workflow.yml -o there/early.yml",
        "run there/early.yml --dir run",
        "report run -o report.html",
        "profile workflow.yml -o profiles",
    ):
        assert wfxform(*words.split()).returncode == 0
    assert Path("there/pegasus.properties").exists()
    assert readable_by_others() == before


@pytest.mark.parametrize(
    "command",
    [
        ["./tool", "swordfish", "a"],
        ["./tool", "swordfish.py", "a"],
        ["./tool", "cat a # swordfish.sh"],
        ["sh", "tool", "swordfish", "a"],
        ["sh", "-c", "./tool swordfish a"],
        ["sh", "-c", "cat a; false && swordfish; true"],
        ["perl", "-e", "open F, 'a'; $swordfish"],
    ],
    ids=" ".join,
)
def test_a_profile_holds_no_argument_and_still_serves_its_command(command):
    put("tool", "#!/bin/sh\ncat a\n").chmod(0o755)
    done = wfxform("profile", "-o", "p", "--input", "a", "--", *command)
    (path,) = Path("p").iterdir()
    assert "swordfish" not in path.name + path.read_text() + done.stdout
    (found,) = read_profiles(path)
    task = Task("t", os.path.basename(command[0]), (FileUse("a"),), (), tuple(command[1:]))
    assert profile_for(task, [found], exact=True)
    other = tuple(word.replace("swordfish", "marlin") for word in command[1:])
    assert not profile_for(replace(task, arguments=other), [found])


def test_a_profile_that_spells_out_an_argument_is_read_until_it_is_taken_again():
    put("tool", "#!/bin/sh\ncat a\n").chmod(0o755)
    old = write_profile(profile("tool", flags=("swordfish",), reason="old"), Path("p"))
    task = Task("t", "tool", arguments=("swordfish",))
    assert profile_for(task, read_profiles(old.parent)).reason == "old"
    assert wfxform(*"profile -o p --input a -- ./tool swordfish".split()).returncode == 0
    (found,) = read_profiles(old.parent)
    assert profile_for(task, [found]).reason != "old"


def test_what_was_learned_is_extended_in_place():
    words = "simulate dag two.xml --machines 2 --strategy online-tarema --save-learned l.json"
    assert wfxform(*words.split()).returncode == 0
    text = Path("l.json").read_text()
    Path("l.json").write_text(f"{text}\n")
    assert wfxform(*words.split(), "--history", "l.json").returncode == 0
    assert Path("l.json").read_text().count("join") == 2 * text.count("join") > 0


@pytest.mark.parametrize("name", ["workflow.yml", "input/render.py", "main.nf"])
def test_an_example_moves_a_users_file_aside_and_replaces_its_own(name):
    put(f"out/{name}")
    for frames in (2, 3):
        generate(Path("out"), "animation", frames=frames)
    assert [path.read_text() for path in Path("out").rglob("*~")] == [NOTES]
