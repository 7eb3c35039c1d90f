import os

import pytest
from Pegasus.api import File, Job, Workflow

from tests.scheduling.test_heft import COSTS
from tests.support import wfxform, wfxform_json
from wfxform.api.simulate import simulate_dag
from wfxform.api.transform import transform
from wfxform.formats.trace import read_trace
from wfxform.model.cluster import Cluster, equal_machines
from wfxform.model.errors import BadInput
from wfxform.planner.scenario import ClusterChoice
from wfxform.scheduling.validity import violations

DAX = """<adag version="2.1" name="[red]two[/red]">
<job id="a" name="part" runtime="2"><uses file="a.out" link="output" size="1000000"/></job>
<job id="b" name="part" runtime="10"><uses file="b.out" link="output" size="1000000"/></job>
<job id="r" name="join" runtime="6">
  <uses file="a.out" link="input" size="1000000"/><uses file="b.out" link="input"/>
</job></adag>"""
PLUG_IN = """
def last_first(jobs, chance):
    ready = []
    def choose(decision):
        ready.extend(decision.arrived)
        machine = decision.free.first_fit(ready[-1])
        return None if machine is None else (ready.pop(), machine)
    return choose
"""
TWO = Cluster(equal_machines(2))


@pytest.fixture
def dax(tmp_path):
    (tmp_path / "two.xml").write_text(DAX)
    return tmp_path / "two.xml"


@pytest.fixture
def pegasus(tmp_path):
    """The same graph as DAX, with no runtimes."""
    files = File("a.out"), File("b.out")
    jobs = [Job("part", _id=file.lfn[0]).add_outputs(file) for file in files]
    jobs.append(Job("join", _id="r").add_args(*files).add_inputs(*files))
    Workflow("two").add_jobs(*jobs).write(str(tmp_path / "two.yml"))
    return tmp_path / "two.yml"


def test_results_come_in_the_order_asked_for(dax):
    flags = ["--machines", "2", "--transfers", "0.5", "--strategy", "HEFT", "--strategy", "fifo"]
    assert wfxform_json("simulate dag", dax, *flags)["results"] == [
        {"strategy": "heft", "makespan_s": 20},
        {"strategy": "fifo", "makespan_s": 20},
    ]


def test_a_split_is_shown_beside_its_original_and_traced(dax, tmp_path):
    flags = [
        "--cores",
        "2",
        "--transfers",
        "none",
        "--strategy",
        "priority",
        "--split",
        "join",
        "--trace",
    ]
    done = wfxform("simulate", "dag", dax, *flags, tmp_path / "traces")
    assert "[red]two[/red]: 3 tasks" in done.stdout
    assert all(figure in done.stdout for figure in ("16.00 s", "13.00 s", "10.00 s", "1 of 1"))
    split, original = (read_trace(tmp_path / f"traces/priority{n}.json") for n in ("", "-original"))
    assert (original.makespan_s, split.adopted, violations(split)) == (16, ["r"], [])


def test_a_transformed_workflow_is_played_with_a_records_runtimes(pegasus, dax, tmp_path):
    changed = transform(pegasus, tmp_path / "early.yml", split="join").path
    with pytest.raises(BadInput, match="3 of 3 tasks have no usable runtime"):
        simulate_dag(changed, TWO)
    [result] = simulate_dag(changed, TWO, strategies="priority", runtimes=dax).results
    assert (result.original_s, result.makespan_s, result.adopted) == (16, 13, ("r",))


def test_a_figure_for_unknown_runtimes_is_the_users_and_is_repeated(pegasus):
    predictions = simulate_dag(pegasus, TWO, strategies="fifo", unknown_runtime_s=3)
    assert predictions.results[0].makespan_s == 6
    assert "3 tasks have no runtime, and count as 3 s." in predictions.notes


def test_a_trace_without_edges_is_not_simulated_as_independent_tasks(tmp_path):
    rows = ["task_id\tname\tstatus\trealtime", "1\tA\tCOMPLETED\t2s", "2\tB\tCOMPLETED\t3s"]
    (tmp_path / "trace.txt").write_text("\n".join(rows))
    with pytest.raises(BadInput, match="edges are missing"):
        simulate_dag(tmp_path / "trace.txt", TWO)


def test_flags_override_the_cluster_file(dax, tmp_path):
    (tmp_path / "c.yml").write_text("machines: [{cores: 2, speed: 2}]\nlatency_s: 100")
    choice = ClusterChoice(file=tmp_path / "c.yml", latency_s=1)
    assert simulate_dag(dax, choice, strategies="fifo").results[0].makespan_s == 10


@pytest.mark.parametrize("name", ["mine:last_first", "last-first"])
def test_a_strategy_plugs_in_by_module_or_entry_point(dax, tmp_path, name):
    (tmp_path / "mine.py").write_text(PLUG_IN)
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[wfxform.strategies]\nlast-first = mine:last_first\n")
    flags = ["--machines", 1, "--strategy", name, "--trace", tmp_path / "t.json"]
    wfxform_json("simulate dag", dax, *flags, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    trace = read_trace(tmp_path / "t.json")
    assert (trace.strategy, [span.start_s for span in trace.spans]) == (name, [10, 0, 12])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "--machines N"),
        ("--machines 2 --strategy best", "no strategy 'best'"),
        ("--machines 2 --strategy nowhere:f", "cannot be loaded"),
        ("--machines 2 --split jion", "Did you mean join"),
        ("--machines 2 --transfers 0", "above 0"),
        ("--machines 2 --latency nan", "latency"),
        ("--machines 2 --noise 20", "noise"),
        ("--machines 999999999999", "100,000 cores"),
        ("--machines 2 --trace one.json", "one --strategy"),
        ("--machines 2 --strategy heft --trace two.xml", "is an input"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(dax, flags, words):
    done = wfxform("simulate", "dag", dax, *flags.split(), cwd=dax.parent)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr
    assert list(dax.parent.iterdir()) == [dax]


def test_the_heft_papers_dax_with_its_cost_matrix_takes_80(shared, tmp_path):
    columns = zip(*COSTS, strict=True)
    matrix = [{f"ID{n:05}": cost for n, cost in enumerate(column, 1)} for column in columns]
    machines = "".join(f"- runtimes_s: {column}\n" for column in matrix)
    (tmp_path / "c.yml").write_text(f"machines:\n{machines}")
    flags = ["--cluster", tmp_path / "c.yml", *["--storage", "link", "--transfers", "0.000125"]]
    paper = shared / "corpus/dax/HEFT_paper.xml"
    [result] = wfxform_json("simulate dag", paper, *flags, "--strategy", "heft")["results"]
    assert result["makespan_s"] == pytest.approx(80)


def test_the_posters_table_is_whole_and_keeps_under_its_ceilings(shared):
    cells = wfxform_json("simulate poster", shared / "corpus/dax")["results"]
    by_place = {(cell["machines"], cell["tasks"], cell["strategy"]): cell for cell in cells}
    assert len(by_place) == 4 * 4 * 6
    assert all(cell["madd"] == 0 < cell["eligible"] < cell["eligible_ceiling"] for cell in cells)
    largest = by_place[100, 1000, "roundrobin"]
    assert largest["published"] == 33.7
    assert (round(largest["madd_ceiling"], 1), round(largest["eligible_ceiling"])) == (16.7, 52)
