"""The cluster file: a short YAML description of machines, storage and engine.

version: 1
machines:
  - {name: fast, count: 4, cores: 16, memory_gib: 64, speed: 1.5}
transfers_mb_per_s: 200
latency_s: 2
"""

from pathlib import Path
from typing import Annotated, TypeVar, get_args

from msgspec import Meta, Struct, structs

from wfxform.formats.versions import check_version
from wfxform.formats.yaml_nodes import compose_yaml, convert_yaml
from wfxform.model.cluster import MAX_CORES, Cluster, EarlySlot, Machine, Overheads, Storage
from wfxform.model.errors import BadInput
from wfxform.model.resources import Neighbour, Resource, Speeds

CLUSTER_VERSION = 1

_Word = TypeVar("_Word")
_Count = Annotated[int, Meta(ge=1, le=MAX_CORES)]
_Positive = Annotated[float, Meta(ge=1e-9, le=1e15)]
_Seconds = Annotated[float, Meta(ge=0, le=1e15)]


class _ClusterHeader(Struct):
    version: int = CLUSTER_VERSION


class _Neighbour(Struct, forbid_unknown_fields=True):
    slowdown: Annotated[float, Meta(ge=1, le=1e6)]
    from_s: _Seconds = 0.0
    until_s: _Seconds = 1e15

    def __post_init__(self) -> None:
        if self.until_s <= self.from_s:
            raise ValueError("until_s must be later than from_s")


class _Group(Struct, forbid_unknown_fields=True):
    name: str | int = "m"
    count: _Count = 1
    cores: _Count = 1
    memory_gib: _Positive | None = None
    speed: _Positive = 1.0
    runtimes_s: dict[str | int, _Seconds] = {}
    cpu_speed: _Positive = 1.0
    memory_speed: _Positive = 1.0
    io_speed: _Positive = 1.0
    neighbour: _Neighbour | None = None


class _Overheads(Struct, forbid_unknown_fields=True):
    start_s: _Seconds | None = None
    release_s: _Seconds | None = None
    finish_s: _Seconds | None = None
    gate_slowdown: _Positive | None = None
    wait_limit_s: _Seconds | None = None
    stream_s_per_byte: _Seconds | None = None
    container_s: _Seconds | None = None
    handover_s: _Seconds | None = None
    stream_end_s: _Seconds | None = None
    stdout_s_per_byte: _Seconds | None = None


class _ClusterFile(_ClusterHeader, forbid_unknown_fields=True, kw_only=True):
    machines: Annotated[list[_Group], Meta(min_length=1)]
    storage: str = "shared"
    transfers_mb_per_s: _Positive | None = None
    latency_s: _Seconds = 0.0
    early_slot: str = "lent"
    overheads: _Overheads | None = None
    interference: dict[Resource, dict[Resource, Annotated[float, Meta(ge=0, le=1e3)]]] = {}


def read_cluster(path: Path, overheads: Overheads | None = None) -> Cluster:
    """`overheads` stand wherever the file states none."""
    root = compose_yaml(path)
    check_version(
        convert_yaml(root, _ClusterHeader, path).version, CLUSTER_VERSION, "cluster file", path
    )
    stated = convert_yaml(root, _ClusterFile, path)
    if sum(group.count * group.cores for group in stated.machines) > MAX_CORES:
        raise BadInput(f"has more than {MAX_CORES:,} cores, the limit. Describe fewer.", path)
    costs = structs.asdict(stated.overheads or _Overheads())
    return Cluster(
        machines=_machines(stated.machines, path),
        storage=_choice("storage", stated.storage, get_args(Storage), path),
        bytes_per_s=stated.transfers_mb_per_s and stated.transfers_mb_per_s * 1e6,
        latency_s=stated.latency_s,
        interference=stated.interference,
        early_slot=_choice("early_slot", stated.early_slot, get_args(EarlySlot), path),
        overheads=structs.replace(
            overheads or Overheads(), **{k: v for k, v in costs.items() if v is not None}
        ),
    )


def _choice(field: str, stated: str, choices: tuple[_Word, ...], path: Path) -> _Word:
    for choice in choices:
        if choice == stated.lower():
            return choice
    raise BadInput(f"{field} cannot be {stated!r}. Use {', '.join(map(str, choices))}.", path)


def _machines(groups: list[_Group], path: Path) -> tuple[Machine, ...]:
    """Machines that share a name are numbered from 1."""
    totals: dict[str, int] = {}
    for group in groups:
        totals[str(group.name)] = totals.get(str(group.name), 0) + group.count
    numbered = dict.fromkeys(totals, 0)
    machines: dict[str, Machine] = {}
    for group in groups:
        stem = str(group.name)
        memory_bytes = None if group.memory_gib is None else round(group.memory_gib * 2**30)
        column = {str(task): time_s for task, time_s in group.runtimes_s.items()}
        speeds = Speeds(group.cpu_speed, group.memory_speed, group.io_speed)
        neighbour = Neighbour(*structs.astuple(group.neighbour)) if group.neighbour else None
        unequal = (None if speeds == Speeds() else speeds, neighbour)
        for _ in range(group.count):
            numbered[stem] += 1
            name = f"{stem}{numbered[stem]}" if totals[stem] > 1 else stem
            if name in machines:
                raise BadInput(f"two machines would be called {name!r}. Rename one.", path)
            machines[name] = Machine(name, group.cores, memory_bytes, group.speed, column, *unequal)
    return tuple(machines.values())
