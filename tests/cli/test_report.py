import gzip
import json

import pytest

from tests.report.traces import early, original, save
from tests.support import ROOT, wfxform, wfxform_json
from wfxform.api.report import report
from wfxform.formats.trace import write_trace
from wfxform.model.errors import BadInput
from wfxform.model.trace import Span

SAMPLES = ROOT / "tests/samples"


def test_one_command_writes_all_three_formats_and_prints_the_answer(tmp_path):
    runs = save(tmp_path, before=original(), after=early())
    page, table, timeline = (tmp_path / name for name in ("r.html", "r.csv", "r.json"))
    done = wfxform_json("report", *runs, "-o", page, "--csv", table, "--perfetto", timeline)
    after = done["runs"][1]
    assert (after["original"], after["adopted"]) == ("before", ["merge"])
    assert after["gain"] == pytest.approx(2 / 11)
    assert done["headline"] in page.read_text()
    assert len(table.read_text().splitlines()) == 1 + 4 + 7
    assert json.loads(timeline.read_text())["otherData"]["version"] == 1
    assert not any(str(tmp_path) in path.read_text() for path in (page, table, timeline))


@pytest.mark.parametrize(
    ("name", "opening"), [("r.HTML", "<!doctype"), ("r.CSV", '"run"'), ("r.json", '{"traceEvents"')]
)
def test_the_suffix_picks_the_format(tmp_path, name, opening):
    report(save(tmp_path, run=original()), tmp_path / name)
    assert (tmp_path / name).read_text().lstrip().startswith(opening)


def test_a_simulations_directory_is_one_source_even_with_an_export_in_it(tmp_path):
    strategies = ("--strategy", "heft", "--strategy", "fifo")
    simulated = wfxform_json(
        "simulate dag", SAMPLES / "tiles.dax", "--machines", 2, *strategies, "--trace", tmp_path
    )
    expected = {result["strategy"]: result["makespan_s"] for result in simulated["results"]}
    for _ in range(2):
        done = report(tmp_path, tmp_path / "timeline.json")
        assert {run.label: run.makespan_s for run in done.runs} == expected


def test_runs_of_one_name_are_told_apart_and_may_be_gzipped(tmp_path):
    (plain,), (zipped,) = (
        save(tmp_path / "may", run=original()),
        save(tmp_path / "june", run=early()),
    )
    trace = zipped / "trace.json"
    (zipped / "trace.json.gz").write_bytes(gzip.compress(trace.read_bytes()))
    trace.unlink()
    done = report([plain, zipped, plain / "trace.json"], tmp_path / "r.html")
    assert [run.label for run in done.runs] == ["may/run", "june/run"]


def test_a_run_that_was_interrupted_between_tasks_is_not_taken_for_a_fast_one(tmp_path):
    runs = save(tmp_path, whole=original(), cut=original(spans=original().spans[:2]))
    done = report(runs, tmp_path / "r.html")
    assert (done.headline, done.notes) == ("whole took 11.00 s", ["cut did not complete."])


def test_a_workflow_without_times_is_refused_in_one_line_with_the_next_command(tmp_path):
    done = wfxform("report", SAMPLES / "tiles.dax", "-o", tmp_path / "r.html")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "wfxform simulate dag" in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("output", "options", "problem"),
    [
        ("run/trace.json", {}, "is an input"),
        ("r.html", {"perfetto": "run/trace.json"}, "is an input"),
        ("r.csv", {"csv": "r.csv"}, "two outputs"),
        ("r.html", {"csv": "run"}, "is a directory"),
        ("r.pdf", {}, "name it .html"),
        ("r.html", {"profiles": "none"}, "no such directory"),
    ],
)
def test_a_bad_option_writes_nothing(tmp_path, monkeypatch, output, options, problem):
    monkeypatch.chdir(tmp_path)
    (run,) = save(tmp_path, run=original())
    before = (run / "trace.json").read_bytes()
    with pytest.raises(BadInput, match=problem):
        report("run", output, **options)
    assert (list(tmp_path.iterdir()), (run / "trace.json").read_bytes()) == ([run], before)


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"version": 99}, "Upgrade wfxform"),
        ({"spans": (Span("a0", "a", 0, 1, blocked=((0.5, 2),)),)}, "run backwards"),
        ({"spans": (Span("a0", "a", 0, 1e300),)}, "lie outside"),
    ],
)
def test_a_trace_that_cannot_be_drawn_is_refused(tmp_path, fields, problem):
    write_trace(original(**fields), tmp_path / "t.json")
    with pytest.raises(BadInput, match=problem):
        report(tmp_path / "t.json", tmp_path / "r.html")


def test_too_many_spans_for_a_page_still_make_a_table(tmp_path, monkeypatch):
    monkeypatch.setattr("wfxform.report.page.MOST_SPANS", 3)
    runs = save(tmp_path, run=original())
    with pytest.raises(BadInput, match="have 4 spans"):
        report(runs, tmp_path / "r.html")
    assert report(runs, tmp_path / "r.csv").written == [str(tmp_path / "r.csv")]
