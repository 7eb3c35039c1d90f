"""A launch directory gives what its last run's trace gives, or says what is missing."""

import os
import shutil
import subprocess

import pytest

from tests.engines.nextflow.support import PIPELINES, once
from tests.engines.nextflow.test_start_and_finish import write_task
from tests.support import wfxform_json
from wfxform.api.advise import advise
from wfxform.formats.records import read_record
from wfxform.model.cluster import WRAPPER_OVERHEADS
from wfxform.model.errors import BadInput
from wfxform.model.profile import ReadOrder
from wfxform.model.read_order import in_read_order

pytestmark = pytest.mark.timeout(600)
MAIN = PIPELINES / "leftovers" / "main.nf"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Runs follow each other in `launch`. A folder of each run's name is a copy made after it."""

    def make(root):
        def run(name, *options, before=(), status=0, traced=True, **variables):
            recorded = ["-with-trace", "trace.txt", "-with-dag", "dag.dot"] if traced else []
            words = ["nextflow", *before, "run", MAIN, "-name", name, *options, *recorded]
            done = subprocess.run(
                words,
                cwd=root / "launch",
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=200,
            )
            assert done.returncode == status, done.stdout
            (root / f"{name}-records").mkdir()
            for file in ("trace.txt", "dag.dot") if traced else ():
                (root / "launch" / file).rename(root / f"{name}-records" / file)
            shutil.copytree(root / "launch", root / name, symlinks=True)

        (root / "launch").mkdir()
        (root / "cleanup.config").write_text("cleanup = true")
        run("first")
        run("resumed", "-resume")
        run("elsewhere", "--store=b", "-w", "scratch", before=["-log", "logs/run.txt"])
        run("untraced", "--store=c", traced=False)
        run("stubs", "--store=d", "-stub", traced=False)
        run("previewed", "-preview", traced=False)
        run("failed", "--store=e", "--fail", status=1, NXF_CACHE_DIR=str(root / "cache"))
        run("cleaned", "--store=f", "-c", root / "cleanup.config")

    return once(tmp_path_factory, "leftovers", make)


def copied(runs, name, tmp_path):
    return shutil.copytree(runs / name, tmp_path / name, symlinks=True)


def edges(record):
    tasks, parents = record.workflow.tasks, record.workflow.parents
    return sorted((tasks[p].name, tasks[child].name) for child in parents for p in parents[child])


def runtimes(record):
    return sorted((task.name, task.runtime_s) for task in record.workflow.tasks.values())


def assert_like_its_trace(launch, records):
    ours = read_record(launch, dag=records / "dag.dot")
    traced = read_record(records / "trace.txt")
    assert edges(ours) == edges(traced)
    assert traced.skipped.items() <= ours.skipped.items()
    for own, theirs in zip(runtimes(ours), runtimes(traced), strict=True):
        # Only the log times Groovy code, and its lines follow the events by a moment.
        assert own == (
            theirs if own[0] != "GROOVY" else ("GROOVY", pytest.approx(theirs[1], abs=2))
        )
    assert ours.makespan_s == pytest.approx(traced.makespan_s, rel=0.25)
    return ours


@pytest.mark.parametrize("name", ["first", "resumed", "elsewhere", "failed"])
def test_the_log_gives_the_tasks_failures_edges_and_times_of_the_trace(runs, name):
    record = assert_like_its_trace(runs / name, runs / f"{name}-records")
    assert record.notes[0].startswith(f"Read the run {name}")
    assert record.is_cut_short == (name == "failed")
    failures = {key: count for key, count in record.skipped.items() if key.endswith(" row")}
    assert failures == {
        "resumed": {"failed row": 1},
        "failed": {"failed row": 1, "aborted row": 1},
    }.get(name, {"failed row": 2})


def test_files_in_a_store_directory_still_link_their_producers(runs):
    record = read_record(runs / "untraced")
    assert edges(record) == [("GATHER", "MOVED"), ("GROOVY", "PRINTS"), *[("STORED", "GATHER")] * 3]
    assert record.skipped["staged file that collectFile or another run made"] == 1
    assert all(time_s >= 0.19 for name, time_s in runtimes(record) if name == "STORED")
    assert read_record(runs / "resumed").skipped["task whose outputs storeDir already held"] == 3


def test_the_runs_own_trace_is_used_and_another_runs_is_not(runs, tmp_path):
    launch = copied(runs, "elsewhere", tmp_path)
    shutil.rmtree(launch / "logs")
    shutil.copy(runs / "first-records" / "trace.txt", launch)
    with pytest.raises(BadInput, match=r"last run, elsewhere .* -log logs/run\.txt"):
        read_record(launch)
    shutil.copytree(runs / "elsewhere-records", launch, dirs_exist_ok=True)
    ours, traced = read_record(launch), read_record(launch / "trace.txt")
    assert (runtimes(ours), edges(ours)) == (runtimes(traced), edges(traced))
    assert ours.makespan_s == traced.makespan_s


@pytest.mark.parametrize("name", ["first", "untraced"])
@pytest.mark.parametrize("option", ["-a", "-r"])
def test_a_copy_gives_the_originals_times_or_says_that_they_are_lost(runs, tmp_path, name, option):
    subprocess.run(["cp", option, runs / name, tmp_path], check=True)
    log = tmp_path / name / ".nextflow.log"
    log.write_text(log.read_text().replace(str(runs / "launch"), "/on/another/machine"))
    if (name, option) == ("untraced", "-r"):
        assert "file times are lost" in wfxform_json("inspect", tmp_path / name, status=2)["error"]
        return
    copy, original = read_record(tmp_path / name), read_record(runs / name)
    assert (runtimes(copy), edges(copy)) == (runtimes(original), edges(original))
    assert copy.makespan_s == original.makespan_s


def test_advice_is_on_the_last_real_run_and_names_those_passed_over(runs):
    after_stubs, real = (wfxform_json("advise", runs / n) for n in ("previewed", "untraced"))
    assert after_stubs["notes"][0].startswith("Read the run untraced")
    assert "stubs (-stub)" in after_stubs["notes"][1]
    assert after_stubs["gathers"] == real["gathers"] != []


def test_stubs_alone_give_a_graph_and_no_times(runs, tmp_path):
    shutil.copy(runs / "stubs" / ".nextflow.log", tmp_path)
    summary = wfxform_json("inspect", tmp_path)
    assert (summary["edges"], summary["work_s"], summary["makespan_s"]) == (5, None, None)
    assert "runtime" in wfxform_json("advise", tmp_path, status=2)["error"]


def test_a_run_that_cleaned_up_is_refused_with_the_cause(runs):
    with pytest.raises(BadInput, match=r"gone .* `cleanup = true`.* Give the run's trace"):
        read_record(runs / "cleaned")


def write_finished(launch, digit, name="A", **more):
    directory = write_task(launch / "work", digit, name, **more)
    for file, time_s in {".command.run": 10, ".command.begin": 11, ".exitcode": 14}.items():
        (directory / file).touch()
        os.utime(directory / file, (time_s, time_s))
    (launch / ".nextflow.log").touch()
    return directory


def ended(directory, name="A"):
    return (
        f" - Task completed > TaskHandler[id: 1; name: {name}; status: COMPLETED; "
        f"exit: 0; error: -; workDir: {directory}]\n"
    )


def write_reducer(launch, joined_at_s=None, **more):
    """Its script names the parts against the order of their directories, which are hashes."""
    parts = [write_finished(launch, digit, "PART", **more) / f"{digit}.txt" for digit in "ab"]
    times_s = dict(zip(parts, (20, 30), strict=True))
    if joined_at_s:
        times_s[launch / "work/tmp/ee" / ("e" * 30) / "versions.yml"] = joined_at_s
    for file, time_s in times_s.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        os.utime(file, (time_s, time_s))
    own = write_finished(launch, "c", "ALL", script="cat b.txt a.txt", inputs=times_s, **more)
    log = "".join(ended(part.parent, "PART") for part in parts) + ended(own, "ALL")
    (launch / ".nextflow.log").write_text(log)
    return read_record(launch)


@pytest.mark.parametrize("rule", ["arguments", "name"])
def test_a_reducer_reads_in_the_order_of_its_script(tmp_path, rule):
    task = write_reducer(tmp_path).workflow.tasks["ALL_cccccccc"]
    order = in_read_order(ReadOrder(rule), task, sorted(use.name for use in task.inputs))
    assert order == ["PART_bbbbbbbb/b.txt", "PART_aaaaaaaa/a.txt"]


@pytest.mark.parametrize(("joined_at_s", "is_held_up"), [(5, False), (31, True)])
def test_a_late_collect_file_keeps_a_reducer_from_starting_early(tmp_path, joined_at_s, is_held_up):
    task = write_reducer(tmp_path, joined_at_s).workflow.tasks["ALL_cccccccc"]
    assert ("joins the files" in (task.unsplittable or "")) == is_held_up


def test_advice_names_the_directory_of_a_task_that_might_read_a_stream(tmp_path):
    first = write_finished(tmp_path, "a", "UNPACK")
    (first / "a.txt").touch()
    second = write_finished(tmp_path, "b", "PACK", script="xz a.txt", inputs=[first / "a.txt"])
    for file, time_s in {".command.run": 14, ".command.begin": 14, ".exitcode": 20}.items():
        os.utime(second / file, (time_s, time_s))
    (tmp_path / ".nextflow.log").write_text(ended(first, "UNPACK") + ended(second, "PACK"))
    assert advise(tmp_path, slots=2).next_command == f"wfxform profile {second} -o profiles"


@pytest.mark.parametrize(("header", "slot"), [("", "lent"), ("\n#SBATCH -c 1", "deferred")])
def test_the_executor_decides_what_becomes_of_an_early_runs_slot(tmp_path, header, slot):
    assert advise(write_reducer(tmp_path, header=header)).cluster.early_slot == slot


def test_forecasts_take_time_from_the_tasks_only_under_the_local_executor(tmp_path):
    local, batch = (
        advise(write_reducer(tmp_path / name, header=header)).cluster.overheads
        for name, header in (("local", ""), ("batch", "\n#SBATCH -c 1"))
    )
    assert local.handover_s > batch.handover_s == WRAPPER_OVERHEADS.handover_s
    assert (local.added_jobs_queue, batch.added_jobs_queue) == (False, True)


def test_each_row_of_a_trace_is_read_or_counted(tmp_path):
    for digit in "acd":
        write_finished(tmp_path, digit)
    (tmp_path / "trace.txt").write_text(
        "hash\tname\tstatus\n"
        "aa/aaaaaa\tA\tCOMPLETED\n"
        "cc/cccccc\tA (two\nlines)\tCOMPLETED\n"
        "dd/dddddd\tA\tFAILED\n"
    )
    record = read_record(tmp_path)
    assert (list(record.workflow.tasks), runtimes(record)) == (["A_aaaaaaaa"], [("A", 3)])
    assert record.skipped == {"short row": 2, "failed row": 1}


def test_the_log_names_a_task_whose_tag_has_a_line_break(tmp_path):
    directory = write_finished(tmp_path, "a")
    (tmp_path / ".nextflow.log").write_text(ended(directory, "A (two\nlines)"))
    assert list(read_record(tmp_path).workflow.tasks) == ["A_aaaaaaaa"]


@pytest.mark.parametrize("months", [("Dec", "Jan"), ("Dez.", "Jan."), ("12月", "1月")])
def test_a_run_over_new_year_is_timed_in_any_language(tmp_path, months):
    directory = write_finished(tmp_path, "a")
    (tmp_path / ".nextflow.log").write_text(
        f"{months[0]}-31 23:59:58.000 [x] INFO - [aa/aaaaaa] Submitted process > A\n"
        f"{months[1]}-01 00:00:03.500 [x] DEBUG{ended(directory)}"
    )
    assert read_record(tmp_path).makespan_s == 5.5


def test_one_missing_directory_is_not_taken_for_a_task_without_edges(tmp_path):
    log = "".join(ended(write_finished(tmp_path, digit)) for digit in "ab")
    (tmp_path / ".nextflow.log").write_text(log)
    shutil.rmtree(tmp_path / "work" / "bb")
    with pytest.raises(BadInput, match="the directories of 1 of its tasks are gone"):
        read_record(tmp_path)
