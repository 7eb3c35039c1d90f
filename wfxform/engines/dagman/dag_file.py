"""A DAGMan description (.dag), with the files that it includes and splices.

Each statement of HTCondor's manual is read, named as not applied, or refused.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from wfxform.formats.source import Source, load_source
from wfxform.model.errors import BadInput

MAX_EDGES = 10_000_000
MAX_FILES = 100_000
_MAX_NESTING = 100
_NODES = ("JOB", "NODE", "SUBDAG", "FINAL", "SERVICE", "PROVISIONER")
_SETTINGS = ("VARS", "RETRY", "PRIORITY", "DONE")
_NOT_APPLIED = "SCRIPT PRE_SKIP ABORT-DAG-ON TOLERANCE CATEGORY MAXJOBS CONFIG".split()
# These change no task, edge or time.
_WITHOUT_EFFECT = "DOT NODE_STATUS_FILE SAVE_POINT_FILE SET_JOB_ATTR ENV".split()
_VARIABLE = re.compile(r'([\w.+]+)\s*=\s*"((?:[^"\\]|\\.)*)"')


class DagNode(Struct):
    name: str
    keyword: str
    submit_file: Path
    line: int
    description: str | None = None
    """What stands for the submit file, if the DAG itself holds it."""
    runs: bool = True
    """False for NOOP and DONE."""
    variables: dict[str, str] = {}
    retries: int | None = None
    priority: int | None = None


class Dag(Struct):
    nodes: list[DagNode] = []
    edges: list[tuple[str, list[str], int]] = []
    """A child, its parents, and the line."""
    job_state_log: str = "jobstate.log"
    not_applied: set[str] = set()
    """The keywords of statements that a workflow has no place for."""


class _Statement(Struct, frozen=True):
    words: list[str]
    text: str
    """As it is written; or the submit description that it holds."""
    is_inline: bool
    path: Path
    line: int

    def error(self, problem: str) -> BadInput:
        return BadInput(problem, self.path, self.line)

    def option(self, name: str, after: int) -> str:
        pairs = pairwise(self.words[after:])
        return next((value for key, value in pairs if key.upper() == name), "")


def read_dagman(source: Source) -> Dag:
    reader = _DagReader()
    reader.read(source, source.path.parent, "", ())
    dag = reader.dag
    ordinary = [node.name for node in dag.nodes if node.keyword in ("JOB", "NODE", "SUBDAG")]
    for node in dag.nodes:
        if node.keyword == "FINAL":
            dag.edges.append((node.name, _ends(ordinary, dag.edges)[1], node.line))
    return dag


class _DagReader:
    def __init__(self) -> None:
        self.dag = Dag()
        self._edge_count = self._file_count = 0

    def read(self, source: Source, directory: Path, prefix: str, open_: tuple[Path, ...]) -> None:
        """One DAG or splice. Its names get `prefix`, and its paths count from `directory`."""
        dag, nodes = self.dag, dict[str, DagNode]()
        splices: dict[str, tuple[list[str], list[str]]] = {}
        descriptions: dict[str, str] = {}
        later = []
        for said, within in self._included(source, directory, open_):
            keyword = said.words[0].upper()
            if keyword in _NODES:
                name, node = _node(said, directory, prefix)
                dag.nodes.append(node)
                nodes[name] = node
            elif keyword == "SPLICE":
                if len(said.words) < 3:
                    raise said.error("SPLICE needs a name and a file.")
                first_node, first_edge = len(dag.nodes), len(dag.edges)
                inner = directory / said.option("DIR", 3)
                spliced = self._open(said, inner / said.words[2], within)
                self.read(spliced, inner, f"{prefix}{said.words[1]}+", within)
                names = [node.name for node in dag.nodes[first_node:]]
                splices[said.words[1]] = _ends(names, dag.edges[first_edge:])
            elif keyword == "SUBMIT-DESCRIPTION" and said.is_inline:
                descriptions[said.words[1]] = said.text
            elif keyword in ("PARENT", "WEAK", *_SETTINGS):
                later.append(said)
            elif keyword == "JOBSTATE_LOG" and said.words[1:]:
                dag.job_state_log = dag.job_state_log if prefix else said.words[1]
            elif keyword in _NOT_APPLIED:
                dag.not_applied.add(keyword)
            elif keyword == "REJECT":
                raise said.error("REJECT marks this DAG as one that DAGMan must not run.")
            elif keyword not in _WITHOUT_EFFECT:
                problem = f"the statement {said.words[0][:40]} is not one that wfxform reads."
                raise said.error(f"{problem} State edges with PARENT and CHILD, and notes after #.")
        for node in nodes.values():
            node.description = node.description or descriptions.get(node.submit_file.name)
        for said in later:
            if said.words[0].upper() in _SETTINGS:
                _apply(said, nodes)
            else:
                self._link(said, prefix, splices)

    def _included(
        self, source: Source, directory: Path, open_: tuple[Path, ...]
    ) -> Iterator[tuple[_Statement, tuple[Path, ...]]]:
        within = (*open_, source.path.resolve())
        for said in _statements(source):
            if said.words[0].upper() == "INCLUDE" and said.words[1:]:
                included = self._open(said, directory / said.words[1], within)
                yield from self._included(included, directory, within)
            else:
                yield said, within

    def _open(self, said: _Statement, path: Path, within: tuple[Path, ...]) -> Source:
        self._file_count += 1
        if not path.is_file():
            raise said.error(f"{said.words[0]} names {path}, which is not there.")
        if path.resolve() in within:
            raise said.error(f"{path} takes in itself. Remove this {said.words[0]}.")
        if self._file_count > MAX_FILES or len(within) > _MAX_NESTING:
            raise said.error(f"is past the limit of {MAX_FILES:,} files, {_MAX_NESTING} deep.")
        return load_source(path)

    def _link(
        self, said: _Statement, prefix: str, splices: dict[str, tuple[list[str], list[str]]]
    ) -> None:
        def named(words: list[str], end: int) -> list[str]:
            return [n for w in words for n in (splices[w][end] if w in splices else [prefix + w])]

        words = said.words[2:] if said.words[0].upper() == "WEAK" else said.words[1:]
        split = next((at for at, word in enumerate(words) if word.upper() == "CHILD"), None)
        if split is None:
            raise said.error("PARENT has no CHILD. Add the children.")
        parents, children = named(words[:split], 1), named(words[split + 1 :], 0)
        self._edge_count += len(parents) * len(children)
        if self._edge_count > MAX_EDGES:
            raise said.error(f"is past the limit of {MAX_EDGES:,} edges.")
        self.dag.edges += [(child, parents, said.line) for child in children]


def _statements(source: Source) -> Iterator[_Statement]:
    lines = enumerate(source.text().split("\n"), 1)
    for number, text in lines:
        if not text.strip() or text.lstrip().startswith("#"):
            continue
        while text.rstrip().endswith("\\"):
            text = text.rstrip()[:-1] + next(lines, (0, ""))[1].lstrip()
        if not (words := text.split()):
            continue
        is_inline = len(words) == 3 and (words[2] == "{" or words[2].startswith("@="))
        if is_inline:
            end, body = "}" if words[2] == "{" else f"@{words[2][2:]}", list[str]()
            for _, line in lines:
                if line.split()[:1] == [end]:
                    words, text = words + line.split()[1:], "\n".join(body)
                    break
                body.append(line)
            else:
                raise BadInput(f"this description has no closing {end}.", source.path, number)
        yield _Statement(words, text, is_inline, source.path, number)


def _node(said: _Statement, directory: Path, prefix: str) -> tuple[str, DagNode]:
    keyword = said.words[0].upper()
    first = 2 if keyword == "SUBDAG" else 1
    if len(said.words) < first + 2:
        raise said.error(f"{keyword} needs a name and a file.")
    name, file, *options = said.words[first:]
    return name, DagNode(
        prefix + name,
        keyword,
        directory / said.option("DIR", first + 2) / file,
        said.line,
        description=said.text if said.is_inline else None,
        runs=not any(
            word.upper() in ("NOOP", "DONE") and before.upper() != "DIR"
            for before, word in pairwise(["", *options])
        ),
    )


def _apply(said: _Statement, nodes: dict[str, DagNode]) -> None:
    keyword, name, value = said.words[0].upper(), *[*said.words[1:], "", ""][:2]
    if name.upper() != "ALL_NODES" and name not in nodes:
        raise said.error(f"{keyword} names {name!r}, which is not a node.")
    if keyword in ("RETRY", "PRIORITY") and not re.fullmatch(r"[-+]?\d{1,18}", value):
        raise said.error(f"{keyword} needs a whole number after the node's name.")
    for node in [nodes[name]] if name in nodes else nodes.values():
        if name not in nodes and node.keyword == "FINAL":
            continue
        if keyword == "VARS":
            node.variables |= {key.lower(): text for key, text in _VARIABLE.findall(said.text)}
        elif keyword == "RETRY":
            node.retries = int(value)
        elif keyword == "PRIORITY":
            node.priority = int(value)
        else:
            node.runs = False


def _ends(names: list[str], edges: list[tuple[str, list[str], int]]) -> tuple[list[str], list[str]]:
    """The nodes without a parent, and those without a child."""
    children = {child for child, parents, _ in edges if parents}
    parents = {parent for _, own, _ in edges for parent in own}
    return [n for n in names if n not in children], [n for n in names if n not in parents]
