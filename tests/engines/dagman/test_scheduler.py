"""Event logs of HTCondor versions that the mini-cluster does not have."""

from pathlib import Path

import pytest

from tests.engines.batch.support import Submitted
from tests.engines.support import shell, write_workflow
from wfxform.engines.dagman import scheduler

LOG = """\
000 (007.000.000) 2026-08-01 10:00:00 Job submitted from host: <10.0.0.1:9618>
    {note}
...
012 (007.000.000) 2026-08-01 10:00:09 Job was held.
\tJob has gone over cgroup memory limit of 128 megabytes.
\tCode 34 Subcode 102
...
009 (007.000.000) 2026-08-01 10:00:11 Job was aborted.
\tThe job attribute PeriodicRemove expression evaluated to TRUE
...
"""


@pytest.mark.parametrize(
    "note",
    [
        "DAG Node: n1_b",
        '[ DAGNodeName = "n1_b"; JobBatchName = "wfxform-1" ]',
        '[ JobBatchName = "wfxform-1"; DAGNodeName = "n1_b" ]',
    ],
)
def test_a_hold_reason_is_found_whatever_the_form_of_the_notes(tmp_path, monkeypatch, note):
    run = Submitted(write_workflow(tmp_path, shell("a", ":"), shell("b", ":")), on="dagman")
    Path(run.job_files.folder, "engine/workflow.dag.nodes.log").write_text(LOG.format(note=note))
    monkeypatch.setattr(scheduler, "call", lambda *_: "")
    assert scheduler.Dagman(run.submission, run.job_files).poll().endings == {
        1: "HTCondor says: Job has gone over cgroup memory limit of 128 megabytes"
    }
