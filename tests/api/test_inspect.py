import gzip
import re

import pytest

from tests.support import ROOT, wfxform, wfxform_json
from wfxform.api.inspect import inspect
from wfxform.formats.profile import write_profile
from wfxform.model.errors import BadInput
from wfxform.model.profile import Costs, Profile, ReadOrder, Usage

TILES = ROOT / "tests/samples/tiles.dax"


def test_a_summary_counts_the_graph_and_invents_no_makespan():
    summary = wfxform_json("inspect", TILES)
    keys = ("kind", "tasks", "edges", "makespan_s", "work_s", "critical_path_s", "size_bytes")
    assert [summary[key] for key in keys] == ["dax", 3, 2, None, 7, 5.5, 1311]
    assert [(t["name"], t["tasks"], t["most_parents"]) for t in summary["task_types"]] == [
        ("cut", 2, 0),
        ("join", 1, 2),
    ]


def test_names_reach_the_terminal_as_text(tmp_path):
    (tmp_path / "t").write_text("process\trealtime\n[bold]x[/red]\x1b[2J\t1s\n")
    done = wfxform("inspect", tmp_path / "t")
    assert r"[bold]x[/red]\x1b[2J" in done.stdout
    assert re.search(r"Edges +unknown", done.stdout)


def test_a_lone_catalog_lists_its_entries(tmp_path):
    (tmp_path / "c").write_text('pegasus: "5.0"\ntransformations:\n- {name: x, version: 1.10}\n')
    summary = inspect(tmp_path / "c")
    assert (summary.kind, summary.tasks, summary.entries) == (
        "transformation-catalog",
        0,
        ("x:1.10",),
    )


def test_a_profile_shows_its_verdict(tmp_path):
    profile = Profile(
        name="join",
        tool="cat",
        eligible=True,
        reason="it reads in turn.",
        early_share=0.8,
        read_order=ReadOrder("arguments"),
        costs=Costs(0, 0, 0, 0),
        usage=Usage(2, 1, 5, 0, 0),
    )
    (tmp_path / "p.gz").write_bytes(gzip.compress(write_profile(profile, tmp_path).read_bytes()))
    summary = inspect(tmp_path / "p.gz")
    assert (summary.kind, summary.notes[0]) == ("profile", "Eligible: it reads in turn.")


def test_every_corpus_file_is_read_or_said_to_be_something_else(shared):
    something_else = re.compile(r"/schema/|/benchmarks/|\.(node|task)_(label|estimat)")
    folders = ("dax", "wfformat", "nextflow", "pegasus")
    paths = [p for name in folders for p in shared.glob(f"corpus/{name}/**/*") if p.is_file()]
    assert len(paths) > 200
    for path in paths:
        if something_else.search(str(path)):
            with pytest.raises(BadInput, match="is not a workflow or a trace"):
                inspect(path)
        else:
            summary = inspect(path)
            assert summary.tasks or summary.entries, path


@pytest.mark.parametrize(
    ("kind", "text", "edges", "path_s"),
    [
        ("alibaba", "M1,1,j,1,Terminated,1,10,50,1\nR2_1,1,j,1,Terminated,10,50,50,1\n", 1, 49),
        ("spar", "0,j,M1,9,50,0.3,1\n0,j,R2_1,40,50,0.3,1\n", 1, 49),
        ("fedsort", "2 M1,R2_1 16.5 9,40\n", 1, 49),
        ("megha", "16.5 2 24.5 9 40\n", 0, 40),
    ],
)
def test_a_cluster_trace_is_summed_over_its_jobs(tmp_path, kind, text, edges, path_s):
    (tmp_path / "t").write_text(text)
    found = inspect(tmp_path / "t")
    assert (found.kind, found.tasks, found.work_s) == (kind, 2, 49)
    assert (found.edges, found.critical_path_s) == (edges, path_s)


def test_weights_say_how_they_were_trained():
    summary = inspect(ROOT / "wfxform/weights/dras.json")
    assert (summary.kind, summary.name) == ("weights-file", "dras")
    assert "jobs synthetic" in summary.entries
