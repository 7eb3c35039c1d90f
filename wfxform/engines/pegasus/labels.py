"""Labels as profiles in a Pegasus workflow.

They go on the job, joined to what it has from the workflow or the properties. But a catalog's
profile overrides a job's, so where a catalog states the same key they go on the tool's entry
for that site, which overrides all others.

The labels themselves are kept under an `x-` key, which the planner ignores and `run` reads.
"""

import msgspec

from wfxform.engines.dagman import labels as condor
from wfxform.engines.pegasus.catalogs import Catalogs, Installation, ToolName, tool_name
from wfxform.engines.pegasus.launch import execution_sites
from wfxform.engines.pegasus.new_nodes import mapping, sequence, text
from wfxform.engines.pegasus.nodes import Fields, YamlSource
from wfxform.engines.pegasus.profiles import (
    Profiles,
    memory_bytes,
    profiles_in,
    read_profiles,
    whole_number,
)
from wfxform.engines.pegasus.properties import TRANSFORMATIONS
from wfxform.engines.pegasus.reader import ROLE_KEY
from wfxform.engines.pegasus.writer import with_entries
from wfxform.engines.placement import NodeSize
from wfxform.engines.registry import ENGINES
from wfxform.formats.yaml_tree import Node
from wfxform.model.labels import LABELS_VERSION, Steering, labelled_as
from wfxform.model.wording import counted

KEY = "x-wfxform-labels"
_SBATCH = ("pegasus", "glite.arguments")


def stored_steering(source: YamlSource, root: Node) -> Steering | None:
    if (node := source.fields(root, "the workflow").get(KEY)) is None:
        return None
    try:
        steering = msgspec.json.decode(source.text(node, KEY), type=Steering)
    except msgspec.DecodeError:
        steering = None
    if not steering or steering.labels.version != LABELS_VERSION:
        raise source.error(node, f"{KEY} cannot be read. Label the original workflow again.")
    return steering


class Labeller:
    """Edits a workflow's tree. Afterwards it says how many jobs got a preference."""

    def __init__(self, steering: Steering) -> None:
        self._steering = steering
        self._about_grid: list[str] = []
        self._slurm = ENGINES["slurm"].placement(steering, self._about_grid)
        """For a site whose jobs HTCondor hands on to Slurm."""
        self.labelled = 0
        self.overridden: set[str] = set()
        """Task types whose labels a site's profile overrides, and that no catalog lists."""

    def __call__(self, source: YamlSource, root: Node) -> Node:
        workflow = source.fields(root, "the workflow")
        if (earlier := stored_steering(source, root)) == self._steering:
            return root
        if earlier:
            problem = "this workflow has other labels already. Label the original workflow."
            raise source.error(workflow[KEY], problem)
        self._source, self._catalogs = source, Catalogs(source, workflow)
        self._defaults = {
            **profiles_in(self._catalogs.properties),
            **read_profiles(source, workflow.get("profiles")),
        }
        self._on_tools: dict[ToolName, dict[str, Profiles]] = {}
        self.labelled = 0
        jobs = source.items(workflow["jobs"], "jobs")
        workflow["jobs"] = sequence(map(self._job, jobs), like=workflow["jobs"])
        if self._on_tools:
            workflow = self._with_tools(workflow)
        stored = msgspec.json.encode(self._steering).decode()
        return mapping({**workflow, KEY: text(stored)}, like=root)

    def notes(self) -> list[str]:
        said = [f"Labels steer {counted(self.labelled, 'job')}.", *self._about_grid]
        if names := ", ".join(sorted(self.overridden)):
            said.append(
                f"A site's profile overrides the labels of {names}. List them in a catalog."
            )
        return said

    def _job(self, node: Node) -> Node:
        at, catalogs = self._source, self._catalogs
        job = at.fields(node, "a job")
        role = at.optional(at.fields(job.get("metadata"), "metadata"), ROLE_KEY)
        if at.optional(job, "type") not in (None, "job") or role == "release":
            return node
        tool = tool_name(at, job, node, "a job")
        name = labelled_as(tool.name, role)
        if not self._steering.labels.preference(name):
            return node
        self.labelled += 1
        own = {**self._defaults, **read_profiles(at, job.get("profiles"))}
        listed = catalogs.transformations.get(tool)
        entries = list(listed.installations) if listed else []
        on_job: dict[tuple[str, str], str] = {}
        for site in execution_sites(entries, catalogs):
            entry = next((e for e in entries if e.site == site), entries[0] if entries else None)
            stronger = {**catalogs.sites.get(site, {}), **(entry.profiles if entry else {})}
            for key, value in self._profiles(name, site, {**own, **stronger}).items():
                if key not in stronger:
                    on_job[key] = value
                elif entry and (entry.site == site or len(execution_sites(entries, catalogs)) == 1):
                    by_site = self._on_tools.setdefault(tool, {})
                    by_site[entry.site] = {**by_site.get(entry.site, {}), key: value}
                else:
                    self.overridden.add(name)
        profiles = _with_profiles(at, job.get("profiles"), on_job)
        return mapping({**job, "profiles": profiles}, like=node) if on_job else node

    def _profiles(self, name: str, site: str, stated: Profiles) -> Profiles:
        if "slurm" in stated.get(("condor", "grid_resource"), "").lower():
            if _exceeds(stated, self._slurm.size_limit(name)):
                return {}
            before = stated.get(_SBATCH, "")
            after = self._slurm.job_options(name, before)
            return {_SBATCH: after} if after != before else {}
        steering = self._steering
        if site == "local":  # Its jobs match no node, so a requirement would hold them for ever.
            steering = msgspec.structs.replace(steering, require=False)
        present = {key: value for (space, key), value in stated.items() if space == "condor"}
        return {("condor", k): v for k, v in condor.commands(steering, name, present).items()}

    def _with_tools(self, workflow: Fields) -> Fields:
        """An inline entry is replaced; one in a file is overridden by a new inline one."""
        at, key, listing = self._source, TRANSFORMATIONS.inline_key, TRANSFORMATIONS.lists[0]
        if inline := at.fields(workflow.get(key), "a catalog"):
            kept = [
                node
                for node in at.items(inline.get(listing), listing)
                if tool_name(at, at.fields(node, listing), node, listing) not in self._on_tools
            ]
            workflow[key] = mapping({**inline, listing: sequence(kept)}, like=workflow[key])
        entries = []
        for tool, by_site in self._on_tools.items():
            original = self._catalogs.transformations[tool]
            fields = original.source.fields(original.node, "a transformation")
            sites = [
                _site(original.source, entry, by_site.get(entry.site, {}), original.source is at)
                for entry in original.installations
            ]
            entries.append(mapping({**fields, "sites": sequence(sites)}))
        return with_entries(at, workflow, TRANSFORMATIONS, listing, entries)


def _exceeds(stated: Profiles, limit: NodeSize | None) -> bool:
    cores = whole_number(stated, ("condor", "request_cpus"), ("pegasus", "cores")) or 1
    memory_mib = (memory_bytes(stated) or 0) / 2**20
    return limit is not None and (cores > limit.cores or memory_mib > limit.memory_mib)


def _site(at: YamlSource, entry: Installation, added: Profiles, is_inline: bool) -> Node:
    fields = at.fields(entry.node, "a site")
    profiles = (
        _with_profiles(at, fields.get("profiles"), added) if added else fields.get("profiles")
    )
    # A path in a catalog file counts from that file's directory.
    pfn = fields["pfn"] if is_inline else entry.path
    return mapping({**fields, "pfn": pfn, "profiles": profiles})


def _with_profiles(at: YamlSource, stated: Node | None, added: Profiles) -> Node:
    spaces = at.fields(stated, "profiles")
    for (space, key), value in added.items():
        space = next((name for name in spaces if name.lower() == space), space)
        values = at.fields(spaces.get(space), space)
        key = next((name for name in values if name.lower() == key.lower()), key)
        spaces[space] = mapping({**values, key: value}, like=spaces.get(space))
    return mapping(spaces, like=stated)
