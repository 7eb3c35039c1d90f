"""What the generators share: a Pegasus workflow with inline catalogs, built from file names.

DIR/workflow.yml    names its inputs and programs by absolute path
DIR/input/          the files that no job writes
"""

import io
import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from Pegasus.api import Job, ReplicaCatalog, Transformation, TransformationCatalog, Workflow

from wfxform.formats.authorship import mark_as_own
from wfxform.formats.outputs import make_room, superseding
from wfxform.model.errors import BadInput


def find_programs(packages: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each program's path, given the programs that are needed from each Debian package."""
    paths = {name: shutil.which(name) for names in packages.values() for name in names}
    lacking = [package for package, names in packages.items() if not all(map(paths.get, names))]
    if lacking:
        missing = next(name for name, path in paths.items() if not path)
        raise BadInput(
            f"{missing} is not on the PATH. On Debian or Ubuntu: apt install {' '.join(lacking)}"
        )
    return {name: os.path.abspath(path) for name, path in paths.items() if path}


def check_size(name: str, value: int, allowed: range) -> None:
    if value not in allowed:
        raise BadInput(f"{name} must be from {allowed[0]} to {allowed[-1]}, not {value}.")


def numbered(count: int) -> list[str]:
    """Labels that sort alike as text and as numbers."""
    return [f"{number:0{max(3, len(str(count - 1)))}}" for number in range(count)]


class Builder:
    def __init__(self, name: str, directory: Path, programs: Mapping[str, str]) -> None:
        """`programs` gives the executable of each task type."""
        self._directory = directory.absolute()
        self._programs = programs
        self._workflow = Workflow(name)
        self._replicas = ReplicaCatalog()
        self._inputs: list[Path] = []
        self._placeholders: set[str] = set()
        self._used: dict[str, None] = {}

    def new_input(self, name: str) -> Path:
        """List `name` in the replica catalog, and return the path for the caller to write."""
        path = self._directory / "input" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        make_room(path)
        self._inputs.append(path)
        self._replicas.add_replica("local", name, str(path))
        return path

    def folder(self, name: str) -> str:
        """An input for the jobs that write into a folder: Pegasus makes only those of inputs."""
        placeholder = f"{name}/.keep"
        if placeholder not in self._placeholders:
            self._placeholders.add(placeholder)
            self.new_input(placeholder).touch()
        return placeholder

    def add_job(
        self,
        name: str,
        arguments: Iterable[object],
        *,
        label: str = "",
        reads: Iterable[str] = (),
        writes: Sequence[str] = (),
        results: Iterable[str] = (),
        stdout: str | None = None,
    ) -> None:
        """`writes` stay in the working directory; `results` and any other `stdout` go out."""
        job = Job(name, _id=f"{name}_{label}" if label else name)
        job.add_args(*map(str, arguments)).add_inputs(*reads)
        files = (name for name in writes if name != stdout)
        job.add_outputs(*files, stage_out=False, register_replica=False)
        job.add_outputs(*results, register_replica=False)
        if stdout:
            job.set_stdout(stdout, stage_out=stdout not in writes, register_replica=False)
        self._workflow.add_jobs(job)
        self._used[name] = None

    def write(self) -> Path:
        catalog = TransformationCatalog()
        for name in self._used:
            catalog.add_transformations(
                Transformation(name, site="local", pfn=self._programs[name], is_stageable=False)
            )
        self._workflow.add_transformation_catalog(catalog).add_replica_catalog(self._replicas)
        text = io.StringIO()
        self._workflow.write(text)
        path = self._directory / "workflow.yml"
        with superseding(path) as draft:
            draft.write(text.getvalue().encode())
        for written in self._inputs:
            mark_as_own(written)
        return path
