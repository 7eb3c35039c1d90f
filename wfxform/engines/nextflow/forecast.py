"""What the plugin tells the coordinator. Forecast.groovy and Coordinator.groovy write it."""

from collections.abc import Iterator
from os.path import basename, exists, getsize
from statistics import fmean

from msgspec import Struct

from wfxform.model.flags import commands_of
from wfxform_wrapper.engines.nextflow.task_files import in_task_directory


class Settings(Struct, frozen=True, rename="camel"):
    overlay: str
    records: str
    """wfxform's folder in the launch directory's `.nextflow`."""
    run_name: str
    work: str
    wrapper: list[str]
    local_runs: int
    timeout: float
    split: list[str]
    stream: list[str] = []
    safe_streams: list[str] = []
    uses_containers: bool = False
    planned: list[str] = []
    kept: list[str] = []
    plan_for: float = 0.0
    """For how many seconds of the run `planned` and `kept` hold."""
    elapsed: float = 0.0
    """How many of them had passed when the coordinator was started."""


class Input(Struct, frozen=True, array_like=True):
    name: str
    source: str
    is_ready: bool


class ReducerForecast(Struct, frozen=True, rename="camel"):
    """A reducer's task, as it is or will probably be."""

    name: str
    process: str
    code: str
    """A digest of the process's source."""
    script: str
    executor: str
    """`grid` for all that submit to a batch system."""
    is_real: bool
    """Nextflow has made the task."""
    inputs: list[Input]
    collected: list[str]
    """The sources of the input that collects the files of several tasks."""
    is_chained: bool = False
    """It collects nothing, and starts early only to read a stream. One task wrote `collected`."""
    cores: int = 1
    directory: str = ""
    """Made up, unless the task is real."""
    queued: int = 0
    """How many tasks of any process wait in the local executor's queue."""
    obstacle: str = ""
    """Of a task that has ended: why its process had no forecast, if known."""
    runtime_s: float | None = None
    """Of a task that has succeeded, by Nextflow's trace."""

    def ready(self) -> dict[str, str]:
        return {each.name: each.source for each in self.inputs if each.is_ready}

    def awaited(self) -> set[str]:
        """The directories of the producers that have yet to succeed."""
        origins = (in_task_directory(each.source) for each in self.inputs if not each.is_ready)
        return {origin[0] for origin in origins if origin}

    def unbegun(self) -> Iterator[str]:
        """Lazily, since each is a look into the work directory, which may be on NFS."""
        return (directory for directory in self.awaited() if not has_begun(directory))

    def arrived(self) -> list[str]:
        collected = set(self.collected)
        return [source for source in self.ready().values() if source in collected]

    def collected_bytes(self) -> float:
        """If the files that are still to come are like those that have arrived."""
        sizes = [getsize(source) for source in self.arrived() if exists(source)]
        return fmean(sizes) * len(self.collected) if sizes else 0.0

    def names(self) -> set[str]:
        return {each.name for each in self.inputs}

    def reading_command(self) -> list[str]:
        """The first that is given a collected file, or else one that is given the directory."""
        collected = set(self.collected)
        names = {each.name for each in self.inputs if each.source in collected}
        commands = list(commands_of(self.script.replace("\\\n", " ")))
        given = (words for words in commands if not names.isdisjoint(words[1:]))
        scanning = (words for words in commands if "." in words[1:])
        words = next(given, None) or next(scanning, [""])
        return [basename(words[0]), *words[1:]]


def has_begun(directory: str) -> bool:
    return exists(f"{directory}/.command.begin")


class Update(Struct, frozen=True, rename="camel"):
    forecasts: list[ReducerForecast] | None = None
    """None if the last ones stand."""
    ended: list[ReducerForecast] = []
    idle_cores: dict[str, int] = {}
    """For each chained process, in its executor."""
    is_resting: bool = False
    """The last forecasts are outdated, but the cores are too full for new ones to be of use."""
    is_over: bool = False
