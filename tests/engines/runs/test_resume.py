import json
import os

import pytest

from tests.engines.support import catalog, job, ran, shell, write_workflow
from wfxform.api.run import run
from wfxform.model.errors import BadInput

CHAIN = {
    "1": job("1", "cp", "i", "a", reads="i", keeps="a"),
    "2": job("2", "cp", "a", "b", reads="a", keeps="b"),
    "3": job("3", "cp", "b", "o", reads="b", writes="o"),
    "aside": job("aside", "touch", "p", writes="p"),
}


@pytest.fixture
def again(tmp_path):
    """Run the chain, with some jobs replaced or (None) removed, and say which tasks ran."""
    (tmp_path / "i").write_text("one")

    def again(changes=None, sections=None, **options):
        jobs = filter(None, (CHAIN | (changes or {})).values())
        workflow = write_workflow(tmp_path, *jobs, **sections or {})
        return sorted(ran(run(workflow, tmp_path / "run", input_dir=tmp_path, **options)))

    return again


@pytest.mark.parametrize("cleanup", [False, True])
def test_a_finished_run_reruns_nothing_and_keeps_its_trace(again, tmp_path, cleanup):
    workflow = write_workflow(tmp_path, *CHAIN.values())
    first, second, third = (
        run(workflow, tmp_path / "run", input_dir=tmp_path, cleanup=cleanup) for _ in range(3)
    )
    assert first.spans == second.spans == third.spans
    assert sorted(third.reused) == sorted(CHAIN)
    assert (tmp_path / "run/output/o").read_text() == "one"


def test_a_mended_task_runs_after_the_reused_ones_and_keeps_the_old_log(again, tmp_path):
    again({"2": shell("2", "echo oops >&2; false", reads="a", keeps="b")})
    trace = run(write_workflow(tmp_path, *CHAIN.values()), tmp_path / "run", input_dir=tmp_path)
    spans = {span.task: span for span in trace.spans}
    assert ran(trace) == ["2", "3"]
    assert spans["1"].end_s <= spans["2"].start_s
    assert spans["2"].attempt == 2
    assert (tmp_path / "run/logs/2.1.err").read_text() == "oops\n"


@pytest.mark.parametrize(
    "second",
    [
        job("2", "cp", "-p", "a", "b", reads="a", keeps="b"),
        CHAIN["2"] | {"profiles": {"env": {"X": "1"}}},
        CHAIN["2"] | {"stdin": "a"},
    ],
    ids=["arguments", "environment", "stream"],
)
def test_a_changed_task_reruns_with_its_descendants(again, second):
    again()
    assert again({"2": second}) == ["2", "3"]


def test_a_changed_locale_reruns_everything_and_a_new_login_nothing(again, monkeypatch):
    again()
    monkeypatch.setenv("SSH_TTY", "/dev/pts/77")
    assert again() == []
    monkeypatch.setenv("LC_COLLATE", "POSIX")
    assert again() == sorted(CHAIN)


@pytest.mark.parametrize("cleanup", [False, True])
def test_a_changed_input_is_seen_even_with_its_old_size_and_mtime(again, tmp_path, cleanup):
    again(cleanup=cleanup)
    before = os.stat(tmp_path / "i")
    (tmp_path / "i").write_text("two")
    os.utime(tmp_path / "i", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert again(cleanup=cleanup) == ["1", "2", "3"]
    assert (tmp_path / "run/output/o").read_text() == "two"


@pytest.mark.parametrize("kind", ["installed", "stageable"])
def test_a_changed_program_reruns_its_tasks(again, tmp_path, kind):
    changes = {"2": job("2", "tool", reads="a", keeps="b", stdout="b")}
    sections = {"transformationCatalog": catalog("tool", tmp_path / "tool.sh", kind)}
    for word, expected in (("old", sorted(CHAIN)), ("newer", ["2", "3"])):
        (tmp_path / "tool.sh").write_text(f"#!/bin/sh\nprintf {word}\n")
        (tmp_path / "tool.sh").chmod(0o755)
        assert again(changes, sections) == expected
        assert (tmp_path / "run/output/o").read_text() == word


def test_a_damaged_output_is_made_again(again, tmp_path):
    again()
    (tmp_path / "run/work/b").write_text("")
    assert again() == ["2", "3"]
    assert (tmp_path / "run/output/o").read_text() == "one"


@pytest.mark.parametrize(("cleanup", "expected"), [(False, []), (True, ["1", "2", "3"])])
def test_a_deleted_result_comes_back(again, tmp_path, cleanup, expected):
    again(cleanup=cleanup)
    (tmp_path / "run/output/o").unlink()
    assert again(cleanup=cleanup) == expected
    assert (tmp_path / "run/output/o").read_text() == "one"


def test_cleanup_keeps_what_a_failed_task_needs(again):
    again({"3": job("3", "false", reads="b", writes="o")}, cleanup=True)
    assert again(cleanup=True) == ["3"]


def test_no_stale_result_is_left_when_the_rerun_fails(again, tmp_path):
    again()
    again({"2": job("2", "true", reads="a", keeps="b")})
    assert os.listdir(tmp_path / "run/output") == ["p"]


def set_aside(tmp_path):
    folder = tmp_path / "run/set-aside"
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_the_results_of_a_removed_job_are_set_aside(again, tmp_path):
    again()
    assert again({"aside": None}) == []
    assert os.listdir(tmp_path / "run/output") == ["o"]
    assert set_aside(tmp_path) == {"1/output/p": ""}


def test_a_rerun_replaces_its_own_results_and_a_failed_tasks_leavings(again, tmp_path):
    again()
    again({"2": shell("2", "echo half >b; false", reads="a", keeps="b")})
    (tmp_path / "i").write_text("two")
    again()
    assert (tmp_path / "run/output/o").read_text() == "two"
    assert set_aside(tmp_path) == {}


@pytest.mark.parametrize("cleanup", [False, True])
@pytest.mark.parametrize("is_in_place", [False, True])
def test_an_edited_result_is_set_aside(again, tmp_path, caplog, cleanup, is_in_place):
    again(cleanup=cleanup)
    result = tmp_path / "run/output/o"
    if not is_in_place:
        result.unlink()
    result.write_text("edited")
    again(cleanup=cleanup)
    assert result.read_text() == "one"
    assert set_aside(tmp_path)["1/output/o"] == "edited"
    assert f"{tmp_path}/run/set-aside/1" in caplog.text


def test_a_file_that_stands_in_for_a_failed_tasks_output_is_set_aside(again, tmp_path):
    again({"2": shell("2", "echo half >b; false", reads="a", keeps="b")})
    (tmp_path / "run/work/b").write_text("by hand")
    assert again() == ["2", "3"]
    assert set_aside(tmp_path) == {"1/work/b": "by hand"}


def test_what_a_failed_task_did_to_its_input_is_undone_when_the_task_is_removed(again, tmp_path):
    uses = [{"lfn": "b", "type": "inout", "stageOut": False}]
    again({"3": None, "more": shell("more", "printf X >>b; false", uses=uses)})
    again()
    assert (tmp_path / "run/output/o").read_text() == "one"


def test_the_results_for_other_samples_are_set_aside(again, tmp_path):
    again()
    (tmp_path / "more").mkdir()
    (tmp_path / "more/i").write_text("two")
    run(tmp_path / "workflow.yml", tmp_path / "run", input_dir=tmp_path / "more")
    assert (tmp_path / "run/output/o").read_text() == "two"
    assert set_aside(tmp_path)["1/output/o"] == "one"


@pytest.mark.parametrize("name", ["o", "other"])
def test_a_second_workflow_leaves_the_first_ones_results(tmp_path, name):
    for word, output in (("first", "o"), ("second", name)):
        task = shell("j", f"printf {word} | tee kept >{output}", writes=[output], keeps=["kept"])
        run(write_workflow(tmp_path, task).rename(tmp_path / f"{word}.yml"), tmp_path / "run")
    assert {p.name: p.read_text() for p in (tmp_path / "run/output").iterdir()} == {name: "second"}
    kept = set_aside(tmp_path)
    assert (kept["1/output/o"], kept["1/work/kept"]) == ("first", "first")
    assert "1/trace.json" in kept


@pytest.mark.parametrize(
    "command",
    [
        ["sh", "{lab}/step.sh"],
        ["sh", "../../my lab/step.sh"],
        ["sh", "-c", "sh '{lab}/step.sh' | cat"],
        ["sh", "-c", r"sh ~/my\ lab/step.sh"],
        ["sh", "-c", 'sh "$HOME/my lab/step.sh"'],
        ["sh", "-c", "cd '{lab}' && . ./step.sh"],
        ["sh", "-c", "cd '{lab}' && sh step.sh"],
        ["sh", "-c", "true; step.sh"],
        ["env", "SCRIPT={lab}/step.sh", "sh", "-c", 'sh "$SCRIPT"'],
        ["sh", "-c", 'sh "${{0#-f}}"', "-f{lab}/step.sh"],
    ],
    ids=" ".join,
)
def test_a_task_runs_again_when_a_file_that_it_names_changes(again, tmp_path, monkeypatch, command):
    script = tmp_path / "my lab/step.sh"
    script.parent.mkdir()
    script.touch(0o755)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{script.parent}")
    words = [word.format(lab=script.parent) for word in command]
    changes = {"2": job("2", *words, reads="a", keeps="b", stdout="b")}
    for word, expected in (("old", sorted(CHAIN)), ("new", ["2", "3"])):
        script.write_text(f"printf {word}\n")
        assert (again(changes), again(changes)) == (expected, [])
        assert (tmp_path / "run/output/o").read_text() == word


@pytest.mark.parametrize(
    "command",
    [
        ["grep", "-rh", ".", "{lab}"],
        ["grep", "-Rh", ".", "{lab}/../links"],
        ["sh", "-c", 'grep -rh . "${{0#*=}}"', "--from={lab}/"],
        ["sh", "-c", "cd '{lab}' && grep -rh ."],
        ["sh", "-c", "cat '{lab}'/*/*.txt"],
        ["sh", "-c", "cat '{lab}'/deep/[ab].txt"],
        ["sh", "-c", "cd '{lab}/deep' && cat ?.txt"],
        ["sh", "-c", 'grep -rh . "$(printenv DATA)"'],
    ],
    ids=str,
)
def test_a_task_runs_again_after_a_change_in_a_directory_that_it_names(again, tmp_path, command):
    folder = tmp_path / "my lab/deep"
    folder.mkdir(parents=True)
    (tmp_path / "links").mkdir()
    (tmp_path / "links/to").symlink_to(folder)
    (tmp_path / "links/loop").symlink_to(".")
    words = [word.format(lab=folder.parent) for word in command]
    variables = {"env": {"DATA": str(folder)}} if "DATA" in command[-1] else {}
    changes = {"2": job("2", *words, reads="a", keeps="b", stdout="b", profiles=variables)}
    (folder / "a.txt").write_text("old\n")
    assert (again(changes), again(changes)) == (sorted(CHAIN), [])
    for change, lines in (
        (lambda: (folder / "a.txt").write_text("new\n"), ["new"]),
        (lambda: (folder / "b.txt").write_text("added\n"), ["added", "new"]),
        ((folder / "a.txt").unlink, ["added"]),
    ):
        change()
        assert again(changes) == ["2", "3"]
        assert sorted((tmp_path / "run/output/o").read_text().split()) == lines


def test_a_named_file_that_appears_later_makes_its_task_run_again(again, tmp_path, caplog):
    settings, journal = tmp_path / "settings", tmp_path / "run/.wfxform-run/journal"
    changes = {"2": shell("2", f"cat {settings} >b || true", reads="a", keeps="b")}
    again(changes)
    while not settings.exists() or settings.stat().st_ctime_ns <= journal.stat().st_mtime_ns:
        settings.write_text("new")
    assert again(changes) == ["2", "3"]
    assert f"Running 2 again: the command names {settings}, which has changed." in caplog.text


def test_the_run_itself_and_scratch_directories_make_no_task_stale(again, tmp_path):
    script = f"ls {tmp_path} / /tmp /* >/dev/null; mkdir -p {tmp_path}/made; cp a b"
    changes = {"2": shell("2", script, reads="a", keeps="b")}
    again(changes)
    assert again(changes | {"aside": job("aside", "touch", "q", writes="q")}) == ["aside"]


def test_a_directory_too_large_to_check_prevents_reuse_only_as_an_argument(
    again, tmp_path, monkeypatch
):
    monkeypatch.setattr("wfxform.engines.runs.named_files.MOST_FILES", 3)
    changes = {
        "2": CHAIN["2"] | {"profiles": {"env": {"TOOL_HOME": "/usr"}}},
        "aside": job("aside", "ls", "/usr", writes="p", stdout="p"),
    }
    again(changes)
    assert again(changes) == ["aside"]


def test_a_script_that_is_edited_while_its_task_runs_is_run_again(again, tmp_path):
    script, editor = tmp_path / "step.sh", tmp_path / "editor.sh"
    editor.write_text(f"echo 'printf new' >{script}")
    script.write_text(f"printf old; exec sh {editor}")
    changes = {"2": job("2", "sh", str(script), keeps="b", stdout="b")}
    again(changes)
    assert again(changes) == ["2", "3"]


def test_a_log_that_a_task_writes_does_not_make_it_stale(again, tmp_path):
    (tmp_path / "old.log").touch()
    script = f"cp a b; echo x >>{tmp_path}/old.log; echo x | tee {tmp_path}/new.log /dev/null"
    changes = {"2": shell("2", script, reads="a", keeps="b")}
    again(changes)
    assert again(changes) == []


@pytest.mark.parametrize(("is_edited", "expected"), [(False, []), (True, ["2", "3"])])
def test_a_journal_without_named_files_is_resumed(again, tmp_path, is_edited, expected):
    script, journal = tmp_path / "step.sh", tmp_path / "run/.wfxform-run/journal"
    script.write_text("cp a b")
    changes = {"2": job("2", "sh", str(script), reads="a", keeps="b")}
    again(changes)
    lines = [json.loads(line) for line in journal.read_text().splitlines()]
    lines = [{k: v for k, v in line.items() if k not in ("named", "workflow")} for line in lines]
    journal.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    while is_edited and script.stat().st_ctime_ns <= journal.stat().st_mtime_ns:
        script.write_text("cat a >b")
    assert again(changes) == expected
    script.write_text("cp -p a b")
    assert again(changes) == ["2", "3"]


def test_a_descendant_with_no_file_in_common_stays_stale_across_a_failure(again):
    edge = {"jobDependencies": [{"id": "aside", "children": ["3"]}]}
    again(sections=edge)
    again({"aside": job("aside", "false", writes="p")}, edge)
    assert again(sections=edge) == ["3", "aside"]


def test_a_file_that_is_changed_in_place_is_rebuilt_from_its_first_writer(again, tmp_path):
    def append(word):
        uses = [{"lfn": "b", "type": "inout", "stageOut": False}]
        return {"more": shell("more", f"printf {word} >>b", uses=uses)}

    edge = {"jobDependencies": [{"id": "more", "children": ["3"]}]}
    again(append("X"), edge)
    assert again(append("X"), edge) == []
    assert again(append("Y"), edge) == ["2", "3", "more"]
    assert (tmp_path / "run/output/o").read_text() == "oneY"
    again()
    assert (tmp_path / "run/output/o").read_text() == "one"


def test_an_output_inside_an_input_directory_outlives_its_restaging(again, tmp_path):
    (tmp_path / "ref").mkdir()
    index = {"index": job("index", "touch", "ref/x", reads=["ref"], keeps=["ref/x"])}
    again(index)
    assert again(index) == ["index"]
    assert (tmp_path / "run/work/ref/x").exists()


def test_a_torn_journal_costs_only_its_last_task(again, tmp_path):
    again({"aside": None})
    journal = tmp_path / "run/.wfxform-run/journal"
    journal.write_bytes(journal.read_bytes()[:-20])
    assert again({"aside": None}) == ["3"]


def test_a_newer_journal_is_refused_and_nothing_is_touched(again, tmp_path):
    again()
    (tmp_path / "run/.wfxform-run/journal").write_text('{"version": 2}\n')
    with pytest.raises(BadInput, match="version 2 journal"):
        again()
    assert (tmp_path / "run/output/o").read_text() == "one"
