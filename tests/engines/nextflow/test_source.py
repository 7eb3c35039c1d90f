"""What `transform` makes of a pipeline's source."""

import codecs
import json
import os
import shutil

import pytest

from tests.engines.nextflow.support import PIPELINES, once
from tests.support import require, wfxform, wfxform_json

pytestmark = pytest.mark.timeout(400)


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    def make(root):
        source = shutil.copytree(PIPELINES / "shapes", root / "shapes")
        inner = source / "inner.nf"  # As an editor on Windows saves it.
        inner.write_bytes(codecs.BOM_UTF8 + inner.read_bytes().replace(b"\n", b"\r\n"))
        before = {path: path.stat().st_ctime_ns for path in source.rglob("*")}
        for name in ("labels.yml", "nextflow-slurm.config"):
            (root / name).touch()
        options = ["--split", "SHARED", "--timeout", "77", "--labels", root / "labels.yml"]
        options += ["--wrapper", "/no/wrapper"]
        report = wfxform_json("transform", source, "-o", root / "out", *options)
        assert {path: path.stat().st_ctime_ns for path in source.rglob("*")} == before
        (root / "report.json").write_text(json.dumps(report))

    return once(tmp_path_factory, "shapes", make)


@pytest.fixture
def report(shapes):
    return json.loads((shapes / "report.json").read_text())


def test_reducers_are_found_through_aliases_subworkflows_and_conditions(report):
    assert report["split"] == ["INNER:GROUPED", "AGAIN:GROUPED", "SORTED", "SHARED", "EITHER"]


def test_the_overlay_has_the_timeout_and_the_labels(shapes):
    config = (shapes / "out" / "early.config").read_text()
    assert "timeout: 77," in config
    assert "split: ['SHARED']," in config
    assert config.endswith(f"includeConfig '{shapes}/nextflow-slurm.config'\n")


def test_a_wrapper_that_is_not_there_is_named(report):
    assert report["notes"][2].startswith("/no/wrapper is no program here")


def test_each_refusal_has_its_file_line_and_cause(report):
    assert {(k["task"], k["file"], k["line"], k["cause"]) for k in report["kept"]} == {
        ("MERGE", "main.nf", 15, "profile"),
        ("RAW", "main.nf", 16, "no producer"),
        ("FILED", "main.nf", 18, "collectFile"),
        ("NATIVE", "main.nf", 22, "not a script"),
    }


def test_split_overrides_a_refusal_and_says_so(report):
    assert report["reasons"]["SHARED"].startswith("forced by --split, although the collected")


def test_files_that_cannot_be_read_are_named_and_left(report):
    assert report["notes"][0].startswith("modules/broken.nf:2: left as it is")
    assert report["notes"][1].startswith("main.nf:7: left as it is: the included file")


def test_the_strict_parser_finds_the_same_reducers(report, tmp_path):
    source = shutil.copytree(PIPELINES / "shapes", tmp_path / "shapes")
    inner = source / "inner.nf"  # That parser allows no variable in an include.
    inner.write_text(inner.read_text().replace("${projectDir}", "."))
    options = ["--split", "SHARED", "-o", tmp_path / "out"]
    environment = os.environ | {"NXF_SYNTAX_PARSER": "v2"}
    strict = wfxform_json("transform", source, *options, env=environment)
    assert (strict["reasons"], strict["kept"]) == (report["reasons"], report["kept"])


def test_a_main_script_that_does_not_parse_is_one_line_and_writes_nothing(tmp_path):
    require("nextflow")
    (tmp_path / "main.nf").write_text("workflow {\n  A(\n")
    done = wfxform("transform", tmp_path, "-o", tmp_path / "out")
    assert done.returncode == 2
    assert done.stderr.startswith(f"{tmp_path}/main.nf:")
    assert done.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "taken/early.config"], "An overlay is a directory"),
        (["-o", "out", "--from", "taken"], "names a finished task"),
        (["-o", "out", "--diff"], "--diff does not apply"),
        (["-o", "out", "--hosts"], "--hosts goes to `wfxform label`"),
        (["-o", "out", "--labels", "taken"], "nextflow-slurm.config: is missing"),
        (["-o", "out", "--timeout", "0"], "at least 1 s"),
        (["-o", "out"], "nextflow is not on PATH"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, arguments, message):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "early.config").write_text("mine")
    done = wfxform("transform", PIPELINES / "shards", *arguments, cwd=tmp_path, env={"PATH": ""})
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
    assert (tmp_path / "taken" / "early.config").read_text() == "mine"
