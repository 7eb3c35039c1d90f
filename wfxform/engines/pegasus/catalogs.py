"""The replica, transformation and site catalogs of one workflow.

Each may be inline and in a file as well. The two are merged, and an inline entry wins.
"""

import re
from collections.abc import Iterable, Iterator
from os.path import expandvars, normpath
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from wfxform.engines.pegasus.nodes import Fields, YamlSource
from wfxform.engines.pegasus.older_catalogs import IMPLEMENTATIONS, read_older_catalog
from wfxform.engines.pegasus.profiles import Profiles, profiles_in, read_profiles
from wfxform.engines.pegasus.properties import (
    KINDS,
    REPLICAS,
    SITES,
    TRANSFORMATIONS,
    Kind,
    find_properties,
)
from wfxform.engines.pegasus.tool_names import ToolName as ToolName
from wfxform.formats.yaml_nodes import compose_yaml, read_limited
from wfxform.formats.yaml_tree import NULL, Node, ScalarNode
from wfxform.model.errors import BadInput

_NOTHING = ScalarNode(NULL, "")
_YAML_TEXT = re.compile(rb"^\W*(?:pegasus|replicas|transformations|sites)[\"']?[ \t]*:(?!:)", re.M)
_SITE_PROFILE = re.compile(r"pegasus\.catalog\.site\.sites\.(.+?)\.profiles\.(.+)")
_URL = re.compile(r"[A-Za-z][\w+.-]*://")
_FILE_URL = re.compile(r"file://(?:localhost(?=/))?|file:(?=/)")


class Installation(Struct, frozen=True):
    """A transformation's entry for one site."""

    site: str
    path: str
    stageable: bool
    container: str | None
    profiles: Profiles
    node: Node
    common_profiles: Node | None
    """Those of the transformation that this entry was listed under."""


class Transformation(Struct, frozen=True):
    installations: tuple[Installation, ...]
    requires: tuple[ToolName, ...]
    source: YamlSource
    node: Node


class Container(NamedTuple):
    type: str
    profiles: Profiles
    node: Node


class CatalogFile(NamedTuple):
    source: YamlSource
    content: bytes
    root: Node
    is_yaml: bool


class Catalogs:
    def __init__(self, source: YamlSource, workflow: Fields) -> None:
        self.found = find_properties(source.directory, Path.cwd())
        self.properties = self.found.values
        self.files: dict[Kind, CatalogFile] = {}
        self.unread: dict[Kind, str] = {}
        """Catalogs that are no file here, such as a database."""
        for kind in KINDS:
            self._read_file(kind)
        self.notes = [f"The catalog {name} is not read." for name in self.unread.values()]
        self._source, self._workflow = source, workflow
        self.sites = {
            at.required(fields, "name", node, "a site"): read_profiles(at, fields.get("profiles"))
            for at, node, fields in self._entries(SITES)
        }
        self.shared_scratch = dict(self._shared_scratch())
        """By site, its scratch directory if the workers see it."""
        self.containers = {
            at.required(fields, "name", node, "a container"): Container(
                (at.optional(fields, "type") or "").lower(),
                read_profiles(at, fields.get("profiles")),
                node,
            )
            for at, node, fields in self._entries(TRANSFORMATIONS, "containers")
        }
        for name, value in self.properties.items():
            if (match := _SITE_PROFILE.fullmatch(name)) and match[1] in self.sites:
                self.sites[match[1]] = {**self.sites[match[1]], **profiles_in({match[2]: value})}
        self.transformations: dict[ToolName, Transformation] = {}
        for at, node, fields in self._entries(TRANSFORMATIONS):
            self._add_transformation(at, node, fields)

    def replicas(self, wanted: Iterable[str]) -> dict[str, str]:
        """Every listed file's place, and those of the `wanted` that a pattern covers."""
        listed: dict[str, str] = {}
        patterns: list[tuple[re.Pattern[str], str]] = []
        for at, node, fields in self._entries(REPLICAS):
            name = at.required(fields, "lfn", node, "a replica")
            places = [
                locate(at.required(at.fields(pfn, "a pfn"), "pfn", pfn, "a replica"), at.directory)
                for pfn in at.items(fields.get("pfns"), "pfns")
            ]
            if not places:
                continue
            place = min(places, key=lambda place: bool(_URL.match(place)))
            if not at.flag(fields, "regex", False):
                listed[name] = place
                continue
            try:
                patterns.insert(0, (re.compile(name), place))
            except re.error as error:
                raise at.error(node, f"{name!r} is not a regular expression: {error}.") from None
        for name in wanted if patterns else ():
            for pattern, place in patterns:
                if name not in listed and (match := pattern.fullmatch(name)):
                    for group in range(pattern.groups + 1):
                        place = place.replace(f"[{group}]", match[group] or "")
                    listed[name] = place
        return listed

    def _read_file(self, kind: Kind) -> None:
        path = self.found.catalog_path(kind)
        stated = self.properties.get(kind.setting, "")
        implementation = stated.lower().rpartition(".")[2]
        if implementation not in ("", "yaml", *IMPLEMENTATIONS):
            self.unread[kind] = f"{kind.setting} = {stated}"
        elif path and "${" in str(path):
            self.unread[kind] = str(path)
        elif path and not path.is_file():
            problem = f"{kind.file_setting} names {path}, which is not there. Correct or remove it."
            raise BadInput(problem, self.found.file)
        elif path:
            content = read_limited(path)
            is_yaml = path.suffix.lower() in (".yml", ".yaml", ".json")
            if is_yaml := is_yaml or bool(_YAML_TEXT.search(content)):
                root = compose_yaml(path, content, empty=_NOTHING)
            else:
                root = read_older_catalog(kind, path, content, implementation)
            self.files[kind] = CatalogFile(YamlSource(path), content, root, is_yaml)

    def _shared_scratch(self) -> Iterator[tuple[str, str]]:
        for at, node, site in self._entries(SITES):
            for item in at.items(site.get("directories"), "directories"):
                fields = at.fields(item, "a directory")
                is_scratch = at.optional(fields, "type") == "sharedScratch"
                if is_scratch and at.flag(fields, "sharedFileSystem", False):
                    name = at.required(site, "name", node, "a site")
                    yield name, at.required(fields, "path", item, "a directory")

    def _entries(self, kind: Kind, key: str = "") -> Iterator[tuple[YamlSource, Node, Fields]]:
        """The file's entries, then the inline ones."""
        inline = self._source, self._workflow.get(kind.inline_key)
        file = self.files.get(kind)
        key = key or kind.lists[0]
        for at, root in [(file.source, file.root), inline] if file else [inline]:
            catalog = at.fields(root, "a catalog")
            if kind == SITES and "$ref" in catalog:
                at, catalog = self._referred(at, at.text(catalog["$ref"], "$ref"))
            at.refuse_unknown(catalog, {"pegasus", *kind.lists}, f"a catalog of {key}")
            for node in at.items(catalog.get(key), key):
                yield at, node, at.fields(node, f"an entry of {key}")

    def _referred(self, at: YamlSource, reference: str) -> tuple[YamlSource, Fields]:
        path = Path(expandvars(locate(reference, at.directory)))
        if not path.is_file():
            self.notes.append(f"The site catalog {reference} is not read: it is no file here.")
            return at, {}
        return YamlSource(path), YamlSource(path).fields(
            compose_yaml(path, empty=_NOTHING), "a catalog"
        )

    def _add_transformation(self, at: YamlSource, node: Node, fields: Fields) -> None:
        name = tool_name(at, fields, node, "a transformation")
        common = read_profiles(at, fields.get("profiles"))
        by_site = {}
        for site_node in at.items(fields.get("sites"), "sites"):
            site, what = at.fields(site_node, "a site"), f"a site of {str(name)!r}"
            entry = Installation(
                site=at.required(site, "name", site_node, what),
                path=locate_program(at.required(site, "pfn", site_node, what), site, at),
                stageable=_is_stageable(site, at),
                container=at.optional(site, "container"),
                profiles={**common, **read_profiles(at, site.get("profiles"))},
                node=site_node,
                common_profiles=fields.get("profiles"),
            )
            by_site[entry.site] = entry
        if not by_site:
            raise at.error(node, f"the transformation {str(name)!r} has no sites. Add one.")
        needs = (at.text(item, "requires") for item in at.items(fields.get("requires"), "requires"))
        if earlier := self.transformations.get(name):
            by_site = {entry.site: entry for entry in earlier.installations} | by_site
        self.transformations[name] = Transformation(
            tuple(by_site.values()), tuple(map(ToolName.parse, needs)), at, node
        )


def tool_name(at: YamlSource, fields: Fields, node: Node, what: str) -> ToolName:
    name = at.required(fields, "name", node, what)
    return ToolName(at.optional(fields, "namespace"), name, at.optional(fields, "version"))


def locate(pfn: str, directory: Path) -> str:
    """An absolute path, unless `pfn` is a remote URL or begins with a variable."""
    path = without_scheme(pfn)
    return path if path.startswith(("/", "${")) or _URL.match(path) else normpath(directory / path)


def locate_program(pfn: str, site: Fields, at: YamlSource) -> str:
    """An installed program that is named without any directory is left to PATH."""
    on_path = "/" not in pfn and not _is_stageable(site, at) and not (at.directory / pfn).is_file()
    return pfn if on_path else locate(pfn, at.directory)


def without_scheme(pfn: str) -> str:
    # Pegasus does not percent-decode file URLs.
    return pfn[url.end() :] if (url := _FILE_URL.match(pfn)) else pfn


def _is_stageable(site: Fields, at: YamlSource) -> bool:
    kind = (at.optional(site, "type") or "installed").lower()
    if kind not in ("installed", "stageable"):
        raise at.error(site["type"], f"the type {kind!r} is unknown. Use installed or stageable.")
    return kind == "stageable"
