"""Find the files that the planner would read beside a workflow."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from wfxform.formats.yaml_nodes import read_limited
from wfxform.model.errors import BadInput

PROPERTIES = "pegasus.properties"
_SETTING = re.compile(r"^[ \t]*([^#!\s=:]+)[ \t]*[=:]?[ \t]*(.*?)[ \t\r]*$", re.MULTILINE)


class Kind(NamedTuple):
    """One of the three catalogs."""

    inline_key: str
    file_name: str
    older_file_name: str
    setting: str
    lists: tuple[str, ...]

    @property
    def file_setting(self) -> str:
        return f"{self.setting}.file"


REPLICAS = Kind(
    "replicaCatalog", "replicas.yml", "rc.txt", "pegasus.catalog.replica", ("replicas",)
)
TRANSFORMATIONS = Kind(
    "transformationCatalog",
    "transformations.yml",
    "tc.txt",
    "pegasus.catalog.transformation",
    ("transformations", "containers"),
)
SITES = Kind("siteCatalog", "sites.yml", "sites.xml", "pegasus.catalog.site", ("sites",))
KINDS = (SITES, REPLICAS, TRANSFORMATIONS)


def read_properties(directory: Path) -> dict[str, str]:
    path = directory / PROPERTIES
    if not path.is_file():
        return {}
    text = read_limited(path).decode("utf-8-sig", "surrogateescape")
    return dict(_SETTING.findall(re.sub(r"\\\r?\n[ \t]*", "", text)))


def catalog_path(kind: Kind, directory: Path, properties: Mapping[str, str]) -> Path | None:
    if named := properties.get(kind.file_setting):
        return directory / named
    defaults = (directory / kind.file_name, directory / kind.older_file_name)
    return next((path for path in defaults if path.is_file()), None)


def is_yaml(kind: Kind, path: Path, properties: Mapping[str, str]) -> bool:
    """Whether this is a catalog that wfxform reads, and not one of the text or XML forms."""
    if "${" in str(path):
        return False
    if not path.is_file():
        raise BadInput(
            f"{kind.file_setting} names {path}, which is not there. Correct or remove the setting.",
            PROPERTIES,
        )
    stated = properties.get(kind.setting, "").lower()
    return stated == "yaml" or path.suffix.lower() in (".yml", ".yaml", ".json")
