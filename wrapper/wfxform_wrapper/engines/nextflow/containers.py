"""Run the wrapper in a task's container, by the launch that Nextflow wrote for the task.

The early run and the adoption each get a container of their own, so both see the image's files
and environment. A plain run stays Nextflow's own launch, untouched.
"""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence

from wfxform_wrapper.engines import portable_python
from wfxform_wrapper.engines.nextflow.task_files import ContainerLaunch
from wfxform_wrapper.protocol import fingerprint
from wfxform_wrapper.protocol.job import inherited_environment

# A path that has the same place inside. Nextflow derives these from the task's inputs.
_SAME_PLACE = re.compile(r" (?:-v (/[^\s:]*):\1|-B (/[^\s:]*)(?::\2)?)(:[\w,]+)?(?= )")
# Nextflow puts the command between double quotes, or leaves it bare.
_PLAIN_WORD = re.compile(r"[\w@%+=:,./-]+")
_INSPECT_S = 60
_MODULES = [
    f"wfxform_wrapper.{name}"
    for name in (
        "cli protocol.start protocol.early_run protocol.finish gates.ptrace gates.streams "
        "engines.nextflow.commands engines.nextflow.path_leaks"
    ).split()
]


def call(launch: ContainerLaunch, run: str, needs: str, words: Sequence[str]) -> tuple[int, bytes]:
    """The status and stderr of `wfxform-wrap nextflow WORDS` in the container.

    `needs` is a directory that it must be able to write. Raises OSError if it cannot be launched.
    """
    wrapper = portable_python.wrapper_in(run, _MODULES)
    command = [*wrapper, "nextflow", "in-container", _identity(launch), *words]
    if odd := next((word for word in command if not _PLAIN_WORD.fullmatch(word)), None):
        raise OSError(f'"{odd}" cannot be passed to its container')
    is_daemonless = launch.engine in ("apptainer", "singularity")
    options = "" if is_daemonless else " --rm"
    mounts = [(v or b, mode) for v, b, mode in _SAME_PLACE.findall(launch.options)]
    if missing := next((path for path, _ in mounts if not os.path.exists(path)), None):
        raise OSError(f'its container mounts "{missing}", which is gone')  # Docker would make it.
    if not any(f"{needs}/".startswith(f"{path}/") and "ro" not in mode for path, mode in mounts):
        options += f" -B {needs}" if is_daemonless else f" -v {needs}:{needs}"
    line = launch.head + options + launch.options + " ".join(command) + launch.tail
    done = subprocess.run(
        ["/bin/bash", "-c", f"{launch.functions}\n{line}"],
        env=inherited_environment(),
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    return done.returncode, done.stderr


def _identity(launch: ContainerLaunch) -> str:
    """A digest of the image's content and the engine's options. A name or tag proves nothing."""
    if launch.engine in ("apptainer", "singularity"):
        if not os.path.exists(launch.image):
            raise OSError(f"its image {launch.image} is not a file on this node")
        image = fingerprint.of_input(launch.image)
    else:
        engine = launch.head.removesuffix(" run")
        asked = subprocess.run(
            [
                "/bin/bash",
                "-c",
                f'{engine} image inspect --format "{{{{.Id}}}}" "$0"',
                launch.image,
            ],
            env=inherited_environment(),
            capture_output=True,
            timeout=_INSPECT_S,
        )
        if asked.returncode:
            raise OSError(f"its image {launch.image} has not been pulled on this node")
        image = os.fsdecode(asked.stdout)
    return fingerprint.digest([image, launch.head, _SAME_PLACE.sub("", launch.options)])
