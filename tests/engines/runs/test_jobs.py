import os

import pytest

from tests.engines.support import catalog, job, replicas, write_workflow
from wfxform.api.run import run
from wfxform.model.errors import BadInput


def program(path, *kind, **fields):
    return job("bad", "tool"), {"transformationCatalog": catalog("tool", path, *kind, **fields)}


def reader(place):
    return job("bad", "true", reads="i"), {"replicaCatalog": replicas(i=place)}


REFUSALS = {
    "no job writes and no replica lists": (job("bad", "true", reads="i"), {}),
    'reads "unlisted"': (job("bad", "true", stdin="unlisted"), {}),
    "its replica .* does not exist": reader("gone"),
    "fetches nothing": reader("gsiftp://site.invalid/i"),
    "not a readable file": reader("pipe"),
    "overlaps the run directory": reader("."),
    "not on PATH": (job("bad", "no-such-tool"), {}),
    "does not exist. Install it": program("./gone"),
    "does not exist. Mend": program("./gone", "stageable"),
    "not an executable file": program("./plain"),
    "Unix line ends": program("./dos", "stageable"),
    "UNSET_HERE}, which is not set": program("${UNSET_HERE}/tool"),
    "container 'box'": program("/bin/true", container="box"),
    "sub-workflow": ({"type": "pegasusWorkflow", "id": "bad", "file": "sub.yml", "uses": []}, {}),
    "'../o', which is not inside": (job("bad", "true", writes=["../o"]), {}),
    "'/o', which is not inside": (job("bad", "true", stdout="/o"), {}),
    "'./', which is not inside": (job("bad", "true", writes=["./"]), {}),
    "name is too long": (job("bad", "true", writes=["o" * 300]), {}),
    "no valid name": (job("bad", "true", profiles={"env": {"A=B": "c"}}), {}),
    "longer command": (job("bad", "true", "x" * 32 * os.sysconf("SC_PAGE_SIZE")), {}),
    "no closing quotation": (job("bad", "true", "it's"), {}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_could_not_run_is_refused_with_its_line_before_anything_runs(tmp_path, message):
    (tmp_path / "plain").write_text("#!/bin/sh\n")
    (tmp_path / "dos").write_bytes(b"#!/bin/sh\r\n")
    os.mkfifo(tmp_path / "pipe")
    bad, sections = REFUSALS[message]
    workflow = write_workflow(tmp_path, job("fine", "true"), bad, **sections)
    with pytest.raises(BadInput, match=message) as refusal:
        run(workflow, tmp_path / "run", split_arguments=True)
    assert str(refusal.value).startswith(f"{workflow}:3: job bad ")
    assert "\n" not in str(refusal.value)
    assert not (tmp_path / "run").exists()


def test_a_missing_optional_input_is_no_obstacle(tmp_path):
    uses = [{"lfn": "i", "type": "input", "optional": True}]
    workflow = write_workflow(tmp_path, job("j", "test", "!", "-e", "i", uses=uses))
    assert not run(workflow, tmp_path / "run").failed


def test_variables_are_expanded_in_catalog_paths_and_file_names(tmp_path, monkeypatch):
    monkeypatch.setenv("HERE", str(tmp_path))
    monkeypatch.setenv("SAMPLE", "s1")
    (tmp_path / "data").write_text("x")
    (tmp_path / "cp").symlink_to("/bin/cp")
    workflow = write_workflow(
        tmp_path,
        job("j", "tool", "i", "${SAMPLE}.txt", reads="i", writes=["${SAMPLE}.txt"]),
        replicaCatalog=replicas(i="${HERE}/data"),
        transformationCatalog=catalog("tool", "${here}/cp"),
    )
    run(workflow, tmp_path / "run")
    assert (tmp_path / "run/output/s1.txt").read_text() == "x"
