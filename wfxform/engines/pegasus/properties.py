"""Find and read the properties that the planner would, and the catalogs that they lead to.

From weakest to strongest: the installation's file, the user's one file, and `_PEGASUS*` variables.
"""

import os
import pwd
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

import javaproperties

from wfxform.formats.authorship import is_own
from wfxform.formats.yaml_nodes import read_limited
from wfxform.model.errors import BadInput

PROPERTIES = "pegasus.properties"
_REFERENCE = re.compile(r"\$\{(?!pegasus\.home\.|java\.|os\.)([-\w.]+)\}", re.ASCII)
"""Without those that only the planner's Java can answer."""
_conf: ContextVar[Path | None] = ContextVar("conf", default=None)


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


class Properties(NamedTuple):
    values: Mapping[str, str]
    file: Path | None
    """The user's."""
    directories: tuple[Path, ...]
    """Where catalogs are looked for. A relative path in a setting counts from the first."""

    @property
    def is_named(self) -> bool:
        """By --conf, so that it holds wherever the planner is run."""
        return self.file is not None and self.file == _conf.get()

    def catalog_path(self, kind: Kind) -> Path | None:
        if named := self.values.get(kind.file_setting):
            return self.directories[0] / named
        names = [kind.file_name, kind.older_file_name]
        if self.values.get(kind.setting, "yaml").lower() != "yaml":
            names.reverse()
        return _first([directory / name for directory in self.directories for name in names])


def _first(paths: list[Path]) -> Path | None:
    """A copy that `transform` left in the current directory gives way to its original."""
    found = [path for path in paths if os.path.isfile(path)]
    return min(found, key=lambda path: path.parent == Path.cwd() and is_own(path), default=None)


@contextmanager
def pegasus_conf(path: str | os.PathLike[str]) -> Iterator[None]:
    """Read workflows with this properties file, as `pegasus-plan --conf` does."""
    if not os.path.isfile(path):
        raise BadInput("no such properties file. Check --conf.", path)
    token = _conf.set(Path(path).absolute())
    try:
        yield
    finally:
        _conf.reset(token)


def find_properties(beside: Path, current: Path) -> Properties:
    """For a workflow in `beside`. The planner looks only in `current`, but is often run there."""
    account = None
    with suppress(KeyError):
        account = pwd.getpwuid(os.getuid())
    # Java takes the home directory from the account, not from HOME.
    home = account.pw_dir if account else os.path.expanduser("~")
    homes = (Path(os.path.expanduser("~")), Path(home))
    own = [current / PROPERTIES, beside / PROPERTIES]
    file = _conf.get() or _first(own) or _first([each / ".pegasusrc" for each in homes])
    directories = (beside, current) if file in (None, own[1]) else (current, beside)
    java = {"user.home": home, "user.dir": str(directories[0])}
    java["user.name"] = account.pw_name if account else "?"
    values: dict[str, str] = {}
    for path in filter(None, (_installation_file(), file)):
        for key, value in read_properties(path).items():
            known = java | values
            values[key] = _REFERENCE.sub(lambda m: known.get(m[1], ""), value).strip()  # noqa: B023
    for name, value in os.environ.items():
        if name.startswith("_PEGASUS"):
            values[name[1:].lower().replace("__", ".")] = value.strip()
    return Properties(values, file, directories)


def read_properties(path: Path) -> javaproperties.PropertiesFile:
    text = read_limited(path).decode("utf-8-sig", "surrogateescape")
    try:
        stated = javaproperties.PropertiesFile.loads(text)
    except javaproperties.InvalidUEscapeError as error:
        line = text.partition(error.escape)[0].count("\n") + 1
        problem = f"{error.escape} is no escape of Java's. Write a backslash twice."
        raise BadInput(problem, path, line) from None
    if key := next((key for key, value in stated.items() if "\0" in key + value), None):
        raise BadInput(f"the setting {key!r} holds a NUL character. Save the file as UTF-8.", path)
    return stated


def _installation_file() -> Path | None:
    if not (planner := shutil.which("pegasus-plan")):
        return None
    prefix = Path(planner).resolve().parent.parent
    path = (Path("/etc/pegasus") if prefix == Path("/usr") else prefix / "etc") / PROPERTIES
    return path if os.path.isfile(path) else None
