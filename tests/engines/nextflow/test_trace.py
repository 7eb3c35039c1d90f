import csv
import gzip
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import ROOT, wfxform_json
from wfxform.engines.nextflow import values
from wfxform.formats.records import read_record
from wfxform.model.errors import BadInput

SAMPLES = ROOT / "tests/samples/nextflow"
TRACE, RAW, DOT = SAMPLES / "trace.txt", SAMPLES / "raw.csv", SAMPLES / "dag.dot"
PARENTS = {
    "INDEX_1": set(),
    "ALIGN_2": {"INDEX_1"},
    "ALIGN_3": {"INDEX_1"},
    "COUNT_4": {"ALIGN_2"},
    "COUNT_5": {"ALIGN_3"},
    "MERGE_6": {"COUNT_4", "COUNT_5"},
}
OLD_MERMAID = """flowchart TD
    p0((Channel.of))
    p1[RNA:INDEX]
    p2[RNA:ALIGN]
    p3[RNA:COUNT]
    p4([collect])
    p5[RNA:MERGE]
    p0 -->|reads| p2
    p1 -->|index| p2
    p2 --> p3
    p3 --> p4
    p4 --> p5
"""
NEW_MERMAID = """%%{init: {}}%%
flowchart TB
    subgraph " "
    v0["Channel.of"]
    end
    subgraph RNA
    v1([INDEX])
    v2(["ALIGN"])
    v3([COUNT])
    v5([MERGE])
    v4(( ))
    end
    v0 --> v2
    v1 --> v2
    v2 --> v3
    v3 --> v4
    v4 --> v5
"""
CYTOSCAPE = """<html><script>var cy = cytoscape({ elements: { nodes: [
{ data: { id: 'p1', label: 'RNA:INDEX'}, classes: 'PROCESS' },
{ data: { id: 'p2', label: 'RNA:ALIGN'}, classes: 'PROCESS' },
{ data: { id: 'p3', label: 'RNA:COUNT'}, classes: 'PROCESS' },
{ data: { id: 'p4', label: 'collect'}, classes: 'OPERATOR' },
{ data: { id: 'p5', label: 'RNA:MERGE'}, classes: 'PROCESS' },
], edges: [
{ data: { source: 'p1', target: 'p2', label: 'index' } },
{ data: { source: 'p2', target: 'p3'} },
{ data: { source: 'p3', target: 'p4'} },
{ data: { source: 'p4', target: 'p5'} },
]}});</script></html>
"""


def parents_of(record):
    return {task: set(parents) for task, parents in record.workflow.parents.items()}


def derive(folder, links, tasks):
    """Tasks are (name, submitted, ended) in seconds, and numbered from 1."""
    rows = [
        f"{number}\t{name}\t{(10**9 + begin) * 1000}\t{(end - begin) * 1000}"
        for number, (name, begin, end) in enumerate(tasks, 1)
    ]
    (folder / "t.txt").write_text("\n".join(["task_id\tname\tsubmit\tduration", *rows]))
    (folder / "g.dot").write_text(f"digraph {{ A; B; {links} }}")
    return read_record(folder / "t.txt", dag=folder / "g.dot")


def assert_edges_agree_with_times(record):
    spans = {span.task: span for span in record.trace.spans}
    for child, parents in record.workflow.parents.items():
        assert all(spans[parent].end_s <= spans[child].start_s for parent in parents)


@pytest.mark.parametrize("path", [TRACE, RAW])
def test_readable_and_raw_traces_give_the_same_tasks_and_edges(path):
    record = read_record(path)
    align = record.workflow.tasks["ALIGN_2"]
    assert (align.name, align.runtime_s, align.cores, align.memory_bytes) == (
        "RNA:ALIGN",
        78,
        4,
        2**31,
    )
    assert record.workflow.tasks["COUNT_5"].memory_bytes is None
    assert (record.makespan_s, record.trace.makespan_s, record.skipped) == (100, 100, {})
    assert parents_of(record) == PARENTS
    assert "derived" in record.notes[0]


def test_a_resumed_run_has_the_makespan_of_its_fresh_rows_and_no_invented_edges(tmp_path):
    path = tmp_path / "trace.txt"
    path.write_text(
        "task_id\tname\tstatus\tsubmit\tduration\trealtime\tpeak_rss\n"
        "1\tA (x)\tCACHED\t2024-04-24 09:00:00.000\t5m\t5m\t1 GB\n"
        "2\tA (y)\tCACHED\t2024-04-24 09:00:00.000\t5m\t5m\t1 GB\n"
        "3\tB (x)\tCOMPLETED\t2024-05-01 10:00:00.000\t1m\t58s\t2 GB\n"
        "4\tB (y)\tCOMPLETED\t2024-05-01 10:00:01.000\t30s\t29s\t1 MB\n"
        "5\tC\tCOMPLETED\t2024-05-01 10:01:00.000\t15s\t14s\t1 MB\n"
    )
    summary = wfxform_json("inspect", path)
    assert (summary["tasks"], summary["makespan_s"], summary["edges"]) == (5, 75, None)
    assert (summary["peak_memory_bytes"], summary["critical_path_s"]) == (2_147_483_648, None)
    record = read_record(path)
    assert len(record.trace.spans) == 3
    refusal = wfxform_json("simulate dag", path, "--machines", 2, status=2)["error"]
    assert "edges are missing" in refusal
    assert "--dag" in refusal


@pytest.mark.parametrize(
    "drawing",
    [
        OLD_MERMAID,
        NEW_MERMAID,
        NEW_MERMAID.replace("subgraph RNA", 'subgraph "RNA [RNA]"').replace("(( ))", "([collect])"),
        f'<html><body><pre class="mermaid">\n{NEW_MERMAID.replace(">", "&gt;")}</pre></html>',
        CYTOSCAPE,
        DOT.read_text().replace("RNA:", "").replace("\n", "\r"),
    ],
    ids=["old mermaid", "new mermaid", "verbose", "mermaid page", "cytoscape", "short names"],
)
def test_every_drawing_of_a_dag_gives_the_same_edges(tmp_path, drawing):
    (tmp_path / "drawing").write_text(drawing)
    assert parents_of(read_record(TRACE, dag=tmp_path / "drawing")) == PARENTS
    summary = wfxform_json("inspect", tmp_path / "drawing")
    assert (summary["kind"], summary["tasks"], summary["edges"]) == ("nextflow-dag", 4, 3)


def test_the_dag_of_another_pipeline_is_not_used(tmp_path):
    trace = Path(shutil.copy(TRACE, tmp_path))
    (tmp_path / "trace.dot").write_text("digraph { FETCH -> PLOT }")
    record = read_record(trace)
    assert not record.has_edges
    assert "trace.dot lacks 4" in record.notes[0]
    with pytest.raises(BadInput, match="draws no process of"):
        read_record(trace, dag=tmp_path / "trace.dot")
    shutil.copy(DOT, tmp_path / "z.dot")
    assert parents_of(read_record(trace)) == PARENTS


def test_a_tag_combines_its_own_parts_only(tmp_path):
    lanes = [("A (s1_L1)", 0, 1), ("A (s1_L2)", 0, 2), ("A (s10_L1)", 0, 3)]
    record = derive(tmp_path, "A -> B", [*lanes, ("B (s1)", 4, 5), ("B (s10)", 4, 5)])
    assert record.workflow.parents["B_4"] == ("A_1", "A_2")
    assert record.workflow.parents["B_5"] == ("A_3",)


def test_without_tags_tasks_pair_off_in_the_order_of_ending(tmp_path):
    tasks = [("A (1)", 0, 9), ("A (2)", 0, 3), ("B (1)", 3, 4), ("B (2)", 9, 10)]
    parents = derive(tmp_path, "A -> B", tasks).workflow.parents
    assert (parents["B_3"], parents["B_4"]) == (("A_2",), ("A_1",))


@pytest.mark.parametrize(("operator", "parents"), [("collect", 2), ("first", 1)])
def test_an_operator_decides_how_many_are_waited_for(tmp_path, operator, parents):
    links = f"o [shape=circle, xlabel={operator}]; A -> o -> B"
    record = derive(tmp_path, links, [("A (x)", 0, 1), ("A (y)", 0, 2), ("B (y)", 3, 4)])
    assert record.workflow.parents["B_3"] == ("A_1", "A_2")[:parents]


def test_an_edge_that_the_times_contradict_is_left_out_and_counted(tmp_path):
    record = derive(tmp_path, "A -> B", [("A", 0, 5), ("B", 4, 6)])
    assert record.workflow.edge_count == 0
    assert record.skipped == {"edge that contradicts the recorded times": 1}


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["A", "A (x)", "A (x_1)", "B", "B (x)", "B (y)"]),
            st.integers(0, 4),
            st.integers(0, 2),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_derived_edges_never_contradict_the_times_even_if_processes_loop(tmp_path_factory, tasks):
    timed = [(name, begin, begin + length) for name, begin, length in tasks]
    record = derive(tmp_path_factory.getbasetemp(), "A -> B -> A -> A", timed)
    assert len(record.workflow.order) == len(tasks)
    for task, parents in record.workflow.parents.items():
        assert all(timed[int(p[2:]) - 1][2] <= timed[int(task[2:]) - 1][1] for p in parents)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(",", ";").replace("task_id", "Task ID").encode(),
        lambda text: text.replace("COMPLETED", "completed").replace("real", "Real").encode(),
        lambda text: ("Run of May\n\n" + text.replace("\n", ",\n,,,\n")).encode(),
        lambda text: text.replace(",9500,", ',"9,500",').replace(",78000,", ",7.8E+04,").encode(),
        lambda text: text.replace("s1", "s1,a,b").encode(),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["windows", "utf-16", "semicolons", "case", "title", "numbers", "comma in tag", "gzip"],
)
def test_a_trace_reads_the_same_however_it_was_saved(tmp_path, save):
    (tmp_path / "t").write_bytes(save(RAW.read_text()))
    record = read_record(tmp_path / "t", dag=DOT)
    assert (parents_of(record), record.makespan_s, record.skipped) == (PARENTS, 100, {})
    assert sum(task.runtime_s for task in record.workflow.tasks.values()) == 141.75


def test_a_script_field_may_span_lines(tmp_path):
    path = tmp_path / "t"
    path.write_text("task_id\tname\tscript\trealtime\n1\tA\t\n\tcat a\n  wc\n\t2s\n2\tB\tls\t1s\n")
    assert [task.runtime_s for task in read_record(path).workflow.tasks.values()] == [2, 1]


def test_failed_and_torn_rows_are_counted_and_a_failure_takes_time(tmp_path):
    path = tmp_path / "t"
    failed = "7,n1,RNA:PLOT,-,RNA:PLOT,FAILED,1,1714557700000,-,1714557720000,-,-\n"
    path.write_text(RAW.read_text() + failed + "8,n1,RNA:PL")
    record = read_record(path)
    assert (len(record.workflow.tasks), record.makespan_s) == (6, 120)
    assert record.skipped == {"failed row": 1, "short row": 1}


@pytest.mark.parametrize(
    ("clean", "changed"),
    [("1714557600000", "01/05/2024 10:00"), ("1714557600000", "1.71456E+12"), ("9500", "9.500")],
)
def test_an_ambiguous_value_is_refused_by_line(tmp_path, clean, changed):
    (tmp_path / "t").write_text(RAW.read_text().replace(clean, changed))
    with pytest.raises(BadInput, match=r"t:2: \w+ is '.*', which cannot be read"):
        read_record(tmp_path / "t")


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("4m 19s", 259), ("294ms", 0.294), ("1d 2h 3m", 93780), ("1,5s", 1.5), ("-1759", -1.759)],
)
def test_durations(text, seconds):
    assert values.duration_s(text) == seconds


def test_corpus_traces_agree_with_a_plain_csv_parse(shared):
    paths = list(shared.glob("corpus/nextflow/*/*/*.trace.csv*"))
    assert len(paths) >= 35
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            header, *rows = csv.reader(file, delimiter=";" if "cws" in path.parts else ",")
        # Counted from the right, since a tag may hold the separator.
        status, submit, end = (
            header.index(c) - len(header) for c in ("status", "submit", "complete")
        )
        record = read_record(path)
        assert len(record.graph().tasks) == sum(row[status] == "COMPLETED" for row in rows)
        span_ms = max(int(row[end]) for row in rows) - min(int(row[submit]) for row in rows)
        assert record.makespan_s == pytest.approx(span_ms / 1000)
        assert record.workflow.edge_count >= len(rows) - 2
        assert_edges_agree_with_times(record)
