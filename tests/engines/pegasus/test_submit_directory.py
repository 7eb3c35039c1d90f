import gzip
import shutil
from pathlib import Path

import pytest

from tests.support import ROOT
from wfxform.formats.records import read_record
from wfxform.model.errors import BadInput
from wfxform.model.record import RecordedMachine
from wfxform.model.workflow import FileUse

SAMPLES = ROOT / "tests/samples"
YAML_RECORD = (SAMPLES / "kickstart.out").read_text()
XML_RECORD = (SAMPLES / "kickstart.xml").read_text()
LOG = """1714557600 INTERNAL *** DAGMAN_STARTED 1.0 ***
1714557601 stage_in EXECUTE 2.0 local - 1
1714557603 stage_in JOB_TERMINATED 2.0 local - 1
1714557605 cut_a EXECUTE 3.0 pool - 2
1714557606 cut_a JOB_TERMINATED 3.0 pool - 2
1714557606 cut_a JOB_FAILURE 2 pool - 2
1714557611 cut_a EXECUTE 4.0 pool - 3
1714557617 cut_a JOB_TERMINATED 4.0 pool - 3
1714557620 join_all EXECUTE 5.0 pool - 4
1714557623 join_all JOB_TERMINATED 5.0 pool - 4
1714557630 INTERNAL *** DAGMAN_FINISHED 0 ***
"""


@pytest.fixture
def submit(tmp_path):
    files = {
        "braindump.yml": 'dax: "/home/me/tiles.dax"\ndax_label: "tiles"\ndag: "tiles-0.dag"\n',
        "tiles-0.dag": "# planned\nJOB stage_in 00/stage_in.sub\nJOB cut_a 00/cut_a.sub\n"
        "Job join_all 00/join_all.sub\nRETRY cut_a 1\n"
        "PARENT stage_in cut_a CHILD join_all\nparent stage_in child cut_a\n",
        "jobstate.log": LOG,
        "00/stage_in.sub": '+pegasus_job_class = 2\n+pegasus_wf_xformation = "pegasus::transfer"',
        "00/join_all.sub": "request_cpus = 2\n+pegasus_job_class = 1\n",
        "00/cut_a.out.000": YAML_RECORD.replace("4.25", "0.5").replace("raw: 0", "raw: 512"),
        "00/cut_a.out.001": YAML_RECORD,
        "00/join_all.out": XML_RECORD,
    }
    (tmp_path / "00").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    shutil.copy(SAMPLES / "tiles.dax", tmp_path)
    return tmp_path


def test_kickstart_records_of_both_forms_are_cut_out_of_a_jobs_output(tmp_path):
    killed = XML_RECORD.replace('raw="0"', 'raw="139"')
    (tmp_path / "out").write_text(YAML_RECORD + XML_RECORD + "epilogue\n" + killed)
    record = read_record(tmp_path / "out")
    cut, join, _ = record.workflow.tasks.values()
    assert (cut.id, cut.name, cut.runtime_s, cut.memory_bytes) == ("a", "cut", 4.25, 2**21)
    assert (cut.executable.path, cut.arguments) == ("/opt/bin/cut", ("-n", "'two words'"))
    assert (cut.outputs, join.outputs) == ((FileUse("a.tile", 123),), (FileUse("whole", 456),))
    assert record.machines == (RecordedMachine("n1", 8), RecordedMachine("n2", 2))
    assert [span.status for span in record.trace.spans] == [0, 0, -11]
    assert (record.makespan_s, record.has_edges) == (10.5, False)


def test_a_torn_kickstart_record_is_refused_by_line(tmp_path):
    (tmp_path / "out").write_text("prologue\n" + XML_RECORD.partition("</mainjob>")[0])
    with pytest.raises(BadInput, match=r"out:9: is not well-formed"):
        read_record(tmp_path / "out")


@pytest.mark.parametrize("entry", [".", "tiles-0.dag", "jobstate.log", "braindump.yml"])
def test_a_submit_directory_joins_its_dag_log_records_and_workflow(submit, entry):
    record = read_record(submit / entry)
    stage, cut, join = record.workflow.tasks.values()
    assert record.workflow.parents["join_all"] == ("stage_in", "cut_a")
    assert (record.workflow.edge_count, record.makespan_s) == (3, 30)
    assert [(t.name, t.runtime_s, t.cores) for t in (stage, cut, join)] == [
        ("transfer", 2, 1),
        ("cut", 4.25, 1),
        ("join", 2.5, 2),
    ]
    assert [bool(task.unsplittable) for task in (stage, cut, join)] == [True, False, False]
    assert join.inputs == (FileUse("a.tile", 123), FileUse("b.tile", 200))
    attempts = [(s.start_s, s.end_s, s.status) for s in record.trace.spans if s.task == "cut_a"]
    assert (attempts, record.trace.failed) == ([(5, 6, 2), (11, 17, 0)], ())


def test_the_pause_before_a_rescue_is_not_makespan_and_a_live_run_has_none(submit):
    restarted = LOG + "1714600000 INTERNAL *** DAGMAN_STARTED 9.0 ***\n"
    (submit / "jobstate.log").write_text(restarted)
    assert read_record(submit).makespan_s is None
    (submit / "jobstate.log").write_text(
        restarted + "1714600007 INTERNAL *** DAGMAN_FINISHED 0 ***"
    )
    assert read_record(submit).makespan_s == 37


def test_a_damaged_record_is_counted_and_the_log_gives_the_runtime(submit):
    (submit / "00/join_all.out").write_text(XML_RECORD[:400])
    record = read_record(submit)
    assert record.workflow.tasks["join_all"].runtime_s == 3
    assert record.skipped == {"unreadable kickstart record": 1}


def test_a_directory_whose_files_were_gzipped_reads_the_same(submit):
    before = read_record(submit)
    for path in [path for path in submit.rglob("*") if path.is_file()]:
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    after = read_record(submit)
    assert (after.workflow.tasks, after.trace) == (before.workflow.tasks, before.trace)
