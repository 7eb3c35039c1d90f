"""slurm.conf, as far as it says how jobs are ranked, and what the nodes and partitions are."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from glob import glob
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from wfxform.engines.slurm import values
from wfxform.formats.source import Source, load_source
from wfxform.model.batch import MAX_NODES, NodeType, Partition, Priorities, Site, SlurmConf
from wfxform.model.errors import BadInput

T = TypeVar("T")

_KEY = re.compile(
    r"^[ \t]*(SlurmctldHost|ControlMachine|ClusterName|NodeName|PartitionName|Priority[A-Z]\w+)"
    r"[ \t]*=",
    re.I | re.M,
)
_PAIR = re.compile(r'(?<![\w.])([\w.]++)\s*=[ \t]*("[^"]*"|\S*)')
_COMMENT = re.compile(r"(?<!\\)#.*")
_YES = "yes", "true", "up", "1"
_MOST_FILES = 200
_MOST_EACH = 100_000
_UNMODELLED = {
    "priorityweightassoc": "PriorityWeightAssoc",
    "priorityweighttres": "PriorityWeightTRES",
    "priorityusageresetperiod": "PriorityUsageResetPeriod",
    "preempttype": "PreemptType",
}


class _Value(NamedTuple):
    key: str
    text: str
    file: Path
    line: int

    def as_a(self, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.text)
        except ValueError as error:
            raise BadInput(f"{self.key}: {error}", self.file, self.line) from None


class _Pairs(dict[str, _Value]):
    """By key in lower case."""

    def value(self, key: str, parse: Callable[[str], T], default: T) -> T:
        return self[key].as_a(parse) if key in self else default

    def text(self, key: str) -> str:
        return self.value(key, str.lower, "")


def is_slurm_conf(head: str) -> bool:
    return bool(_KEY.search(head))


def read_slurm_conf(source: Source) -> SlurmConf:
    if not is_slurm_conf(source.text("replace")):
        raise BadInput("is not a slurm.conf: it names no cluster, node or priority.", source.path)
    settings, notes = _Pairs(), list[str]()
    records: dict[str, list[_Pairs]] = {"nodename": [], "partitionname": [], "nodeset": []}
    defaults = {kind: _Pairs() for kind in records}
    for pairs in _lines(source, [source.path.resolve()]):
        kind = next(iter(pairs))
        if kind not in records:
            settings |= pairs
        elif pairs.text(kind) == "default":
            defaults[kind] |= pairs
        else:
            records[kind].append(_Pairs(defaults[kind] | pairs))
    for key, name in _UNMODELLED.items():
        if settings.text(key) not in ("", "0", "none", "preempt/none"):
            notes.append(f"{name} is set in {source.path.name}, but is not modelled.")
    priorities = _priorities(settings, records["partitionname"])
    marked = (pairs for pairs in records["partitionname"] if pairs.text("default") in _YES)
    default = ["", *(pairs["partitionname"].text for pairs in marked)][-1]
    return SlurmConf(priorities, _site(settings, records), tuple(notes), default)


def _lines(source: Source, opened: list[Path]) -> Iterator[_Pairs]:
    carried = ""
    for line, text in enumerate([*source.text("replace").split("\n"), ""], 1):
        text = carried + _COMMENT.sub("", text).strip()
        carried = text[:-1] + " " if text.endswith("\\") else ""
        if carried:
            continue
        if include := re.fullmatch(r"include\s+(.+)", text, re.I):
            pattern = include[1].strip('"').replace("%c", "*")
            names = sorted(glob(pattern, root_dir=source.path.parent))
            if not names:
                problem = (
                    f"includes {include[1][:200]}, which is not there. Copy it, or drop the line."
                )
                raise BadInput(problem, source.path, line)
            for path in (source.path.parent / name for name in names):
                if path.resolve() in opened or len(opened) >= _MOST_FILES:
                    problem = f"includes {path.name} again, or over {_MOST_FILES} files."
                    raise BadInput(problem, source.path, line)
                opened.append(path.resolve())
                yield from _lines(load_source(path), opened)
        elif found := _PAIR.findall(text):
            yield _Pairs({k.lower(): _Value(k, v.strip('"'), source.path, line) for k, v in found})


def _whole(text: str, least: int = 0, most: int = 2**32 - 1) -> int:
    if not re.fullmatch(r"\d{1,10}", text, re.ASCII) or not least <= int(text) <= most:
        raise ValueError(f"{text[:40]!r} is not a whole number from {least} to {most:,}.")
    return int(text)


def _some(text: str) -> int:
    return _whole(text, 1, _MOST_EACH)


def _priorities(settings: _Pairs, partitions: list[_Pairs]) -> Priorities:
    def weight(name: str) -> int:
        return settings.value(f"priorityweight{name}", _whole, 0)

    def partition(pairs: _Pairs) -> Partition:
        both = pairs.value("priority", _whole, 1)
        factor, tier = (pairs.value(f"priority{k}", _whole, both) for k in ("jobfactor", "tier"))
        return Partition(factor, min(tier, 65_533))

    usual = Priorities()
    return Priorities(
        age=weight("age"),
        fair_share=weight("fairshare"),
        size=weight("jobsize"),
        partition=weight("partition"),
        qos=weight("qos"),
        multifactor=not settings.text("prioritytype").endswith("basic"),
        max_age_s=settings.value("prioritymaxage", values.time_s, usual.max_age_s) or 1.0,
        half_life_s=settings.value("prioritydecayhalflife", values.time_s, usual.half_life_s),
        period_s=max(60.0, settings.value("prioritycalcperiod", values.time_s, usual.period_s)),
        dampening=settings.value("fairsharedampeningfactor", _some, 1),
        favour_small=settings.text("priorityfavorsmall") in _YES,
        flags=frozenset(re.findall(r"\w+", settings.text("priorityflags").upper())),
        partitions={pairs["partitionname"].text: partition(pairs) for pairs in partitions},
    )


def _hosts(text: str) -> list[str]:
    return list(islice(values.hosts(text), MAX_NODES + 1))


def _site(settings: _Pairs, records: dict[str, list[_Pairs]]) -> Site | None:
    nodes: dict[str, _Pairs] = {}
    for pairs in records["nodename"]:
        if pairs.text("state") != "future":
            nodes |= dict.fromkeys((named := pairs["nodename"]).as_a(_hosts), pairs)
            if len(nodes) > MAX_NODES:
                raise BadInput(f"has more than {MAX_NODES:,} nodes.", named.file, named.line)
    sets = {"ALL": list(nodes)}
    for pairs in records["nodeset"]:
        feature = pairs.text("feature")
        sets[pairs["nodeset"].text] = pairs.value("nodes", _hosts, list[str]()) + [
            name
            for name, node in nodes.items()
            if feature and feature in (node.text("features") or node.text("feature")).split(",")
        ]
    member_of: dict[str, list[str]] = {name: [] for name in nodes}
    for pairs in records["partitionname"]:
        for word in pairs.value("nodes", _hosts, list[str]()):
            for name in sets.get("ALL" if word.upper() == "ALL" else word, [word]):
                member_of.get(name, []).append(pairs["partitionname"].text)
    lines = {id(pairs): pairs for pairs in nodes.values()}
    alike = Counter(
        (id(pairs), frozenset(member_of[name]))
        for name, pairs in nodes.items()
        if member_of[name] or not records["partitionname"]
    )
    kinds = tuple(_node_type(lines[key], count, among) for (key, among), count in alike.items())
    procs = sum(kind.count * kind.procs for kind in kinds)
    return Site(procs, kinds, _grain(settings)) if kinds else None


def _node_type(pairs: _Pairs, count: int, partitions: frozenset[str]) -> NodeType:
    sockets = pairs.value("boards", _some, 1) * pairs.value("socketsperboard", _some, 1)
    sockets = pairs.value("sockets", _some, sockets)
    threads = pairs.value("corespersocket", _some, 1) * pairs.value("threadspercore", _some, 1)
    procs = pairs.value("cpus", _some, pairs.value("procs", _some, sockets * threads))
    memory_bytes = pairs.value("realmemory", _whole, 0) << 20 or None
    gpus = min(values.gpus_in(pairs.text("gres")), _MOST_EACH)
    return NodeType(count, procs, sockets, memory_bytes, gpus, partitions)


def _grain(settings: _Pairs) -> Literal["processor", "socket", "node"]:
    if settings.text("selecttype").endswith("linear"):
        return "node"
    return "socket" if "cr_socket" in settings.text("selecttypeparameters") else "processor"
