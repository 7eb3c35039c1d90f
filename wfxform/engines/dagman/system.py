"""HTCondor as a batch system."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from wfxform.engines.batch.job_files import JobFiles
from wfxform.engines.batch.scheduler import call, patiently
from wfxform.engines.batch.submission import Submission
from wfxform.engines.batch.system import NODE_JOB, NODES_PATIENCE_S, BatchSystem, EngineNode
from wfxform.engines.dagman.job_options import condor_site_options, submit_commands, submit_lines
from wfxform.engines.dagman.labels import GROUP_ATTRIBUTE
from wfxform.engines.dagman.queue_editor import CondorEditor
from wfxform.engines.dagman.scheduler import Dagman
from wfxform.model.labels import NodeGroup
from wfxform_wrapper.templates import fill

# HTCondor sets these for each job, and a task should see its values rather than the user's.
_HTCONDORS_VARIABLES = (
    "_CONDOR_",
    "TMPDIR=",
    "TMP=",
    "TEMP=",
    "HOSTNAME=",
    "CUDA_VISIBLE_DEVICES=",
)


class HTCondor(BatchSystem):
    commands = ("condor_submit_dag", "condor_submit", "condor_q", "condor_rm")
    nodes_command = "condor_status"

    def check_site_options(self, site_options: Sequence[str]) -> None:
        condor_site_options(site_options)

    def scheduler(self, submission: Submission, job_files: JobFiles) -> Dagman:
        return Dagman(submission, job_files)

    def queue_editor(
        self, submission: Submission, job_files: JobFiles, cores: Mapping[str, int]
    ) -> CondorEditor:
        return CondorEditor(submission, job_files, cores)

    def environment_to_store(self, environment: Mapping[str, str]) -> dict[str, str]:
        """`getenv` would show it to every user of the pool, and many pools forbid it."""
        items = environment.items()
        return {k: v for k, v in items if not f"{k}=".startswith(_HTCONDORS_VARIABLES)}

    def nodes(self, site_options: Sequence[str]) -> list[EngineNode]:
        words = ["condor_status", "-af", "Machine", "TotalCpus", GROUP_ATTRIBUTE]
        answer = patiently(lambda: call(words, "/"), NODES_PATIENCE_S)
        return [
            EngineNode(name, max(1, int(cores)), frozenset([group]))
            for name, cores, group in re.findall(r"^(\S+) (\d+)\S* (.*)$", answer, re.MULTILINE)
        ]

    def mark_of(self, group: NodeGroup) -> str:
        return group.name

    def submit_to_node(
        self, node: str, name: str, folder: Path, site_options: Sequence[str]
    ) -> None:
        options = [*site_options, f'requirements=TARGET.Machine == "{node}"']
        commands = submit_lines(submit_commands(NODE_JOB, options))
        text = fill(__name__, "node_job.sub", commands=commands, node=node, name=name)
        call(["condor_submit", "-"], str(folder), text)

    def cancel_named(self, name: str, folder: Path) -> None:
        call(["condor_rm", "-constraint", f'JobBatchName == "{name}"'], str(folder))
