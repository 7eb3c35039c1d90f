"""Call Slurm's commands so that all of them talk to the cluster that sbatch would choose."""

import os
from collections.abc import Sequence

from wfxform.engines.batch.job_files import JobFiles
from wfxform.engines.batch.scheduler import call
from wfxform.model.errors import BadInput

_CLUSTER_VARIABLES = ("SLURM_CLUSTERS", "SBATCH_CLUSTERS")
"""Only sbatch reads the second, and it lets the first win."""
# These would hide jobs or nodes from us, spare jobs from a cancellation, or multiply them.
_MISLEADING = ("SQUEUE_", "SCANCEL_", "SINFO_", "SBATCH_ARRAY_INX=", "SBATCH_WAIT=")


def stated_cluster() -> str:
    """Empty for the local one."""
    for variable in _CLUSTER_VARIABLES:
        if name := os.environ.get(variable, "").strip():
            if "," in name or name.lower() == "all":
                raise BadInput(
                    f"{variable}={name} lets Slurm choose a cluster for each job, but a job can "
                    "wait only for jobs on its own. Name one cluster."
                )
            return name
    return ""


def cluster_of(job_files: JobFiles) -> str:
    """Where a submission's jobs went, whatever the shell that asks now has set."""
    stored = job_files.read("cluster", str)
    return stated_cluster() if stored is None else stored


def environment_for(command: str, cluster: str) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in _CLUSTER_VARIABLES and not f"{name}=".startswith(_MISLEADING)
    }
    return kept | {_CLUSTER_VARIABLES[command == "sbatch"]: cluster} if cluster else kept


def call_slurm(words: Sequence[str], folder: str, cluster: str, stdin: str = "") -> str:
    return call(words, folder, stdin, environment_for(words[0], cluster))
