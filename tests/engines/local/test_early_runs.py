"""Split workflows, through the real transformer, wrapper and gates."""

import os
import re
import signal

import pytest

from tests.engines.support import (
    LIMIT_S,
    catalog,
    eventually,
    job,
    most_busy_cores,
    mount_points,
    ran,
    running,
    shell,
    survivors,
    until,
    write_workflow,
)
from tests.support import wfxform
from tests.wrapper.support import need_gate
from wfxform.api.run import run
from wfxform.api.transform import transform


def split(workflow, *reducers):
    result = transform(workflow, workflow.with_name("split.yml"), split=reducers, latency_s=0)
    assert sorted(one.reducer for one in result.plan.splits) == sorted(reducers)
    return result.path


def producer(name, before=""):
    return shell(name, f"{before}echo {name} >{name}", keeps=name)


def gather(name, parts, **fields):
    return job(name, "cat", *parts, reads=parts, writes=[name], stdout=name, **fields)


def assert_adopted(trace, gate):
    assert {(early.adopted, early.gate) for early in trace.early_runs} == {(True, gate)}


def outputs(directory):
    return {path.name: path.read_bytes() for path in (directory / "output").iterdir()}


@pytest.fixture(params=["fuse", "ptrace"])
def gate(request):
    need_gate(request.param)
    return request.param


@pytest.mark.parametrize("slots", [2, 1])
def test_two_early_reducers_and_four_producers_complete_on_few_slots(tmp_path, gate, slots):
    jobs = (*map(producer, "abcd"), gather("R", "abcd"), gather("S", "dcba"))
    workflow = split(write_workflow(tmp_path, *jobs), "R", "S")
    trace = run(workflow, tmp_path / "run", slots=slots, gate=gate)
    assert outputs(tmp_path / "run") == {"R": b"a\nb\nc\nd\n", "S": b"d\nc\nb\na\n"}
    assert sum(span.role == "start" for span in trace.spans) == 2
    if slots == 1:  # With two, the producers can be done before a wrapper has loaded.
        assert_adopted(trace, gate)
    assert most_busy_cores(trace) == slots
    assert survivors(tmp_path / "run") == []


def test_a_reducer_works_between_its_producers_in_the_one_slot(tmp_path):
    workflow = split(write_workflow(tmp_path, *map(producer, "abc"), gather("R", "abc")), "R")
    trace = run(workflow, tmp_path / "run", slots=1)
    (start,) = (span for span in trace.spans if span.role == "start")
    producers = [span for span in trace.spans if span.role == "plain"]
    assert len(start.blocked) == 3
    for (since, until_s), span in zip(start.blocked, producers, strict=True):
        assert since <= span.start_s < span.end_s <= until_s


def test_chained_reducers_both_start_early(tmp_path, gate):
    jobs = (*map(producer, "abc"), gather("R", "ab"), gather("S", "cR"))
    workflow = split(write_workflow(tmp_path, *jobs), "R", "S")
    assert_adopted(run(workflow, tmp_path / "run", slots=1, gate=gate), gate)
    assert outputs(tmp_path / "run")["S"] == b"c\na\nb\n"


def test_a_late_input_that_a_quick_sibling_reads_lives_until_the_reducer_ends(tmp_path, gate):
    workflow = write_workflow(
        tmp_path,
        producer("a"),
        job("quick", "cp", "a", "q", reads="a", keeps="q"),
        shell("b", "ls a >b", reads="q", keeps="b"),
        gather("R", "ab"),
    )
    trace = run(split(workflow, "R"), tmp_path / "run", slots=1, gate=gate, cleanup=True)
    assert outputs(tmp_path / "run") == {"R": b"a\na\n"}
    assert_adopted(trace, gate)
    assert os.listdir(tmp_path / "run/work") == [".wfxform"]


@pytest.mark.parametrize("locale", [{}, {"LC_CTYPE": "C", "LANG": "C"}], ids=["inherited", "C"])
def test_the_tool_gets_the_same_words_and_environment_as_in_the_original(tmp_path, gate, locale):
    script = 'cat a "b c" -; printf "[%s]" "$0" "$@"; tr "\\0" "\\n" </proc/$$/environ | sort'
    words = ["--", "", "-a x", "@a", "%41", "it's", "${HOME}", "${UNSET_HERE}", "é"]
    reducer = job(
        "R",
        *("sh", "-c", script, *words),
        reads=["a", "b c"],
        writes="o",
        stdout="o",
        profiles={"env": {"X": "${HOME} y"} | locale},
    )
    workflow = write_workflow(
        tmp_path, producer("a"), job("b", "touch", "b c", keeps=["b c"]), reducer
    )
    run(workflow, tmp_path / "run")
    os.rename(tmp_path / "run", tmp_path / "original")
    trace = run(split(workflow, "R"), tmp_path / "run", slots=1, gate=gate)
    assert not trace.failed
    original, transformed = (outputs(tmp_path / name)["o"] for name in ("original", "run"))
    # Compared by name first, so that a failure does not print the environment's values.
    differing = set(original.splitlines()) ^ set(transformed.splitlines())
    assert {line.partition(b"=")[0] for line in differing} == set()


def test_a_staged_reducer_with_stdin_and_nested_names_is_adopted(tmp_path, gate):
    (tmp_path / "tool.sh").write_text("#!/bin/sh\ncat - parts/b parts/c >out/o\necho said >&2\n")
    workflow = write_workflow(
        tmp_path,
        producer("a"),
        *(shell(n, f"echo {n} >parts/{n}", keeps=[f"parts/{n}"]) for n in "bc"),
        job("R", "tool", reads=["a", "parts/b", "parts/c"], writes=["out/o"], stdin="a"),
        transformationCatalog=catalog("tool", tmp_path / "tool.sh", "stageable"),
    )
    assert_adopted(run(split(workflow, "R"), tmp_path / "run", slots=1, gate=gate), gate)
    assert (tmp_path / "run/output/out/o").read_text() == "a\nb\nc\n"
    assert (tmp_path / "run/logs/R.1.err").read_text() == "said\n"


def test_options_in_a_file_are_followed(tmp_path):
    halves = [[f"{half}{n:0200}" for n in range(100)] for half in "ab"]
    jobs = [job(names[0][0], "touch", *names, keeps=names) for names in halves]
    workflow = split(write_workflow(tmp_path, *jobs, gather("R", halves[0] + halves[1])), "R")
    assert "@wfxform-" in workflow.read_text()
    assert run(workflow, tmp_path / "run", slots=1, cleanup=True).adopted == ["R"]


def test_a_late_input_that_is_never_written_does_not_hang_the_one_slot(tmp_path, gate):
    lazy = job("b", "true", keeps="b")
    reducer = shell("R", "cat a b c; true", reads="abc", writes="o", stdout="o")
    lazy["uses"][0]["optional"] = reducer["uses"][1]["optional"] = True
    workflow = split(write_workflow(tmp_path, producer("a"), lazy, producer("c"), reducer), "R")
    run(workflow, tmp_path / "run", slots=1, gate=gate)
    assert outputs(tmp_path / "run") == {"o": b"a\nc\n"}


def test_an_input_that_a_sibling_links_after_its_release_does_not_hang_the_slot(tmp_path, gate):
    # R reads `a` second, so the link changes it between its release and the tool's first touch.
    workflow = write_workflow(
        tmp_path,
        producer("a"),
        job("b", "ln", "a", "b", reads="a", keeps="b"),
        producer("c"),
        gather("R", "bac"),
    )
    run(split(workflow, "R"), tmp_path / "run", slots=1, gate=gate)
    assert outputs(tmp_path / "run") == {"R": b"a\na\nc\n"}


def test_a_failed_producer_ends_the_early_run_while_other_tasks_go_on(tmp_path, gate):
    d = tmp_path / "run"
    early_run_is_over = (
        f"! grep -qs 'slot-f[d]' $(grep -ls 'PWD={d}/' /proc/*/environ | sed s/environ/cmdline/)"
    )
    workflow = write_workflow(
        tmp_path,
        producer("a"),
        producer("b", "exit 3; "),
        shell("other", until(early_run_is_over), profiles={"dagman": {"priority": -9}}),
        gather("R", "ab"),
    )
    trace = run(split(workflow, "R"), d, slots=1, gate=gate)
    assert trace.failed == ("b",)
    assert ran(trace) == ["a", "b", "other"]
    assert outputs(d) == {}
    assert survivors(d) == []


def test_a_failing_reducer_fails_as_in_the_original_and_is_retried(tmp_path, gate):
    reducer = shell("R", "cat a b; echo broken >&2; exit 7", reads="ab", writes="o", stdout="o")
    workflow = split(write_workflow(tmp_path, *map(producer, "ab"), reducer), "R")
    trace = run(workflow, tmp_path / "run", slots=1, gate=gate, retries=1)
    assert [span.status for span in trace.spans if span.task == "R"] == [7, 7]
    assert (trace.failed, trace.adopted) == (("R",), [])
    assert (tmp_path / "run/logs/R.2.err").read_text() == "broken\n"


@pytest.mark.parametrize("ending", ["failure", "SIGTERM", "SIGKILL"])
def test_a_run_that_ends_while_the_tool_is_blocked_leaves_nothing_and_resumes(
    tmp_path, gate, ending
):
    d = tmp_path / "run"
    slow = producer("b", f"[ -e go ] || {{ touch begun; {until('[ -e fail ]')}; exit 1; }}; ")
    workflow = split(write_workflow(tmp_path, producer("a"), slow, gather("R", "ab")), "R")
    with running(workflow, d, "--slots=1", f"--gate={gate}") as process:
        eventually((d / "work/begun").exists)
        assert not [point for point in mount_points() if point.startswith(str(tmp_path))]
        if ending == "failure":
            (d / "work/fail").touch()
        else:
            process.send_signal(signal.Signals[ending])
        process.wait(20)
    eventually(lambda: not survivors(d), timeout_s=LIMIT_S if ending == "SIGKILL" else 0)
    (d / "work/go").touch()
    trace = run(workflow, d, slots=1, gate=gate)
    assert ran(trace) == ["b", "R"]
    assert_adopted(trace, gate)
    assert outputs(d) == {"R": b"a\nb\n"}


def test_a_rerun_never_adopts_the_last_runs_result(tmp_path):
    for before in ("", "echo new >b; exit; "):
        jobs = (producer("a"), producer("b", before), gather("R", "ab"))
        trace = run(split(write_workflow(tmp_path, *jobs), "R"), tmp_path / "run", slots=1)
    assert (ran(trace), trace.adopted) == (["b", "R"], ["R"])
    assert outputs(tmp_path / "run") == {"R": b"a\nnew\n"}


def test_gate_wait_makes_no_early_run_and_the_summary_says_so(tmp_path):
    workflow = split(write_workflow(tmp_path, *map(producer, "ab"), gather("R", "ab")), "R")
    done = wfxform("run", workflow, "--dir", tmp_path / "run", "--gate=wait", "--slots=1")
    assert "R: early run not adopted: --gate wait asks for no early run." in done.stdout
    assert outputs(tmp_path / "run") == {"R": b"a\nb\n"}


def test_the_summary_says_why_an_early_run_was_not_adopted(tmp_path):
    reducer = shell("R", "cat a b; echo c >>a", reads="ab", writes="o", stdout="o")
    workflow = split(write_workflow(tmp_path, *map(producer, "ab"), reducer), "R")
    done = wfxform("run", workflow, "--dir", tmp_path / "run", "--slots=1")
    assert re.search(r'R: early run not adopted: .*"a"', done.stdout)
    assert outputs(tmp_path / "run") == {"o": b"a\nb\n"}
