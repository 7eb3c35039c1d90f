"""The transformations through which the jobs of a split run the wrapper.

Catalog profiles override a job's own, so each tool gets entries of its own, which carry over
what the tool's entry said: its sites, and the profiles that the job's role calls for.
"""

from wfxform.engines.pegasus.bundle import is_staged
from wfxform.engines.pegasus.catalogs import Catalogs, Installation, ToolName
from wfxform.engines.pegasus.hooks import is_ours
from wfxform.engines.pegasus.launch import execution_sites
from wfxform.engines.pegasus.new_nodes import mapping, sequence, text
from wfxform.engines.pegasus.nodes import YamlSource
from wfxform.formats.yaml_tree import Node, ScalarNode
from wfxform.model.workflow import Role, Task

NAMESPACE = "wfxform"
# What even the smallest job needs to be let onto a site.
_ADMISSION = (
    "queue",
    "project",
    "accounting_group",
    "accounting_group_user",
    "glite.arguments",
    "data.configuration",
    "tag",
)


def _is_carried(role: Role, namespace: str, key: str) -> bool:
    if role == "finish":
        return True
    if namespace in ("env", "dagman"):
        return (role, namespace) == ("start", "env")
    if role == "start":
        # The tool's resources, but nothing that could fail the job or put it before a producer.
        return key != "priority" and not key.startswith("exitcode.")
    return namespace in ("selector", "hints") or key in _ADMISSION


def carried_profiles(source: YamlSource, role: Role, *layers: Node | None) -> Node | None:
    """The profiles that a job in this role needs. A later layer wins."""
    kept: dict[str, dict[str, Node]] = {}
    for layer in layers:
        for namespace, entries in source.fields(layer, "profiles").items():
            values = {} if namespace.startswith("x-") else source.fields(entries, namespace)
            for key, value in values.items():
                spelt = value.value if isinstance(value, ScalarNode) else ""
                is_hook = role == "start" and is_ours(key, spelt)
                if _is_carried(role, namespace.lower(), key.lower()) and not is_hook:
                    kept.setdefault(namespace, {})[key] = value
    return mapping({name: mapping(values) for name, values in kept.items()}) if kept else None


class WrapperEntries:
    def __init__(self, catalogs: Catalogs) -> None:
        self.nodes: list[Node] = []
        self.containers: set[str] = set()
        """Those that the entries name."""
        self._catalogs = catalogs
        self._names: dict[tuple[ToolName, Role, str], ToolName] = {}
        self._taken = set(catalogs.transformations)

    def name_for(self, task: Task, tool: ToolName) -> ToolName:
        """The transformation for one job of a split of `tool`, added if it is new."""
        assert task.executable, "a job of a split runs the wrapper"
        key = tool, task.role, task.executable.path
        if key not in self._names:
            name, version = ToolName(NAMESPACE, task.name, tool.version), 1
            while name in self._taken:
                version += 1
                name = name._replace(version=str(version))
            self._taken.add(name)
            self._names[key] = name
            self.nodes.append(self._entry(name, tool, task.role, task.executable.path))
        return self._names[key]

    def only_site(self, task: Task, tool: ToolName) -> str | None:
        """A staged wrapper lets the planner choose any site, even one that lacks the tool."""
        original = self._catalogs.transformations.get(tool)
        if not (original and task.executable and is_staged(task.executable.path)):
            return None
        first, *others = original.installations
        if first.stageable:
            return None
        if others:
            problem = (
                f"{str(tool)!r} is installed on several sites, and a staged zipapp cannot follow "
                "it. Install the wrapper there too, under a name that does not end in .pyz."
            )
            raise original.source.error(original.node, problem)
        return first.site

    def _entry(self, name: ToolName, tool: ToolName, role: Role, wrapper: str) -> Node:
        fields: dict[str, Node | str | None] = dict(name._asdict())
        original = self._catalogs.transformations.get(tool)
        if original is None:
            names = ["local"] if is_staged(wrapper) else execution_sites([], self._catalogs)
            sites = (mapping({"name": n, "type": "installed", **_place(wrapper)}) for n in names)
            return mapping({**fields, "sites": sequence(sites)})
        at = original.source
        stated = at.fields(original.node, "a transformation")
        if original.installations[0].stageable and role != "release":
            fields["requires"] = sequence(text(str(need)) for need in (tool, *original.requires))
        entries = original.installations[: 1 if is_staged(wrapper) else None]
        self.containers.update(entry.container for entry in entries if entry.container)
        fields["sites"] = sequence(_site(at, entry, role, wrapper) for entry in entries)
        if role == "finish":
            fields |= {key: stated[key] for key in ("hooks", "metadata") if key in stated}
        return mapping(fields)


def _place(wrapper: str) -> dict[str, str]:
    """A zipapp is staged from the submit host."""
    staged = {"name": "local", "type": "stageable"} if is_staged(wrapper) else {}
    return {"pfn": wrapper, **staged}


def _site(at: YamlSource, original: Installation, role: Role, wrapper: str) -> Node:
    """The wrapper is stageable where the tool is: only then is `requires` honoured."""
    stated = at.fields(original.node, "a site")
    profiles = carried_profiles(at, role, original.common_profiles, stated.get("profiles"))
    return mapping({**stated, **_place(wrapper), "bypass": None, "profiles": profiles})
