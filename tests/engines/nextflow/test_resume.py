"""-resume and the smallest executor, on three shards and their reducer."""

import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, outcomes, submitted, write_shards
from tests.support import require

pytestmark = pytest.mark.timeout(600)
PIPELINE = PIPELINES / "shards"
TRACED = """\
poolSize = 3
executor { cpus = 3; queueSize = 3 }
trace { enabled = true; overwrite = true }
process.shell = ['bash', '-C', '-e', '-u', '-o', 'pipefail']
"""


def test_the_one_command_reruns_nothing_and_adopts_new_samples_on_one_cpu(tmp_path):
    require("nextflow")
    write_shards(tmp_path)
    (tmp_path / "nextflow.config").write_text(TRACED)
    nextflow(PIPELINE, tmp_path, turns="SHARD a after b\nSHARD b after c")

    (tmp_path / "z.in").write_text("new\n")
    (tmp_path / "one.config").write_text("executor.cpus = 1\nprocess.maxForks = 1\n")
    options = ["-resume", "-c", "one.config"]
    said = nextflow(PIPELINE, tmp_path, *options, turns="SHARD z early GATHER", early=True)
    assert submitted(tmp_path) == ["GATHER", "SHARD (z)"]
    assert outcomes(tmp_path) == {"GATHER": True}
    assert said.startswith("wfxform: 1 of 1 reducer adopted an early run.\n  GATHER started early,")
    assert (tmp_path / "output" / "all.txt").read_text() == "A\nB\nC\nNEW\n"

    nextflow(PIPELINE, tmp_path, "-resume")
    assert submitted(tmp_path) == []
