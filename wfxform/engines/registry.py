"""The engines. A new one is a package beside this file, and its name here."""

from collections.abc import Callable
from importlib import import_module

from wfxform.engines.interface import Engine

_PACKAGES = ("local", "dagman", "slurm", "pegasus", "nextflow", "kubernetes")

ENGINES: dict[str, Engine] = {
    name: import_module(f"wfxform.engines.{name}").ENGINE for name in _PACKAGES
}
RUNNERS = {name: engine for name, engine in ENGINES.items() if engine.runs_workflows}
DEFAULT_RUNNER = next(iter(RUNNERS))
QUEUE_FLAGS = " or ".join(f"--on {name}" for name in RUNNERS if RUNNERS[name].has_queue)
"""For a message that asks the user to choose an engine with a queue."""


def find_engine(can: Callable[[Engine], bool]) -> Engine | None:
    return next(filter(can, ENGINES.values()), None)


def runner_named(name: str, what: str = "a run") -> Engine:
    if name not in RUNNERS:
        from wfxform.model.errors import BadInput

        raise BadInput(f"{what} cannot be on {name!r}. Use one of {', '.join(RUNNERS)}.")
    return RUNNERS[name]
