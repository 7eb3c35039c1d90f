"""Run a user's pipeline, or one of its tasks again, in a directory of `verify`'s."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from subprocess import DEVNULL
from tempfile import mkdtemp

from wfxform.engines.nextflow.command_line import find_nextflow
from wfxform.model.errors import BadInput
from wfxform_wrapper.engines.nextflow.task_files import RUNNER, SCRIPT, TaskFiles
from wfxform_wrapper.sandbox.directory import remove_tree
from wfxform_wrapper.templates import fill

SAID = "nextflow.out"
STDOUT, STDERR = ".command.out", ".command.err"
# They would put the run elsewhere, or leave out its tasks.
_REFUSED = "-resume -w -work-dir -o -output-dir -bg -preview -stub -stub-run".split()
_CONFIGS = ("-c", "-config", "-params-file")
_ELSEWHERE = ("NXF_CACHE_DIR", "NXF_LOG_FILE", "NXF_FILE_ROOT", "NXF_CLOUDCACHE_PATH")
# With small inputs, the producers would otherwise all end before an early run could begin.
_PACE = "executor.submitRateLimit = '1/1s'"
_GRACE_S = 30


class PipelineRunner:
    """`arguments` are those of `nextflow run` after the pipeline, as typed in `cwd`."""

    def __init__(
        self, pipeline: Path, arguments: Sequence[str], inputs: Sequence[str], cwd: Path, slots: int
    ) -> None:
        self._cwd, self._slots = cwd, slots
        self._words = [find_nextflow(), "run", os.path.abspath(cwd / pipeline)]
        project = cwd / (pipeline if (cwd / pipeline).is_dir() else pipeline.parent)
        if (cwd / "nextflow.config").is_file() and not project.samefile(cwd):
            self._words += ["-c", str(cwd / "nextflow.config")]
        self.copied: list[Path] = []
        """Relative paths, which each launch directory needs."""
        for name in inputs:
            if not (found := _relative_matches(name, cwd)):
                raise BadInput("is not a relative path to a file or folder. Check --input.", name)
            self.copied += found
        for before, word in pairwise(["", *arguments]):
            option, _, value = word.partition("=") if word.startswith("-") else (before, "", word)
            if option in _REFUSED:
                raise BadInput(f"verify makes whole runs in its own directory. Leave out {option}.")
            if option in _CONFIGS and value:
                word = word.removesuffix(value) + str(cwd / value)
            elif option != "--outdir":
                self.copied += _relative_matches(value, cwd)
            self._words.append(word)

    def run(
        self, launch: Path, early: Sequence[str] | None = None, limit_s: float | None = None
    ) -> int | None:
        """The status, or None past the limit. `early` has the options of a run with early start."""
        launch.mkdir()
        for name in self.copied:
            (launch / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                if (self._cwd / name).is_dir():
                    shutil.copytree(self._cwd / name, launch / name, dirs_exist_ok=True)
                else:
                    shutil.copy2(self._cwd / name, launch / name)
            except OSError as error:
                raise BadInput(f"cannot be copied: {error}.", name) from None
        config = launch / ".verification.config"
        pace = "" if early is None else _PACE
        config.write_text(fill(__name__, "verification.config", slots=self._slots, pace=pace))
        words = [*self._words, *(early or ()), "-c", str(config), "-w", "work", "--outdir=results"]
        environment = {name: text for name, text in os.environ.items() if name not in _ELSEWHERE}
        if early is not None:
            words = [sys.executable, "-P", "-m", "wfxform", "nextflow", *words[1:]]
        return _wait(words, launch / SAID, environment | {"NXF_ANSI_LOG": "false"}, limit_s)


@contextmanager
def rerun(directory: str) -> Iterator[int | None]:
    """Run a finished task plainly, at the same path and on the same inputs. Yields its status.

    Afterwards the directory is as it was. Its early run is gone, so the task cannot adopt it.
    """
    shelf = mkdtemp(dir=os.path.dirname(directory))
    os.rename(directory, f"{shelf}/own")
    try:
        os.mkdir(directory)
        for name in (RUNNER, SCRIPT):
            shutil.copy2(f"{shelf}/own/{name}", directory)
        yield _wait(["/bin/bash", "-ue", RUNNER], Path(directory, ".command.log"), os.environ)
    finally:
        with suppress(FileNotFoundError):  # Files that a container's root made may not go at once.
            os.rename(directory, f"{shelf}/again")
        os.rename(f"{shelf}/own", directory)
        remove_tree(shelf)


def written_files(directory: str, task: TaskFiles) -> Iterator[str]:
    """All but Nextflow's own files and the staged inputs."""
    staged = {os.path.normpath(each.name) for each in task.inputs}
    for parent, folders, files in os.walk(directory):
        links = [name for name in folders if os.path.islink(f"{parent}/{name}")]
        for name in (os.path.relpath(f"{parent}/{each}", directory) for each in (*files, *links)):
            if name not in staged and not name.startswith((".command.", ".exitcode")):
                yield name


def _relative_matches(pattern: str, cwd: Path) -> list[Path]:
    if not pattern or os.path.isabs(pattern):
        return []
    found = [cwd / pattern] if os.path.exists(cwd / pattern) else []
    with suppress(ValueError, OSError):
        found = found or sorted(cwd.glob(re.sub(r"(\*|\{[^}]*\})+", "*", pattern)))
    names = [path.relative_to(cwd) for path in found]
    if any(not name.parts or ".." in name.parts for name in names):
        raise BadInput("is not below the current directory. Give it as an absolute path.", pattern)
    return names


def _wait(
    words: Sequence[str], log: Path, environment: Mapping[str, str], limit_s: float | None = None
) -> int | None:
    """In the folder of `log`. TERM lets Nextflow, or a task's launcher, end what it has started."""
    with (
        log.open("wb") as said,
        subprocess.Popen(
            words, cwd=log.parent, env=environment, stdin=DEVNULL, stdout=said, stderr=said
        ) as process,
    ):
        try:
            return process.wait(limit_s)
        except subprocess.TimeoutExpired:
            return None
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_S)
            process.kill()
