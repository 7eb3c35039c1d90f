"""Slurm as a batch system."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from wfxform.engines.batch.job_files import JobFiles
from wfxform.engines.batch.scheduler import patiently
from wfxform.engines.batch.submission import Submission
from wfxform.engines.batch.system import NODE_JOB, NODES_PATIENCE_S, BatchSystem, EngineNode
from wfxform.engines.slurm.commands import call_slurm, stated_cluster
from wfxform.engines.slurm.job_options import sbatch_options, slurm_site_options
from wfxform.engines.slurm.labels import feature, last_value
from wfxform.engines.slurm.queue_editor import SlurmEditor
from wfxform.engines.slurm.scheduler import Slurm
from wfxform.engines.slurm.sinfo import sinfo
from wfxform.model.labels import NodeGroup

# A * marks a node that does not answer.
_USABLE = re.compile(r"(idle|mix|alloc|comp|plnd)[^*]*")


class SlurmSystem(BatchSystem):
    commands = ("sbatch", "squeue", "scancel")
    nodes_command = "sinfo"

    def check_site_options(self, site_options: Sequence[str]) -> None:
        slurm_site_options(site_options)
        stated_cluster()

    def scheduler(self, submission: Submission, job_files: JobFiles) -> Slurm:
        return Slurm(submission, job_files)

    def queue_editor(
        self, submission: Submission, job_files: JobFiles, cores: Mapping[str, int]
    ) -> SlurmEditor:
        return SlurmEditor(submission, job_files, cores)

    def nodes(self, site_options: Sequence[str]) -> list[EngineNode]:
        """Those of the site options' partition, or else of the default one."""
        stated = last_value(slurm_site_options(site_options), "--partition", "-p")
        stated = stated or os.environ.get("SBATCH_PARTITION")
        answer = patiently(lambda: sinfo("--Node", "--format=%N|%c|%t|%P|%f"), NODES_PATIENCE_S)
        return [
            EngineNode(name, int(cores), frozenset(features.split(",")))
            for name, cores, state, partition, features in re.findall(
                r"^(\S+?)\|(\d+)\|(\S+?)\|(\S+?)\|(.*)$", answer, re.MULTILINE
            )
            if _USABLE.fullmatch(state)
            and (partition.rstrip("*") in stated.split(",") if stated else partition.endswith("*"))
        ]

    def mark_of(self, group: NodeGroup) -> str:
        return feature(group)

    def submit_to_node(
        self, node: str, name: str, folder: Path, site_options: Sequence[str]
    ) -> None:
        own = [f"--nodelist={node}", f"--job-name={name}", "--output=/dev/null", "job", node]
        words = ["sbatch", *sbatch_options(NODE_JOB, site_options), *own]
        call_slurm(words, str(folder), stated_cluster())

    def cancel_named(self, name: str, folder: Path) -> None:
        call_slurm(["scancel", "--me", f"--name={name}"], str(folder), stated_cluster())
