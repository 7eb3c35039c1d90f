"""What Nextflow's `.command.run` and `.command.sh` say about one task.

Nextflow writes both from fixed templates. A task that does not look as expected gets an
`obstacle`, and is then neither started early nor adopted.
"""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

RUNNER, SCRIPT = ".command.run", ".command.sh"
# Nextflow's own addition to a script that has `env` or `eval` outputs.
CAPTURE = "\n# capture process environment\n"
# How every reason begins that no other forecast of the same script would escape.
PATH_IN_RESULT = "the path of its directory"

_NAME = re.compile(r"^(?:### name: '(.*)'|# NEXTFLOW TASK: (.*))$", re.M)
_BEGIN = re.compile(r"^ *touch (.+)/\.command\.begin$", re.M)
_TASK_DIRECTORY = re.compile(r"(.*/[0-9a-f]{2}/[0-9a-f]{30})/(.+)", re.S)
_IMAGE = re.compile(r"^### container: '(.+)'$", re.M)
_ENGINE = re.compile(
    r"\b(?:(docker|podman)\b.*? run|(apptainer|singularity)\b.*? (?:exec|run))(?= )"
)
_ENTRY = "\n$NXF_ENTRY\n"
# The overlay's hook, if any, and then the `beforeScript`, `module`, `conda` and `spack` directives.
_SET_UP = re.compile(
    r"(?P<head>/\.command\.begin\n *set \+u\n)(?: *# beforeScript directive\n)?"
    r"(?: *wfxform_task=\$PWD\n.*? esac\n *}\n)?(?P<lines>.*)^(?= *set -u$)",
    re.M | re.S,
)
_WAYS_OUT = re.compile(r"\b(?:pwd|PWD|NXF_TASK_WORKDIR|BASH_SOURCE)\b|(?<![\w.])\.\./")


class StagedInput(NamedTuple):
    name: str
    source: str
    mode: str
    """As the `stageInMode` directive calls it."""


class ContainerLaunch(NamedTuple):
    """Nextflow's line is `head`, `options`, the command that it runs inside, and `tail`."""

    engine: str
    image: str
    head: str
    options: str
    tail: str
    functions: str
    """Shell code that the line needs."""


class TaskFiles(NamedTuple):
    name: str
    runner: str
    script: str
    inputs: tuple[StagedInput, ...]

    @property
    def process(self) -> str:
        return process_of(self.name)

    @property
    def is_local(self) -> bool:
        return "NXF_CHDIR=" not in (head := self.runner.partition("\nset -e\n")[0]) and (
            "\n#SBATCH " not in head
        )

    @property
    def uses_scratch(self) -> bool:
        return "NXF_SCRATCH=''" not in self.runner

    @property
    def is_traced(self) -> bool:
        return _body(self.runner, "nxf_launch").rstrip('"').endswith(" nxf_trace")

    @property
    def interpreter(self) -> list[str]:
        return shlex.split(self.script.partition("\n")[0][2:])

    @property
    def container(self) -> ContainerLaunch | None:
        launch, inner = _body(self.runner, "nxf_launch"), self._inner_command()
        image, engine = _IMAGE.search(self.runner), _ENGINE.search(launch)
        if not (inner and image and engine) or engine.end() > inner.start() or "\n" in launch:
            return None
        exports = self.runner.partition("\nnxf_container_env() {\n")[2].partition("\nEOF\n")[0]
        return ContainerLaunch(
            engine[1] or engine[2],
            image[1],
            launch[: engine.end()],
            launch[engine.end() : inner.start()],
            launch[inner.end() :],
            exports and f"nxf_container_env() {{\n{exports}\nEOF\n}}",
        )

    def launch_obstacle(self) -> str:
        """Why the interpreter and the script alone would not do what Nextflow's launch does."""
        if "/.command.in" in self.runner:
            return "it has a `stdin` input"
        inner = self._inner_command()
        if not inner or not self.runner.endswith(_ENTRY) or not _SET_UP.search(self.runner):
            return f"its {RUNNER} is not laid out as expected"
        if inner.start() and not self.container:
            return "it is launched by something other than Apptainer, Singularity, Docker or Podman"
        return ""

    def _inner_command(self) -> re.Match[str] | None:
        """What runs the script, at the end of Nextflow's launch."""
        begin = _BEGIN.search(self.runner)
        directory = re.escape(begin[1] if begin else "")
        shebang = re.escape(self.script.partition("\n")[0][2:].strip())
        traced = rf"(?:/usr/bin/env )?[\w/]*bash(?: -[-\w ]+)? {directory}/{RUNNER} nxf_trace"
        pattern = rf'(?:{shebang} {directory}/{SCRIPT}|{traced})(?="?$)'
        return re.search(pattern, _body(self.runner, "nxf_launch"))

    def obstacle(self) -> str:
        """Why it cannot run early."""
        if problem := self.launch_obstacle():
            return problem
        if mode := next((s.mode for s in self.inputs if s.mode in ("copy", "link")), None):
            return f"stageInMode '{mode}' gives it other files than an early run would read"
        if way := _WAYS_OUT.search(self.script.partition(CAPTURE)[0]):
            return f"its script depends on where its directory is (`{way[0]}`)"
        return ""

    def runner_for(
        self, control: str, workdir: str, prefix: list[str], capture: Sequence[str] = ()
    ) -> str:
        """A `.command.run` that sets up the same environment and then runs `prefix` and the script.

        It stages nothing, and stops before `afterScript`. `control` holds its `.command` files.
        `capture` is a command that takes the lines that set up the environment, from
        `beforeScript` to `spack`, and prints what to run in their place.
        """
        begin = _BEGIN.search(self.runner)
        assert begin
        moved = self.runner[: -len(_ENTRY)].replace(begin[1], shlex.quote(control))
        if begin[1][-30:] in moved:
            raise OSError(f"its {RUNNER} names its directory in a way that cannot be replaced")
        if capture:
            moved = _SET_UP.sub(
                lambda part: part["head"] + _captured(part["lines"], capture), moved
            )
        command = shlex.join([*prefix, *self.interpreter, f"{control}/{SCRIPT}"])
        from wfxform_wrapper.templates import fill

        ending = fill(__name__, "early_runner.sh", workdir=shlex.quote(workdir), command=command)
        return f"{moved}\n{ending}"


def read_task(directory: str) -> TaskFiles:
    """Raises OSError if the directory holds no task."""
    runner = read_text(f"{directory}/{RUNNER}")
    name = _NAME.search(runner)
    if not name:
        raise OSError(f"{directory}/{RUNNER} names no task")
    staging = _body(runner, "nxf_stage")
    if staging.endswith("/.command.stage"):
        staging = read_text(f"{directory}/.command.stage")
    inputs = filter(None, (_staged(line, directory) for line in staging.split("\n")))
    return TaskFiles(name[1] or name[2], runner, read_text(f"{directory}/{SCRIPT}"), tuple(inputs))


def process_of(task_name: str) -> str:
    return task_name.partition(" (")[0]


def in_task_directory(path: str) -> tuple[str, str] | None:
    """The directory of the task that a file belongs to, and its name there."""
    found = _TASK_DIRECTORY.fullmatch(path)
    return (found[1], found[2]) if found else None


def read_text(path: str) -> str:
    with open(path, "rb") as stream:
        return os.fsdecode(stream.read())


def _captured(lines: str, capture: Sequence[str]) -> str:
    if not lines.strip():
        return lines
    # Nextflow's function for `module` is defined further up.
    code = '"$(declare -f nxf_module_load)"' + shlex.quote(f"\n{lines}")
    return f"""\
    wfxform_state=$({shlex.join(capture)} {code})
    eval "$wfxform_state" || true
"""


def _body(runner: str, function: str) -> str:
    return runner.partition(f"\n{function}() {{\n")[2].partition("\n}\n")[0].strip()


def _staged(line: str, directory: str) -> StagedInput | None:
    try:
        words = shlex.split(line) if "\\" in line else line.split()
    except ValueError:
        return None
    command = words[words.index("&&") + 1 :] if "&&" in words else words
    mode = {"ln -s": "symlink", "ln": "link", "cp -fRL": "copy"}.get(" ".join(command[:-2]))
    if not mode:
        return None
    source, name = command[-2:]
    if source.startswith("/"):
        return StagedInput(name, source, mode)
    beside = os.path.join(os.path.realpath(directory), os.path.dirname(name), source)
    return StagedInput(name, os.path.normpath(beside), "rellink")
