"""The fields that we use, under every name that they have had.

Long lists stay undecoded (`Raw`) and are read an entry at a time, so that a large instance
is never in memory twice.
"""

from msgspec import Raw, Struct

VERSIONS = ("1.0", "1.1", "1.2", "1.3", "1.4", "1.5")
NO_DATE = "1970-01-01T00:00:00+00:00"


class _Element(Struct, rename="camel", gc=False, omit_defaults=True):
    pass


class Command(_Element):
    program: str | None = None
    arguments: list[str | int | float] | None = None


class Cpu(_Element):
    count: int | None = None
    core_count: int | None = None


class MachineEntry(_Element):
    node_name: str
    cpu: Cpu | None = None
    memory: float | None = None
    memory_in_bytes: float | None = None


class FlatFile(_Element):
    name: str
    link: str
    path: str | None = None
    size: float | None = None
    size_in_bytes: float | None = None


class Measured(_Element):
    """A task's entry in the execution section; in the flat layout, a part of the task."""

    id: str | int | None = None
    runtime: float | None = None
    runtime_in_seconds: float | None = None
    executed_at: str | None = None
    started_at: str | None = None
    command: Command | None = None
    arguments: list[str | int | float] | None = None
    cores: float | None = None
    core_count: float | None = None
    memory: float | None = None
    memory_in_bytes: float | None = None
    priority: float | None = None
    machine: str | None = None
    machines: list[str] | None = None


class FlatTask(Measured, kw_only=True):
    name: str
    category: str | None = None
    parents: list[str] | None = None
    children: list[str] | None = None
    files: list[FlatFile] | None = None


class Named(_Element):
    name: str


class Identified(_Element):
    id: str | int


class SpecifiedTask(_Element):
    id: str
    name: str
    parents: list[str] | None = None
    children: list[str] | None = None
    input_files: list[str] | None = None
    output_files: list[str] | None = None


class SpecifiedFile(_Element):
    id: str
    size_in_bytes: float | None = None


class Specification(_Element):
    tasks: list[Raw]
    files: list[SpecifiedFile] = []


class Execution(_Element):
    tasks: list[Raw] = []
    makespan: float | None = None
    makespan_in_seconds: float | None = None
    executed_at: str | None = None
    machines: list[MachineEntry] | None = None


class Body(Execution):
    """Until 1.4 the workflow is its execution; 1.5 has two sections."""

    jobs: list[Raw] = []
    specification: Specification | None = None
    execution: Execution | None = None


class Instance(_Element):
    schema_version: str | float | None = None
    name: str | None = None
    workflow: Raw = Raw()
    runtime_system: object = None
    wms: object = None
    """The same, before 1.4."""

    @property
    def engine(self) -> str | None:
        system = self.runtime_system or self.wms
        name = system.get("name") if isinstance(system, dict) else None
        return name.strip().lower() if isinstance(name, str) else None
