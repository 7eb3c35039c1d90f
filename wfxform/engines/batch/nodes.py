"""Ask an engine which nodes can take a job, and which labels they carry."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from wfxform.engines.batch.job_options import slurm_site_options
from wfxform.engines.batch.scheduler import Refused, call, patiently
from wfxform.engines.dagman import labels as condor
from wfxform.engines.slurm import labels as slurm
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.labels import HOST_NAME, Labels

_PATIENCE_S = 30.0
_SLURM_CONFIGURATIONS = ("/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf")
# A * marks a node that does not answer.
_USABLE = re.compile(r"(idle|mix|alloc|comp|plnd)[^*]*")


class EngineNode(NamedTuple):
    name: str
    cores: int
    marks: frozenset[str]
    """Slurm's features, or the value of HTCondor's group attribute."""


def list_nodes(engine: str, site_options: Sequence[str] = ()) -> list[EngineNode]:
    """On Slurm, those of the site options' partition, or else of the default one."""
    command = "sinfo" if engine == "slurm" else "condor_status"
    if not shutil.which(command):
        raise BadInput(f"{command} is not on PATH. Run this where you submit {engine} jobs.")
    try:
        nodes = _slurm_nodes(site_options) if engine == "slurm" else _condor_nodes()
    except Refused as error:
        raise TaskFailed(f"The nodes cannot be listed ({error}).") from error
    return sorted({n.name: n for n in nodes if re.match(HOST_NAME, n.name)}.values())


def carry_labels(engine: str, nodes: Sequence[EngineNode], labels: Labels) -> bool:
    """Whether every group is marked, and no node with another group than these labels say."""
    marks = {g.name: slurm.feature(g) if engine == "slurm" else g.name for g in labels.groups}
    wanted = {node: marks[group.name] for group in labels.groups for node in group.nodes}
    present = {mark for node in nodes for mark in node.marks}
    return present.issuperset(marks.values()) and all(
        wanted[node.name] in node.marks for node in nodes if node.name in wanted
    )


def slurm_features() -> slurm.Sizes | None:
    """Of every partition. None where no Slurm is set up, or it does not answer."""
    # sinfo waits a minute for a configuration that does not exist.
    stated = os.environ.get("SLURM_CONF")
    is_set_up = any(map(os.path.exists, [stated] if stated else _SLURM_CONFIGURATIONS))
    if is_set_up and shutil.which("sinfo"):
        with suppress(Refused, TaskFailed):
            rows = re.findall(r"^(\d+) (\d+) (.*)$", _sinfo("--exact", "--format=%c %m %f"), re.M)
            nodes = sorted((slurm.NodeSize(int(c), int(m)), own) for c, m, own in rows)
            return {feature: size for size, own in nodes for feature in own.split(",")}
    return None


def _sinfo(*words: str) -> str:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SINFO_")}
    return call(["sinfo", "--noheader", "--all", *words], "/", environment=environment)


def _slurm_nodes(site_options: Sequence[str]) -> list[EngineNode]:
    stated = slurm.last_value(slurm_site_options(site_options), "--partition", "-p")
    stated = stated or os.environ.get("SBATCH_PARTITION")
    answer = patiently(lambda: _sinfo("--Node", "--format=%N|%c|%t|%P|%f"), _PATIENCE_S)
    return [
        EngineNode(name, int(cores), frozenset(features.split(",")))
        for name, cores, state, partition, features in re.findall(
            r"^(\S+?)\|(\d+)\|(\S+?)\|(\S+?)\|(.*)$", answer, re.MULTILINE
        )
        if _USABLE.fullmatch(state)
        and (partition.rstrip("*") in stated.split(",") if stated else partition.endswith("*"))
    ]


def _condor_nodes() -> list[EngineNode]:
    words = ["condor_status", "-af", "Machine", "TotalCpus", condor.GROUP_ATTRIBUTE]
    answer = patiently(lambda: call(words, "/"), _PATIENCE_S)
    return [
        EngineNode(name, max(1, int(cores)), frozenset([group]))
        for name, cores, group in re.findall(r"^(\S+) (\d+)\S* (.*)$", answer, re.MULTILINE)
    ]
