"""Early runs under `nonsharedfs`, where PegasusLite gives each job a directory of its own.

    producer --(stage-out)--> shared scratch --(fetched when needed)--> start
                                    `--------(stage-in)---------------> finish

The spool lies in the shared scratch. The finish has other copies of the inputs than the start
had, so it compares them by content.
"""

from __future__ import annotations

import copy
import glob
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from wfxform_wrapper import processes
from wfxform_wrapper.engines.kickstart import HeartbeatMonitor, decoded, mark_of
from wfxform_wrapper.errors import Discard
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.absence import is_unlisted
from wfxform_wrapper.protocol.job import Job
from wfxform_wrapper.protocol.spool import Spool

LINKS_VARIABLE = "PEGASUS_WFXFORM_LINKS"
"""For a start: Pegasus stages inputs in as symbolic links."""
_TRANSFER = re.compile(r'"lfn": "(.*)",\n(?:(?!.*"lfn").*\n)*?.*"url": "file://(/[^"]*)/\1"')
_MAPPED = re.compile(r"/(?:\.|[0-9A-F]{2}/[0-9A-F]{2})$")
"""What the planner's flat and hashed mappers put between the directory and a file's name."""
_JOB_DIRECTORY = re.compile(rb"/pegasus\.[A-Za-z0-9]{9}\b")
_IMAGE_VARIABLES = (b"APPTAINER_CONTAINER", b"SINGULARITY_CONTAINER")
_PLACE_VARIABLES = (b"_CONDOR_SCRATCH_DIR", b"pegasus_lite_start_dir", b"TMPDIR")


@cache
def find_staging_directory(encoded_scratch: str) -> str:
    """The workflow's own, below the site's shared scratch. Empty if this job has none."""
    scratch = os.path.normpath(decoded(encoded_scratch)) + "/"
    found = map(os.path.normpath, _mount_points() if _is_in_container() else _named_by_the_script())
    return next((path for path in reversed(list(found)) if path.startswith(scratch)), "")


def _named_by_the_script() -> Iterator[str]:
    """The planner tells a job of the directory only through the transfers in its script."""
    for pid in processes.ancestors():
        for word in processes.command_of(pid)[1:2]:
            path = os.path.join(os.environ["pegasus_lite_start_dir"], word)  # noqa: SIM112
            with suppress(OSError):
                if os.path.isfile(path):
                    with open(path, errors="surrogateescape") as script:
                        if "pegasus_lite_version" in script.read(200):
                            transfers = _TRANSFER.findall(script.read())
                            yield from (_MAPPED.sub("", place) for _, place in transfers)
                            return


def _mount_points() -> Iterator[str]:
    """The planner mounts the directory in a container, after the user's own mounts."""
    with open("/proc/self/mountinfo", errors="surrogateescape") as mounts:
        for line in mounts:
            yield re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), line.split(" ")[4])


def _is_in_container() -> bool:
    return any(name in os.environb for name in _IMAGE_VARIABLES)


def _images() -> Iterator[str]:
    """Pegasus stages the job's image into the working directory, or links it there."""
    for name in sorted(os.listdir(".")) if _is_in_container() else ():
        if name.endswith((".sif", ".simg", ".img")):
            yield os.readlink(name) if os.path.islink(name) else fingerprint.of_copy(name)


class StagedJob(Job):
    has_engine_files = links_may_differ = True

    def identity(self) -> dict[str, str]:
        anywhere = copy.copy(self)
        anywhere.workdir, anywhere.environment = "", dict(self._variables_without_places())
        # Even on one machine, two jobs' containers differ as two nodes do.
        return Job.identity(anywhere) | {"image": fingerprint.digest(_images()), "node": "any"}

    def _variables_without_places(self) -> Iterator[tuple[bytes, bytes]]:
        stated = [os.fsencode(self.workdir), *map(self.environment.get, _PLACE_VARIABLES)]
        places = [place for place in stated if place and place != b"/tmp"]
        for name, value in self.environment.items():
            if not (name.startswith(b"pegasus_lite_") or name in _IMAGE_VARIABLES):
                for place in places:
                    value = value.replace(place, b"<job>")
                yield name, _JOB_DIRECTORY.sub(b"", value)

    def check_result(self, sandbox_work: str, streams: Iterable[str]) -> None:
        """Any run's directory has a random path, so only a link into it can do harm."""
        for directory, folders, files in os.walk(sandbox_work):
            for path in (f"{directory}/{name}" for name in (*folders, *files)):
                if os.path.islink(path) and os.path.basename(self.workdir) in os.readlink(path):
                    name = os.path.basename(path)
                    raise Discard(f'its output "{name}" is a link into the job\'s own directory')

    def restate(self, kind: str, name: str, seen: str) -> tuple[str, str] | None:
        if name.startswith("/"):
            return None if kind == "entry" and self.workdir.startswith(f"{name}/") else (kind, seen)
        if kind == "input" or (kind == "entry" and seen[0] == "f"):
            return "copy", fingerprint.of_copy(f"{self.workdir}/{name}")
        return kind, seen


class StagingMonitor(HeartbeatMonitor):
    """Stages an input in as Pegasus would, once its producer has staged it out."""

    def __init__(self, spool: Spool, workdir: str, staging: str) -> None:
        super().__init__(spool, workdir, os.environ)
        self._staging = staging
        self._places: dict[str, str] = {}

    def look(self, name: str, waited_s: float, unreleased: Iterable[str]) -> None:
        size = records.read(mark_of(self._spool, name)).get("size")
        place = self._place(name)
        if self._stamps(name) and os.path.isfile(place) and size == str(os.path.getsize(place)):
            self._release([name])
        else:
            super().look(name, waited_s, unreleased)

    def _place(self, name: str) -> str:
        if name not in self._places:
            hashed = glob.glob(f"{glob.escape(self._staging)}/??/??")
            listed = (top for top in (self._staging, *hashed) if not is_unlisted(name, top))
            if not (
                found := next(filter(os.path.lexists, (f"{top}/{name}" for top in listed)), "")
            ):
                return f"{self._staging}/{name}"
            self._places[name] = found
        return self._places[name]

    def _release(self, names: list[str]) -> None:
        for name in names:
            source, target = self._place(name), f"{self._workdir}/{name}"
            os.makedirs(os.path.dirname(target), exist_ok=True)
            if LINKS_VARIABLE in os.environ:
                with suppress(FileExistsError):
                    os.symlink(source, target)
            elif os.path.isdir(source):
                shutil.copytree(source, target, copy_function=shutil.copy, dirs_exist_ok=True)
            else:
                shutil.copy(source, target)
        super()._release(names)
