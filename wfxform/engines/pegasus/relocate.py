"""Keep a workflow's catalogs in force when it is written to another directory.

A catalog file is copied there. If a different one is in the way, its entries go inline, where
they win. Either way, a relative pfn becomes absolute. An earlier copy is renewed, unless it was
edited or another workflow may need it.
"""

from pathlib import Path

from wfxform.engines.pegasus.catalogs import (
    Catalogs,
    locate,
    locate_program,
    tool_name,
    without_scheme,
)
from wfxform.engines.pegasus.new_nodes import mapping, sequence
from wfxform.engines.pegasus.nodes import Fields, YamlSource
from wfxform.engines.pegasus.properties import (
    KINDS,
    PROPERTIES,
    REPLICAS,
    SITES,
    TRANSFORMATIONS,
    Kind,
    Properties,
    find_properties,
    read_properties,
)
from wfxform.engines.pegasus.writer import with_entries
from wfxform.formats.authorship import is_own
from wfxform.formats.yaml_comments import with_comments
from wfxform.formats.yaml_nodes import read_limited, serialize_yaml
from wfxform.formats.yaml_tree import Node
from wfxform.model.errors import BadInput

_PLACES = {REPLICAS: "pfns", TRANSFORMATIONS: "sites"}


def relocate(
    source: YamlSource, root: Node, catalogs: Catalogs, output: Path
) -> tuple[Node, dict[Path, bytes]]:
    """The tree to write to `output`, the same one if it serves, and the files to put beside it."""
    directory = output.parent
    if directory.resolve() == source.directory.resolve():
        return root, {}
    stated = source.fields(root, "the workflow")
    fields = dict(stated)
    earlier = _earlier_copies(output)
    properties, files = _carry_properties(catalogs.found, directory, earlier)
    for kind in KINDS:
        if kind.inline_key in fields:
            fields[kind.inline_key] = _anchored(source, fields[kind.inline_key], kind)
        file, there = catalogs.files.get(kind), properties.catalog_path(kind)
        if not file or (there and there.resolve() == file.source.path.resolve()):
            continue
        anchored = _anchored(file.source, file.root, kind)
        content = file.content if anchored is file.root else None
        if content is None and file.is_yaml:
            content = with_comments(serialize_yaml(anchored), anchored, file.content, file.root)
        copy = directory / (kind.file_name if file.is_yaml else kind.older_file_name)
        if content is not None and (there is None or (there == copy and copy in earlier)):
            files[copy] = content
        elif there and there.is_file() and read_limited(there) == content:
            continue
        elif there and kind == SITES and not file.is_yaml:  # Only a part of it has been read.
            raise _in_the_way(there, file.source.path)
        else:
            fields = _inlined(source, fields, kind, file.source, anchored)
    return (root if fields == stated else mapping(fields, like=root)), files


def _earlier_copies(output: Path) -> set[Path]:
    """Those that an earlier call wrote for this very output."""
    names = {PROPERTIES, *(name for k in KINDS for name in (k.file_name, k.older_file_name))}
    others = (
        path for path in output.parent.glob("*.y*ml") if path.name not in {*names, output.name}
    )
    if not is_own(output) or any(map(is_own, others)):
        return set()
    return set(filter(is_own, map(output.with_name, names)))


def _carry_properties(
    ours: Properties, directory: Path, earlier: set[Path]
) -> tuple[Properties, dict[Path, bytes]]:
    """What a planner that is run in `directory` will find, and the file for that if it is new."""
    target, paths = directory / PROPERTIES, [kind.file_setting for kind in KINDS]
    origin = ours.directories[0]
    moved = {key: locate(ours.values[key], origin) for key in paths if ours.values.get(key)}
    carried = Properties({**ours.values, **moved}, ours.file, (directory,))
    if ours.file and (ours.is_named or (target.exists() and target.samefile(ours.file))):
        return carried, {}
    if target.exists() and target not in earlier:
        theirs = find_properties(directory, directory)
        if any(theirs.values.get(k) != v for k, v in ours.values.items() if k not in paths):
            raise _in_the_way(target, ours.file or origin)
        return theirs, {}
    if not ours.file or not (ours.file.name == PROPERTIES or target.exists()):
        return carried, {target: b""} if target.exists() else {}
    stated = read_properties(ours.file)
    stated.update({key: path for key, path in moved.items() if stated.get(key, path) != path})
    return carried, {target: stated.dumps().encode("utf-8", "surrogateescape")}


def _in_the_way(theirs: Path, ours: Path) -> BadInput:
    problem = f"differs from {ours}, which the workflow needs. Write to another directory."
    return BadInput(problem, theirs)


def _anchored(at: YamlSource, catalog: Node, kind: Kind) -> Node:
    """The catalog with absolute pfns; the same node if it has no others."""
    if kind not in _PLACES:
        reference = at.optional(at.fields(catalog, "a catalog"), "$ref")
        if not reference or (path := locate(reference, at.directory)) == without_scheme(reference):
            return catalog
        return mapping({"$ref": path}, like=catalog)

    def replaced(node: Node, key: str, items: list[Node]) -> Node:
        fields = at.fields(node, "a catalog")
        if items == at.items(fields.get(key), key):
            return node
        return mapping(fields | {key: sequence(items, fields[key])}, like=node)

    def place(node: Node) -> Node:
        fields = at.fields(node, "a pfn")
        pfn = at.text(fields["pfn"], "pfn")
        path = locate(pfn, at.directory) if kind == REPLICAS else locate_program(pfn, fields, at)
        return node if path == without_scheme(pfn) else mapping({**fields, "pfn": path}, node)

    def entry(node: Node) -> Node:
        places = at.items(at.fields(node, "an entry").get(_PLACES[kind]), _PLACES[kind])
        return replaced(node, _PLACES[kind], list(map(place, places)))

    key = kind.lists[0]
    entries = at.items(at.fields(catalog, "a catalog").get(key), key)
    return replaced(catalog, key, list(map(entry, entries)))


def _inlined(
    source: YamlSource, workflow: Fields, kind: Kind, at: YamlSource, catalog: Node
) -> Fields:
    """Add the catalog's entries, except those that an inline one overrides."""

    def identity(owner: YamlSource, node: Node) -> object:
        fields = owner.fields(node, "an entry")
        if kind == REPLICAS:
            return owner.text(fields["lfn"], "lfn")
        return tool_name(owner, fields, node, "an entry")

    inline = source.fields(workflow.get(kind.inline_key), "a catalog")
    for key in kind.lists:
        taken = {identity(source, node) for node in source.items(inline.get(key), key)}
        listed = at.items(at.fields(catalog, "a catalog").get(key), key)
        if entries := [node for node in listed if identity(at, node) not in taken]:
            workflow = with_entries(source, workflow, kind, key, entries)
    return workflow
