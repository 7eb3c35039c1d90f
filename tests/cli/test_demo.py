import json
import os
import shutil

import pytest
from click.testing import CliRunner

from tests.support import require, wfxform, wfxform_json
from wfxform.api.demo import DemoResult, compare_outputs
from wfxform.cli.demo import demo
from wfxform.model.plan import SplitPlan
from wfxform.model.trace import Span, Trace

# At half these pixels, noise decides whether the split is predicted to pay.
SMALL = ("--size", 8, "--pixels", 320)


def test_the_demo_adopts_the_encoder_and_keeps_its_files_when_asked(tmp_path):
    root = tmp_path / "my demo"
    result = wfxform_json("demo", "--dir", root, *SMALL)
    assert result["identical"] is True
    assert result["adopted"] == ["encode"]
    assert result["gate"] in ("ptrace", "fuse")
    assert result["original_s"] > 0 < result["transformed_s"]
    assert (root / "transformed/output/animation.gif").read_bytes().startswith(b"GIF89a")


def test_the_demo_draws_two_timelines_in_80_columns_and_leaves_nothing(tmp_path):
    done = wfxform("demo", *SMALL, env=os.environ | {"TMPDIR": str(tmp_path), "COLUMNS": "80"})
    assert done.returncode == 0, done.stderr
    lines = done.stdout.splitlines()
    assert [line.split()[0] for line in lines if line.endswith(" s") and line[0] != " "][-2:] == [
        "original",
        "transformed",
    ]
    assert "encode (early)" in done.stdout
    assert "with the same bytes in SHA256SUMS, animation.gif." in done.stdout
    assert max(map(len, lines)) <= 80
    assert not list(tmp_path.glob("wfxform-demo-*"))


@pytest.mark.parametrize(
    ("transformed_s", "pace", "too_close"),
    [
        (84, "16% sooner", False),
        (85, "15% sooner", True),
        (110, "10% later", True),
        (116, "16% later", False),
    ],
)
def test_the_demo_says_when_noise_could_explain_its_gain_or_loss(
    monkeypatch, transformed_s, pace, too_close
):
    traces = (
        Trace(workflow="w", spans=(Span("t", "t", 0, end_s),), parents={"t": ()}, machines={})
        for end_s in (100, transformed_s)
    )
    result = DemoResult([], SplitPlan(()), *traces, {"out": True})
    monkeypatch.setattr("wfxform.api.demo.demo", lambda *_, **__: result)
    said = " ".join(CliRunner().invoke(demo).stdout.split())
    assert f"Finished {pace}" in said
    assert ("too close to tell apart" in said) is too_close
    assert json.loads(CliRunner().invoke(demo, "--json").stdout)["too_close_to_tell"] is too_close


def test_outputs_that_differ_give_status_1_and_are_kept(tmp_path):
    (tmp_path / "sha256sum").write_text("#!/bin/sh\necho $$\n")
    (tmp_path / "sha256sum").chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
    result = wfxform_json("demo", "--size", 2, "--pixels", 16, status=1, env=env)
    assert result["identical"] is False
    assert result["outputs"] == {"SHA256SUMS": False, "animation.gif": True}
    assert os.path.isfile(f"{result['dir']}/original/output/SHA256SUMS")


def test_a_file_that_only_one_run_wrote_counts_as_different(tmp_path):
    (tmp_path / "a/output/deep").mkdir(parents=True)
    (tmp_path / "a/output/deep/both").write_text("1")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    (tmp_path / "b/output/extra").touch()
    assert compare_outputs(tmp_path / "a", tmp_path / "b") == {"deep/both": True, "extra": False}


def test_montage_names_its_packages_when_they_are_missing(tmp_path):
    done = wfxform("demo", "montage", env={"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert done.stderr.endswith("apt install montage montage-gridtools\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--sky", "notes.txt"], "takes no --sky"),
        (["--size", "1"], "must be from 2"),
        (["--dir", "."], "is not empty"),
        (["montage", "--sky", "notes.txt"], "notes.txt: this is not a FITS image"),
    ],
)
def test_bad_input_is_refused_in_one_line(tmp_path, arguments, cause):
    if "montage" in arguments:
        require("mImgtbl", "mConcatFit")
    (tmp_path / "notes.txt").write_text("mine")
    done = wfxform("demo", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    assert os.listdir(tmp_path) == ["notes.txt"]
