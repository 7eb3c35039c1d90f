"""The example pipelines under real Nextflow."""

import json
import shutil

import pytest

from tests.engines.nextflow.support import nextflow
from tests.support import require, wfxform_json
from wfxform.api.advise import advise
from wfxform.api.demo import compare_outputs
from wfxform.api.report import report
from wfxform.api.run import run
from wfxform.api.transform import transform_pipeline
from wfxform.formats.records import read_record
from wfxform.planner.earlier_run import LOST_TIME
from wfxform_workflows.nextflow import generate

pytestmark = pytest.mark.timeout(600)


def test_the_demo_profiles_transforms_and_gets_the_same_bytes(tmp_path):
    require("nextflow")
    # The plugin's first forecast takes over a second on a busy machine, and must not come too late.
    options = "--size", "12", "--pixels", "320", "--dir", tmp_path
    result = wfxform_json("demo nextflow", *options, timeout=550)
    assert [(v["name"], v["eligible"]) for v in result["verdicts"]] == [("ENCODE", True)]
    assert (result["identical"], result["adopted"]) == (True, ["ENCODE"])

    advice = advise(tmp_path / "original", profiles=tmp_path / "profiles")
    early = tmp_path / "transformed"
    assert read_record(early).trace.forecast == advice.forecast
    assert any("Predicted saving" in note for note in report(early, tmp_path / "r.html").notes)
    shutil.copytree(tmp_path / "original", tmp_path / "again", symlinks=True)
    repeated = report([tmp_path / "original", tmp_path / "again", early], tmp_path / "r.html")
    assert "median" in repeated.headline

    main, profiles = tmp_path / "pipeline/main.nf", tmp_path / "profiles"
    assert "planned: ['ENCODE']" in (tmp_path / "overlay/early.config").read_text()
    (record,) = (early / ".nextflow/wfxform/runs").iterdir()
    stored = json.loads(record.read_text())
    stored["predicted"]["forecast"]["original_s"] /= 10  # So the early run has lost time.
    record.write_text(json.dumps(stored))
    overlay = transform_pipeline(main, tmp_path / "next", profiles=profiles, earlier_run=early)
    assert [(d.is_split, LOST_TIME in d.reason) for d in overlay.decisions] == [(False, True)]
    assert overlay.predicted.gain == advise(early, profiles=profiles).forecast.gain == 0

    with open(tmp_path / "pipeline/input/render.py", "a") as sample:
        sample.write("# Another size stands for other samples.")
    assert read_record(early).trace.forecast is None


@pytest.mark.parametrize(
    ("name", "tools", "options"),
    [
        ("montage", ["mAdd", "mDiffFit"], {"grid": 2, "pixels": 100}),
        ("alignment", ["bowtie2", "samtools"], {"shards": 2, "reads": 50}),
    ],
)
def test_a_pipeline_makes_what_its_pegasus_workflow_does(tmp_path, name, tools, options):
    require("nextflow", *tools)
    generate(tmp_path, name, **options)
    nextflow(tmp_path, tmp_path / "nextflow")
    assert not run(tmp_path / "workflow.yml", tmp_path / "pegasus", slots=2).failed
    outputs = compare_outputs(tmp_path / "nextflow", tmp_path / "pegasus")
    assert len(outputs) >= 2
    assert all(outputs.values()), outputs
