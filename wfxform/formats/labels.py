"""Node benchmarks and labels as YAML, for people to read and edit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import yaml

from wfxform.formats.versions import check_version
from wfxform.formats.yaml_nodes import compose_yaml, convert_yaml
from wfxform.formats.yaml_tree import MappingNode
from wfxform.model.errors import BadInput
from wfxform.model.labels import LABELS_VERSION, Labels, NodeBenchmark

LABELS_FILE = "labels.yml"

T = TypeVar("T")


class _LabelsHeader(msgspec.Struct):
    version: int = LABELS_VERSION
    nodes: object = None
    groups: object = None


class _Benchmarks(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    nodes: Annotated[Sequence[NodeBenchmark], msgspec.Meta(min_length=1)]


def read_benchmarks(paths: Iterable[Path]) -> list[NodeBenchmark]:
    """Of two files that measure one node, the later counts."""
    by_name: dict[str, NodeBenchmark] = {}
    for path in paths:
        nodes = _read(path, _Benchmarks, "nodes", "benchmark").nodes
        _refuse_repeats("node", (node.name for node in nodes), path)
        by_name |= {node.name: node for node in nodes}
    return list(by_name.values())


def read_labels(path: Path) -> Labels:
    """`path` is the file, or the directory that `label` wrote."""
    path = path / LABELS_FILE if path.is_dir() else path
    labels = _read(path, Labels, "groups", "label")
    _refuse_repeats("group", (group.name for group in labels.groups), path)
    _refuse_repeats("node", (node for group in labels.groups for node in group.nodes), path)
    return labels


def render_benchmarks(nodes: Sequence[NodeBenchmark]) -> bytes:
    return _render(_Benchmarks(LABELS_VERSION, nodes))


def render_labels(labels: Labels) -> bytes:
    return _render(labels)


def _render(record: msgspec.Struct) -> bytes:
    # Through JSON, so that no two values are one object, which YAML would write as an alias.
    fields = msgspec.json.decode(msgspec.json.encode(record))
    text = yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, width=100)
    return text.encode()


def _read(path: Path, shape: type[T], key: str, command: str) -> T:
    root = compose_yaml(path)
    header = (
        convert_yaml(root, _LabelsHeader, path)
        if isinstance(root, MappingNode)
        else _LabelsHeader()
    )
    check_version(header.version, LABELS_VERSION, f"{command} file", path)
    if getattr(header, key) is None:
        raise BadInput(f"lists no `{key}`. Give the file that `wfxform {command}` wrote.", path)
    return convert_yaml(root, shape, path)


def _refuse_repeats(what: str, names: Iterable[str], path: Path) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise BadInput(f"lists the {what} {name} twice. Keep one.", path)
