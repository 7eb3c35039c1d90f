"""Ask Slurm about its nodes."""

import os
import re
import shutil
from contextlib import suppress

from wfxform.engines.batch.scheduler import Refused
from wfxform.engines.placement import NodeSize
from wfxform.engines.slurm.commands import call_slurm, stated_cluster
from wfxform.model.errors import BadInput, TaskFailed

_SLURM_CONFIGURATIONS = ("/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/run/slurm/conf")


def slurm_features() -> dict[str, NodeSize] | None:
    """By feature, its largest node. None where no Slurm is set up, or it does not answer."""
    # sinfo waits a minute for a configuration that does not exist.
    stated = os.environ.get("SLURM_CONF")
    is_set_up = any(map(os.path.exists, [stated] if stated else _SLURM_CONFIGURATIONS))
    if is_set_up and shutil.which("sinfo"):
        with suppress(Refused, TaskFailed, BadInput):
            rows = re.findall(r"^(\d+) (\d+) (.*)$", sinfo("--exact", "--format=%c %m %f"), re.M)
            nodes = sorted((NodeSize(int(c), int(m)), own) for c, m, own in rows)
            return {feature: size for size, own in nodes for feature in own.split(",")}
    return None


def sinfo(*words: str) -> str:
    return call_slurm(["sinfo", "--noheader", "--all", *words], "/", stated_cluster())
