"""Read `rc.txt`, `tc.txt` and `sites.xml` into the node trees of their YAML forms."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from wfxform.engines.pegasus.new_nodes import flag, text
from wfxform.engines.pegasus.properties import REPLICAS, SITES, Kind
from wfxform.engines.pegasus.tool_names import ToolName
from wfxform.formats.xml_nodes import stream_xml
from wfxform.formats.yaml_tree import MAP, SEQ, MappingNode, Node, SequenceNode
from wfxform.model.errors import BadInput

IMPLEMENTATIONS = ("file", "simplefile", "regex", "text", "xml", "xml4")
_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_WORD = rf'(?:{_QUOTED}|[^\s"]++)'
_REPLICA = re.compile(rf'\s*({_WORD})\s+({_WORD})((?:\s+[^\s"=]++={_WORD})*+)\s*')
_ATTRIBUTE = re.compile(rf'([^\s"=]+)=({_WORD})')
_TOKEN = re.compile(rf'#.*|{_QUOTED}|[{{}}"]|(?:\$\{{\w+\}}|[^\s{{}}"#])++')
_SITE_KEYS = {"pfn": "pfn", "type": "type", "arch": "arch", "container": "container"}
_SITE_KEYS |= {"os": "os.type", "osrelease": "os.release", "osversion": "os.version"}
_CONTAINER_KEYS = {"type": "type", "image": "image", "image_site": "image.site"}
_CONTAINER_KEYS |= {"mount": "mounts", "dockerfile": "x-dockerfile"}


class _Entry(NamedTuple):
    line: int
    fields: dict[str, Any]


def read_older_catalog(kind: Kind, path: Path, content: bytes, implementation: str) -> Node:
    if kind == SITES:
        return _node({"sites": list(_sites(path, content)) if content.strip() else []})
    lines = re.split(r"\r\n?|\n", content.decode("utf-8-sig", "replace"))
    if kind == REPLICAS:
        return _node({"replicas": _replicas(path, lines, implementation == "regex")})
    return _node(_TransformationParser(path, lines).catalog())


def _node(value: object, line: int | None = None) -> Node:
    if isinstance(value, _Entry):
        return _node(value.fields, value.line)
    if isinstance(value, Mapping):
        kept = {key: each for key, each in value.items() if each not in (None, [], {})}
        values = tuple(_node(each, line) for each in kept.values())
        return MappingNode(MAP, tuple(map(text, kept)), values, line=line)
    if isinstance(value, list):
        return SequenceNode(SEQ, tuple(_node(each, line) for each in value), line=line)
    return flag(value) if isinstance(value, bool) else replace(text(str(value)), line=line)


def _unquoted(word: str) -> str:
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if word.startswith('"') else word


def _replicas(path: Path, lines: list[str], has_patterns: bool) -> list[_Entry]:
    found: dict[str, _Entry] = {}
    for number, line in enumerate(lines, 1):
        if line.lstrip()[:1] in ("", "#"):
            continue
        if not (match := _REPLICA.fullmatch(line)):
            problem = 'is no replica. Write LFN PFN site="NAME", and quote a name with a space.'
            raise BadInput(problem, path, number)
        stated = {key: _unquoted(value) for key, value in _ATTRIBUTE.findall(match[3])}
        name, site = _unquoted(match[1]), stated.get("site") or stated.get("pool") or "local"
        entry = found.setdefault(name, _Entry(number, {"lfn": name, "pfns": []})).fields
        entry["pfns"].append({"site": site, "pfn": _unquoted(match[2])})
        if has_patterns and stated.get("regex", "").lower() == "true":
            entry["regex"] = True
        if "checksum.value" in stated:
            entry["checksum"] = {"sha256": stated["checksum.value"]}
    return list(found.values())


def _sites(path: Path, content: bytes) -> Iterator[_Entry]:
    """Only what wfxform asks of a site."""
    root, *sites = stream_xml(content, path)
    if root.tag != "sitecatalog":
        raise BadInput("is no site catalog: it has no <sitecatalog>.", path, root.line)
    for site in (node for node in sites if node.tag == "site"):
        profiles: dict[str, dict[str, str]] = {}
        for profile in site.all("profile"):
            namespace, key = (profile.attributes.get(name) for name in ("namespace", "key"))
            if not (namespace and key):
                raise BadInput("a profile needs a namespace and a key.", path, profile.line)
            profiles.setdefault(namespace, {})[key] = profile.text
        if "handle" not in site.attributes:
            raise BadInput('a site has no "handle". Add one.', path, site.line)
        yield _Entry(site.line, {"name": site.attributes["handle"], "profiles": profiles})


class _TransformationParser:
    """tr NAME { PROFILE… site NAME { KEY "VALUE"… }… }   or   cont NAME { KEY "VALUE"… }"""

    def __init__(self, path: Path, lines: list[str]) -> None:
        self._path, self._line = path, 1
        self._words = self._scan(lines)

    def _scan(self, lines: list[str]) -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            for word in _TOKEN.findall(line):
                if not word.startswith("#"):
                    self._line = number
                    yield word

    def catalog(self) -> dict[str, list[_Entry]]:
        tools: dict[str, _Entry] = {}
        containers = []
        for word in self._words:
            if word.lower() == "cont":
                containers.append(self._block(_CONTAINER_KEYS, {}))
            elif word.lower() == "tr":
                line, name = self._line, self._opening()
                fields = {**ToolName.parse(name)._asdict(), "sites": []}
                tools.setdefault(name, _Entry(line, fields)).fields["sites"] += self._sites()
            else:
                raise self._error("tr or cont", word)
        return {"transformations": list(tools.values()), "containers": containers}

    def _sites(self) -> Iterator[_Entry]:
        common: dict[str, Any] = {}
        while (word := self._next("}").lower()) != "}":
            if word == "site":
                site = self._block(_SITE_KEYS, deepcopy(common))
                site.fields["type"] = site.fields.get("type", "installed")
                yield site
            elif not self._profile(word, common):
                raise self._error("site, profile or }", word)

    def _block(self, keys: Mapping[str, str], fields: dict[str, Any]) -> _Entry:
        entry = _Entry(self._line, {"name": self._opening(), **fields})
        while (word := self._next("}").lower()) != "}":
            if self._profile(word, entry.fields):
                continue
            if word not in keys:
                raise self._error(f"{', '.join(keys)}, profile or }}", word)
            value = self._quoted()
            if word == "mount":
                entry.fields.setdefault("mounts", []).append(value)
            else:
                entry.fields[keys[word]] = value.lower() if word in ("type", "os") else value
        return entry

    def _profile(self, word: str, fields: dict[str, Any]) -> bool:
        if word not in ("profile", "metadata"):
            return False
        namespace = self._next("a namespace").lower() if word == "profile" else word
        owner = fields if namespace == "metadata" else fields.setdefault("profiles", {})
        key = self._quoted()
        owner.setdefault(namespace, {})[key] = self._quoted()
        return True

    def _opening(self) -> str:
        name = self._next("a name")
        if (brace := self._next("{")) != "{":
            raise self._error("{", brace)
        return name

    def _quoted(self) -> str:
        if not re.fullmatch(_QUOTED, word := self._next("a value")):
            raise self._error("a value in double quotes", word)
        return _unquoted(word)

    def _next(self, wanted: str) -> str:
        if word := next(self._words, ""):
            return word
        raise BadInput(f"ends where {wanted} should follow.", self._path, self._line)

    def _error(self, wanted: str, found: str) -> BadInput:
        return BadInput(f"has {found[:40]!r} where {wanted} should be.", self._path, self._line)
