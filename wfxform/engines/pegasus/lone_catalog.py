"""The names in a Pegasus catalog that is given without its workflow."""

from wfxform.engines.pegasus.catalogs import tool_name
from wfxform.engines.pegasus.nodes import YamlSource as YamlSource
from wfxform.formats.source import Source
from wfxform.formats.yaml_nodes import compose_yaml
from wfxform.model.summary import Summary


def read_catalog_entries(source: Source, key: str) -> tuple[str | None, tuple[str, ...]]:
    """The Pegasus version, and the names under `key`: replicas, transformations or sites."""
    at = YamlSource(source.path)
    catalog = at.fields(compose_yaml(source.path, source.data), "a catalog")
    what = f"an entry of {key}"
    entries = [(node, at.fields(node, what)) for node in at.items(catalog.get(key), key)]
    if key == "replicas":
        names = [at.required(fields, "lfn", node, what) for node, fields in entries]
    else:
        names = [str(tool_name(at, fields, node, what)) for node, fields in entries]
    return at.optional(catalog, "pegasus"), tuple(names)


def summarise_catalog(kind: str, source: Source) -> Summary:
    version, entries = read_catalog_entries(source, kind.replace("-catalog", "s"))
    return Summary(kind=kind, name=source.stem, version=version, entries=entries)
