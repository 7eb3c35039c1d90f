"""The process graph that `-with-dag` draws, as DOT, Mermaid, or HTML holding either a
Mermaid chart or Cytoscape elements.

Operators are dropped, but what they do to a channel is kept: `collect` makes a task wait
for all upstream tasks, and `first` for one.
"""

import html
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from wfxform.formats.source import Source
from wfxform.model.errors import BadInput
from wfxform.model.summary import Summary

MAX_DAG_BYTES = 16 << 20
MAX_NODES = 5000
MAX_EDGES = 20_000

Flow = Literal["each", "all", "first"]
_FLOW_OF_OPERATOR: Mapping[str, Flow] = {
    "first": "first",
    **dict.fromkeys(("collect", "collectFile", "toList", "toSortedList", "reduce"), "all"),
    **dict.fromkeys(("count", "last", "max", "min", "sum"), "all"),
}
# A verbose Mermaid chart draws operators and processes in the same shape.
_OPERATOR = re.compile(
    r"branch|buffer|collate|combine|concat|cross|distinct|dump|filter|flat(Map|ten)|groupTuple"
    r"|ifEmpty|join|map|merge|mix|multiMap|randomSample|set|subscribe|take|tap|toInteger"
    r"|transpose|unique|until|view|(split|count)(Csv|Fasta|Fastq|Json|Lines|Text)|"
    + "|".join(_FLOW_OF_OPERATOR)
)


class ProcessGraph(Struct, frozen=True):
    upstream: Mapping[str, tuple[tuple[str, Flow], ...]]
    """For every process, those that feed it, and how."""

    @property
    def edge_count(self) -> int:
        return sum(len({name for name, _ in feeds}) for feeds in self.upstream.values())


class _Drawing(Struct):
    processes: dict[str, str] = {}
    operators: dict[str, str] = {}
    edges: list[tuple[str, str]] = []


_DOT = re.compile(r"^[ \t]*(strict[ \t]+)?digraph\b", re.MULTILINE | re.IGNORECASE)
_MERMAID = re.compile(r"\b(flowchart|graph)[ \t]+(TB|TD|BT|LR|RL)\b", re.IGNORECASE)
_CYTOSCAPE = re.compile(r"\bcytoscape\(")


def is_dag(head: str) -> bool:
    return any(mark.search(head) for mark in (_DOT, _MERMAID, _CYTOSCAPE))


def read_dag(source: Source) -> ProcessGraph:
    if len(source.data) > MAX_DAG_BYTES:
        raise BadInput(f"is larger than a DAG's limit of {MAX_DAG_BYTES >> 20} MiB.", source.path)
    text = source.text()
    if begin := _DOT.search(text):
        drawing = _dot(text[begin.end() :].partition("{")[2])
    elif begin := _MERMAID.search(text):
        drawing = _mermaid(html.unescape(text[begin.end() :].partition("</pre>")[0]))
    else:
        drawing = _cytoscape(text)
    if not drawing.processes:
        problem = "draws no process. Give the .dot, .mmd or .html file that -with-dag wrote."
        raise BadInput(problem, source.path)
    edges = list(dict.fromkeys(drawing.edges))
    if len(drawing.processes) + len(drawing.operators) > MAX_NODES or len(edges) > MAX_EDGES:
        problem = f"is past a DAG's limit of {MAX_NODES:,} nodes and {MAX_EDGES:,} edges."
        raise BadInput(problem, source.path)
    sources: dict[str, list[str]] = {}
    for tail, head in edges:
        sources.setdefault(head, []).append(tail)
    upstream: dict[str, set[tuple[str, Flow]]] = {}
    for node, name in drawing.processes.items():
        upstream.setdefault(name, set()).update(_feeds(node, sources, drawing))
    return ProcessGraph({name: tuple(sorted(feeds)) for name, feeds in upstream.items()})


def _feeds(
    node: str, sources: dict[str, list[str]], drawing: _Drawing
) -> Iterator[tuple[str, Flow]]:
    """Walking upstream, the operator nearest the producer decides."""
    stack: list[tuple[str, Flow]] = [(tail, "each") for tail in sources.get(node, ())]
    seen = set(stack)
    while stack:
        at, flow = stack.pop()
        if at in drawing.processes:
            yield drawing.processes[at], flow
            continue
        flow = _FLOW_OF_OPERATOR.get(drawing.operators.get(at, ""), flow)
        fresh = {(tail, flow) for tail in sources.get(at, ())} - seen
        seen |= fresh
        stack += fresh


_DOT_TOKEN = re.compile(
    r'/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*|("(?:[^"\\]|\\.)*+"?|->|[\w.]+|[][=])', re.DOTALL
)


def _dot(body: str) -> _Drawing:
    tokens = [token.strip('"') if token else "" for token in _DOT_TOKEN.findall(body) if token]
    nodes: dict[str, dict[str, str]] = {}
    drawing = _Drawing()
    attributes: dict[str, str] = {}
    in_brackets = False
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token in ("[", "]"):
            in_brackets = token == "["
        elif token == "=":
            if in_brackets:
                attributes[before] = after
        elif token == "->":
            drawing.edges.append((before, after))
        elif not in_brackets and "=" not in (before, after):
            keyword = token in ("graph", "node", "edge", "subgraph") or before == "subgraph"
            own = {} if keyword else nodes.setdefault(token, {})
            attributes = {} if before == "->" else own
    for node, stated in nodes.items():
        if stated.get("shape") in ("point", "circle") or not stated.get("label", node):
            drawing.operators[node] = stated.get("xlabel", "")
        else:
            drawing.processes[node] = stated.get("label", node)
    return drawing


_MERMAID_NODE = re.compile(r"(\w+)(?:(\(\(|\(\[|\[|\()(.*))?")


def _mermaid(body: str) -> _Drawing:
    """Since 23.10 ids are v0, v1; a process is ([NAME]) inside its workflows' subgraphs.

    Before, ids were p0, p1; a process was [FULL:NAME], and ([name]) was an operator.
    """
    drawing = _Drawing()
    scopes: list[str] = []
    bare: list[str] = []
    for line in map(str.strip, body.splitlines()):
        if line.startswith("subgraph"):
            scopes.append(next(reversed(re.findall(r"\w+", line.removeprefix("subgraph"))), ""))
        elif line == "end":
            del scopes[-1:]
        else:
            parts = [re.sub(r"^\|[^|]*\|", "", part.strip()) for part in line.split("-->")]
            nodes = [_MERMAID_NODE.fullmatch(part.strip(" ;")) for part in parts]
            ids = [node[1] for node in nodes if node]
            if len(ids) == len(parts) > 1:
                drawing.edges += pairwise(ids)
                bare += ids
            for node in nodes:
                if node and node[2]:
                    _add_mermaid_node(drawing, node[1], node[2], node[3].strip('")] '), scopes)
    for node_id in bare:
        if node_id not in drawing.operators and not re.fullmatch(r"[pv]\d+", node_id):
            drawing.processes.setdefault(node_id, node_id)
    return drawing


def _add_mermaid_node(
    drawing: _Drawing, node: str, shape: str, label: str, scopes: list[str]
) -> None:
    if re.fullmatch(r"v\d+", node):
        is_process = shape == "([" and not _OPERATOR.fullmatch(label)
    else:
        is_process = shape in ("[", "(")
    if is_process and label:
        drawing.processes[node] = ":".join([*filter(None, scopes[-20:]), label])
    else:
        drawing.operators[node] = label


def _cytoscape(text: str) -> _Drawing:
    drawing = _Drawing()
    for element in text.split("{ data:")[1:]:
        stated = dict(re.findall(r"\b(\w{1,20}): *'([^'\n]*)'", element.partition("\n")[0]))
        if "source" in stated and "target" in stated:
            drawing.edges.append((stated["source"], stated["target"]))
        elif "id" in stated:
            kind = drawing.processes if stated.get("classes") == "PROCESS" else drawing.operators
            kind[stated["id"]] = stated.get("label", "")
    return drawing


def summarise_dag(source: Source) -> Summary:
    graph = read_dag(source)
    return Summary(
        kind="nextflow-dag",
        name=source.stem,
        tasks=len(graph.upstream),
        edges=graph.edge_count,
        unknown_runtimes=len(graph.upstream),
        entries=tuple(graph.upstream),
        notes=("These are processes, not tasks. Give the trace, and this file as --dag.",),
    )
