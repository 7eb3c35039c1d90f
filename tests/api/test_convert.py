import json
import re
import shutil

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from referencing import Registry
from referencing.jsonschema import DRAFT7

from tests.support import ROOT, wfxform, wfxform_json
from wfxform.api.convert import convert
from wfxform.formats.records import read_record
from wfxform.formats.renaming import fit_names
from wfxform.model.errors import BadInput

SAMPLES = ROOT / "tests/samples"
CORPUS = [
    "dax/Montage_25.xml",
    "dax/floodplain.xml",
    "dax/pegasus/datareuse_blackdiamond.dax",
    "dax/pegasus/datareuse_pipeline.dax",
    "dax/pegasus/sample-dax-3.4.xml",
    "wfformat/1.0/montage-chameleon-dss-05d-001.json",
    "wfformat/1.5/nextflow/bacass-dirt02-001.json",
    "nextflow/cws/sarek/original.trace.csv",
    "nextflow/misc/WfCommons/execution_trace.txt",
]


def shape(workflow):
    """All that renaming leaves alone."""
    place = {task_id: index for index, task_id in enumerate(workflow.tasks)}
    return [
        ({place[p] for p in workflow.parents[t.id]}, t.runtime_s, len(t.inputs), len(t.outputs))
        for t in workflow.tasks.values()
    ]


def test_a_dax_becomes_the_same_pegasus_workflow(tmp_path):
    done = wfxform_json("convert", SAMPLES / "tiles.dax", "-o", tmp_path / "w.yml")
    assert (done["kind"], done["tasks"], done["edges"]) == ("pegasus", 3, 2)
    before, after = (read_record(p).workflow for p in (SAMPLES / "tiles.dax", tmp_path / "w.yml"))
    assert (shape(after), after.replicas) == (shape(before), before.replicas)
    for field in [
        "inputs",
        "outputs",
        "arguments",
        "executable",
        "environment",
        "stdout",
        "cores",
        "memory_bytes",
    ]:
        assert getattr(after.tasks["all"], field) == getattr(before.tasks["all"], field)
    assert '"1e3"' in (tmp_path / "w.yml").read_text()


def test_an_old_instance_becomes_the_same_new_one(tmp_path):
    convert(SAMPLES / "flat.json", tmp_path / "w.json.gz")
    before, after = read_record(SAMPLES / "flat.json"), read_record(tmp_path / "w.json.gz")
    assert (after.version, after.workflow.tasks) == ("1.5", before.workflow.tasks)
    assert (after.makespan_s, after.machines) == (before.makespan_s, before.machines)


def test_a_trace_keeps_its_timeline(tmp_path):
    convert(SAMPLES / "nextflow/raw.csv", tmp_path / "w.json")
    assert read_record(tmp_path / "w.json").trace == read_record(SAMPLES / "nextflow/raw.csv").trace


def test_unknown_stays_unknown_and_what_was_lost_is_said(tmp_path):
    notes = convert(SAMPLES / "tiles.dax", tmp_path / "w.json").notes
    after = read_record(tmp_path / "w.json")
    assert (after.makespan_s, after.started_at) == (None, None)
    assert after.workflow.tasks["all"].inputs[0].size_bytes == 100
    assert "their producer's: 1" in notes[0]


def test_a_trace_without_edges_is_not_written_as_independent_tasks(tmp_path):
    trace = shutil.copy(SAMPLES / "nextflow/trace.txt", tmp_path)
    done = wfxform("convert", trace, "-o", tmp_path / "w.json")
    assert (done.returncode, "--dag" in done.stderr) == (2, True)
    assert not (tmp_path / "w.json").exists()


def test_the_input_is_never_overwritten_and_the_format_never_guessed(tmp_path):
    source = shutil.copy(SAMPLES / "flat.json", tmp_path)
    (tmp_path / "link.json").symlink_to(source)
    with pytest.raises(BadInput, match="is an input"):
        convert(source, tmp_path / "link.json")
    with pytest.raises(BadInput, match="--to"):
        convert(source, tmp_path / "w.txt")


@given(st.lists(st.text("a_2 é", max_size=4), unique=True))
def test_fitted_names_stay_distinct(names):
    fitted = fit_names(names, "[^a_0-9]")
    assert len(set(fitted.values())) == len(names)
    for name, fit in fitted.items():
        assert re.fullmatch("[a_0-9]+", fit)
        assert fit == name or not re.fullmatch("[a_0-9]+", name)


@pytest.mark.parametrize("name", [*CORPUS, "pegasus/generated/features.yml"])
def test_wfformat_is_valid_and_reads_back(shared, tmp_path, name):
    convert(shared / "corpus" / name, tmp_path / "w.json")
    schema = json.loads((shared / "corpus/wfformat/schema/wfcommons-schema-1.5.json").read_text())
    jsonschema.Draft7Validator(schema).validate(json.loads((tmp_path / "w.json").read_text()))
    before = read_record(shared / "corpus" / name).workflow
    assert shape(read_record(tmp_path / "w.json").workflow) == shape(before)


@pytest.mark.parametrize("name", CORPUS)
def test_pegasus_yaml_is_valid_and_reads_back(shared, tmp_path, name):
    convert(shared / "corpus" / name, tmp_path / "w.yml")
    schemas = {
        p.name: yaml.safe_load(p.read_text()) for p in shared.glob("corpus/pegasus/schema/*")
    }
    registry = Registry().with_resources((n, DRAFT7.create_resource(s)) for n, s in schemas.items())
    validator = jsonschema.Draft7Validator(schemas["wf-5.0.yml"], registry=registry)
    validator.validate(yaml.safe_load((tmp_path / "w.yml").read_text()))
    before = read_record(shared / "corpus" / name).workflow
    assert shape(read_record(tmp_path / "w.yml").workflow) == shape(before)
