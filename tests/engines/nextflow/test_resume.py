"""-resume and the smallest executor, on three shards and their reducer."""

import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, outcomes, submitted, write_shards
from tests.support import require
from wfxform.engines.nextflow.overlay import overlay_text
from wfxform_wrapper.cli import command_prefix

pytestmark = pytest.mark.timeout(600)
PIPELINE = PIPELINES / "shards"
TRACED = """\
poolSize = 3
executor { cpus = 3; queueSize = 3 }
trace { enabled = true; overwrite = true }
process.shell = ['bash', '-C', '-e', '-u', '-o', 'pipefail']
"""


@pytest.fixture
def overlay(tmp_path):
    require("nextflow")
    write_shards(tmp_path)
    config = tmp_path / "early.config"
    config.write_text(overlay_text(tmp_path, {"GATHER": False}, command_prefix()))
    return ["-c", config]


def test_the_overlay_reruns_nothing_and_adopts_on_one_cpu(tmp_path, overlay):
    (tmp_path / "nextflow.config").write_text(TRACED)
    nextflow(PIPELINE, tmp_path, turns="SHARD a after b\nSHARD b after c")
    nextflow(PIPELINE, tmp_path, "-resume", *overlay)
    assert submitted(tmp_path) == []

    (tmp_path / "b.in").write_text("changed\n")
    (tmp_path / "one.config").write_text("executor.cpus = 1\nprocess.maxForks = 1\n")
    options = [*overlay, "-c", "one.config"]
    nextflow(PIPELINE, tmp_path, "-resume", *options, turns="SHARD b early GATHER")
    assert submitted(tmp_path) == ["GATHER", "SHARD (b)"]
    assert outcomes(tmp_path) == {"GATHER": True}
    assert (tmp_path / "output" / "all.txt").read_text() == "A\nCHANGED\nC\n"

    nextflow(PIPELINE, tmp_path, "-resume")
    assert submitted(tmp_path) == []
