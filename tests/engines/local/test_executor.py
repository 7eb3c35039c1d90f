import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.engines.support import (
    catalog,
    job,
    most_busy_cores,
    ran,
    replicas,
    shell,
    until,
    write_workflow,
)
from wfxform.api.run import run
from wfxform.formats.trace import read_trace


@pytest.fixture
def d(tmp_path):
    return tmp_path / "run"


def test_files_flow_from_inputs_to_the_output_directory(tmp_path, d):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    (tmp_path / "in" / "deep" / "a").write_text("b\na\n")
    workflow = write_workflow(
        tmp_path,
        job(
            "up",
            "tr",
            "a-z",
            "A-Z",
            reads=["mid/s"],
            writes=["x/y/u"],
            stdin="mid/s",
            stdout="x/y/u",
        ),
        job("sort", "sort", "-o", "mid/s", "deep/a", reads=["deep/a"], keeps=["mid/s"]),
    )
    trace = run(workflow, d, input_dir=tmp_path / "in")
    assert (d / "output/x/y/u").read_text() == "A\nB\n"
    assert os.listdir(d / "output") == ["x"]
    assert ran(trace) == ["sort", "up"]
    assert read_trace(d) == trace


def test_an_input_is_a_real_copy_with_its_mtime_and_the_input_dir_wins(tmp_path, d):
    (tmp_path / "in").mkdir()
    (tmp_path / "real").write_text("from the directory")
    os.utime(tmp_path / "real", (1e9, 1e9))
    (tmp_path / "in/a").symlink_to(tmp_path / "real")
    (tmp_path / "replica").write_text("from the catalog")
    workflow = write_workflow(
        tmp_path,
        shell("j", "stat -c '%F %h %Y' a >o; cat a b >>o; echo spoilt >a", reads="ab", writes="o"),
        replicaCatalog=replicas(a=tmp_path / "replica", b=f"file://{tmp_path}/replica"),
    )
    run(workflow, d, input_dir=tmp_path / "in")
    expected = "regular file 1 1000000000\nfrom the directoryfrom the catalog"
    assert (d / "output/o").read_text() == expected
    assert (tmp_path / "real").read_text() == "from the directory"


def test_directories_are_inputs_and_outputs_too(tmp_path, d):
    (tmp_path / "index/part").mkdir(parents=True)
    (tmp_path / "index/part/f").write_text("x")
    workflow = write_workflow(
        tmp_path, job("j", "cp", "-r", "index", "copy", reads=["index"], writes=["copy"])
    )
    run(workflow, d, input_dir=tmp_path)
    assert (d / "output/copy/part/f").read_text() == "x"


def test_a_stageable_program_is_copied_and_made_executable(tmp_path, d):
    (tmp_path / "tool.sh").write_text('#!/bin/sh\necho "$0"\n')
    workflow = write_workflow(
        tmp_path,
        job("j", "tool", writes="o", stdout="o"),
        transformationCatalog=catalog("tool", tmp_path / "tool.sh", "stageable"),
    )
    run(workflow, d)
    assert (d / "output/o").read_text() == "./tool\n"


def test_each_argument_is_one_word_whatever_it_contains(tmp_path, d, monkeypatch):
    monkeypatch.setenv("WHO", "a b")
    words = ["", "-a x", "*", "$(id); `id`", 'it\'s "q"', "é\n\\", "--", "$WHO", "${UNSET_HERE}"]
    workflow = write_workflow(
        tmp_path, job("j", "printf", "%s\\0", *words, "${WHO}", "\\${WHO}", writes="o", stdout="o")
    )
    run(workflow, d)
    assert (d / "output/o").read_text().split("\0")[:-1] == [*words, "a b", "${WHO}"]


def test_split_arguments_splits_as_the_planner_does(tmp_path, d):
    workflow = write_workflow(
        tmp_path, job("j", "printf", "'[%s]'", "-a x", '"b\\c', 'd" #', writes="o", stdout="o")
    )
    run(workflow, d, split_arguments=True)
    assert (d / "output/o").read_text() == "[-a][x][b\\c d][#]"


def test_a_task_gets_its_environment_and_nothing_else_of_the_executor(tmp_path, d, monkeypatch):
    monkeypatch.setenv("BASE", "/opt")
    script = "printenv X PWD; readlink /proc/$$/fd/0; ls /proc/$$/fd; yes | head -1"
    profiles = {"env": {"X": "${BASE}/x"}}
    run(write_workflow(tmp_path, shell("j", script, profiles=profiles)), d)
    expected = ["/opt/x", f"{d}/work", "/dev/null", "0", "1", "2", "y"]
    assert (d / "logs/j.1.out").read_text().split() == expected
    assert (d / "logs/j.1.err").read_text() == ""  # `yes` complains if SIGPIPE is ignored.


def test_stdout_and_stderr_may_share_a_file(tmp_path, d):
    both = shell("j", "echo 1; echo 2 >&2; echo 3", writes="o", stdout="o", stderr="o")
    run(write_workflow(tmp_path, both), d)
    assert (d / "output/o").read_text() == "1\n2\n3\n"


def test_tasks_go_by_priority_and_then_in_the_workflows_order(tmp_path, d):
    priorities = {"z": 0, "low": -1, "a": 0, "high": 5}
    jobs = [job(i, "true", profiles={"dagman": {"priority": p}}) for i, p in priorities.items()]
    assert ran(run(write_workflow(tmp_path, *jobs), d, slots=1)) == ["high", "z", "a", "low"]


def test_slots_are_filled_and_a_task_wider_than_them_runs_alone(tmp_path, d):
    workflow = write_workflow(
        tmp_path,
        shell("a", "touch a; " + until("[ -e b ]")),
        shell("b", "touch b; " + until("[ -e a ]")),
        job("wide", "true", profiles={"pegasus": {"cores": 64}}),
        job("c", "true"),
    )
    trace = run(workflow, d, slots=2)
    a, b, wide, c = trace.spans
    assert not trace.failed
    assert max(a.end_s, b.end_s) <= wide.start_s < wide.end_s <= c.start_s
    assert most_busy_cores(trace) == 2


def test_after_a_failure_others_go_on_and_descendants_do_not_run(tmp_path, d):
    workflow = write_workflow(
        tmp_path,
        shell("bad", "echo half >a; exit 3", writes="a"),
        job("child", "cp", "a", "b", reads="a", writes="b"),
        job("other", "touch", "c", writes="c"),
    )
    trace = run(workflow, d, slots=1)
    assert [(span.task, span.status) for span in trace.spans] == [("bad", 3), ("other", 0)]
    assert trace.failed == ("bad",)
    assert os.listdir(d / "output") == ["c"]


def test_only_a_required_output_that_is_missing_fails_its_task(tmp_path, d):
    optional = job("optional", "true", writes="b")
    optional["uses"][0]["optional"] = True
    trace = run(write_workflow(tmp_path, job("required", "true", writes="a"), optional), d)
    assert trace.failed == ("required",)


def test_a_retry_starts_clean_and_has_logs_of_its_own(tmp_path, d):
    script = "echo x >>tries; wc -l <tries | tee -a o; [ $(wc -l <tries) = 3 ]"
    never = job("never", "false", profiles={"dagman": {"retry": 0}})
    trace = run(write_workflow(tmp_path, shell("j", script, writes="o"), never), d, retries=2)
    assert sorted(ran(trace)) == ["j", "j", "j", "never"]
    assert (d / "output/o").read_text() == "3\n"
    assert [(d / f"logs/j.{n}.out").read_text() for n in (1, 2, 3)] == ["1\n", "2\n", "3\n"]


def test_a_program_that_the_kernel_refuses_fails_only_its_task(tmp_path, d):
    (tmp_path / "junk").write_bytes(b"\0junk")
    workflow = write_workflow(
        tmp_path,
        job("j", "junk"),
        job("other", "true"),
        transformationCatalog=catalog("junk", tmp_path / "junk", "stageable"),
    )
    trace = run(workflow, d, slots=1)
    assert [span.status for span in trace.spans] == [126, 0]


def test_a_staged_out_file_survives_a_reader_that_consumes_it(tmp_path, d):
    workflow = write_workflow(
        tmp_path,
        shell("make", "echo x >a", writes="a"),
        job("zip", "gzip", "a", reads="a", writes=["a.gz"]),
    )
    assert not run(workflow, d).failed
    assert (d / "output/a").read_text() == "x\n"


def test_cleanup_removes_each_file_after_its_last_reader(tmp_path, d):
    (tmp_path / "i").write_text("x")
    workflow = write_workflow(
        tmp_path,
        job("1", "cp", "i", "a", reads="i", keeps="a"),
        job("2", "cp", "a", "b", reads="a", keeps="b"),
        job("3", "ls", reads="b", writes="o", stdout="o"),
    )
    run(workflow, d, input_dir=tmp_path, cleanup=True)
    assert (d / "output/o").read_text() == "b\no\n"
    assert os.listdir(d / "work") == []
    assert (tmp_path / "i").exists()


def test_a_prefix_goes_before_the_command(tmp_path, d):
    workflow = write_workflow(tmp_path, job("j", "printenv", "WHO", writes="o", stdout="o"))
    run(workflow, d, prefix=lambda task: ["env", f"WHO={task.id}"])
    assert (d / "output/o").read_text() == "j\n"


def test_runs_work_side_by_side_in_threads_and_leak_no_descriptor(tmp_path):
    workflow = write_workflow(tmp_path, job("j", "touch", "o", writes="o"))
    before = os.listdir("/proc/self/fd")
    with ThreadPoolExecutor() as pool:
        traces = list(pool.map(lambda name: run(workflow, tmp_path / name), "ab"))
    assert [ran(trace) for trace in traces] == [["j"], ["j"]]
    assert os.listdir("/proc/self/fd") == before


def test_a_pegasus_api_workflow_runs_directly(d):
    from Pegasus.api import File, Job, Transformation, TransformationCatalog, Workflow

    python = Transformation("python", site="local", pfn=sys.executable, is_stageable=False)
    workflow = Workflow("direct")
    workflow.add_transformation_catalog(TransformationCatalog().add_transformations(python))
    workflow.add_jobs(Job(python).add_args("-c", "print(6 * 7)").set_stdout(File("o")))
    run(workflow, d)
    assert (d / "output/o").read_text() == "42\n"
