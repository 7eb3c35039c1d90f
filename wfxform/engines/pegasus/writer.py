"""Carry the changes of a transformed workflow over to the document's node tree."""

from urllib.parse import quote

from msgspec.structs import replace

from wfxform.engines.pegasus import pruning
from wfxform.engines.pegasus.catalogs import Catalogs, ToolName, tool_name
from wfxform.engines.pegasus.exit_status import with_status
from wfxform.engines.pegasus.hooks import Hooks, Reach, plan_hooks
from wfxform.engines.pegasus.launch import Launches, LaunchSettings
from wfxform.engines.pegasus.new_nodes import mapping, number, sequence, text
from wfxform.engines.pegasus.nodes import Fields, YamlSource
from wfxform.engines.pegasus.profiles import Profiles, profiles_in, read_profiles, with_profile
from wfxform.engines.pegasus.properties import REPLICAS, SITES, TRANSFORMATIONS, Kind
from wfxform.engines.pegasus.reader import FORMAT, FORMAT_KEY, REDUCER_KEY, ROLE_KEY
from wfxform.engines.pegasus.wrapper_transformations import WrapperEntries, carried_profiles
from wfxform.formats.yaml_tree import Node
from wfxform.model.workflow import Task, TaskId, Workflow
from wfxform_wrapper.engines.pegasus_isolation import SCRATCH_VARIABLE
from wfxform_wrapper.engines.pegasus_lite import LINKS_VARIABLE

Changes = dict[str, Node | str | None]
_CONDORIO = (
    "Before pegasus-plan, set pegasus.data.configuration = sharedfs. Its default is condorio, "
    "under which no job starts early. `wfxform run` needs no setting."
)


def edit(
    source: YamlSource,
    root: Node,
    catalogs: Catalogs,
    original: Workflow,
    changed: Workflow,
    latency_s: float = 0.0,
) -> tuple[Node, list[str]]:
    """Priorities, splits and further replicas can be written; any other change is an error.

    The notes are for the user.
    """
    fields = source.fields(root, "the workflow")
    nodes = dict(zip(original.tasks, source.items(fields["jobs"], "jobs"), strict=True))
    if any(changed.parents.get(task_id) != original.parents[task_id] for task_id in nodes):
        raise ValueError("a job cannot be removed from a Pegasus document, nor its parents changed")
    stated_profiles = read_profiles(source, fields.get("profiles"))
    launches = Launches(source, catalogs, stated_profiles)

    def launch(task_id: TaskId) -> LaunchSettings:
        job = source.fields(nodes[task_id], "a job")
        tool = tool_name(source, job, job["id"], "a job")
        return launches.of(tool, read_profiles(source, job.get("profiles")))

    def reach(task_id: TaskId) -> Reach:
        return "nothing" if original.tasks[task_id].is_subworkflow else launch(task_id).reach

    def staging(task_id: TaskId) -> dict[str, str]:
        if original.tasks[task_id].is_subworkflow or not (scratch := launch(task_id).scratch):
            return {}
        has_links = catalogs.properties.get("pegasus.transfer.links", "").lower() == "true"
        links = {LINKS_VARIABLE: "1"} if has_links else {}
        return {SCRATCH_VARIABLE: quote(scratch, safe="/${}"), **links}

    new = [task for task in changed.tasks.values() if task.id not in nodes]
    hooks = plan_hooks(changed, new, reach, staging, latency_s)
    starts = {task.reducer: task.id for task in new if task.role == "start"}
    readers = {  # See `pruning`.
        starts[task.reducer]: task.id
        for task in new
        if task.role == "release" and task.reducer and staging(task.reducer)
    }
    tied: dict[TaskId | None, list[TaskId]] = {}
    are_needed = pruning.are_needed(catalogs.properties)
    for task in (task for task in new if are_needed or starts.get(task.reducer) in readers):
        added = tied.setdefault(task.reducer, [])
        if task.id not in hooks.replaced:
            added.append(task.id)
    defaults = {**profiles_in(catalogs.properties), **stated_profiles}
    jobs = _Jobs(source, nodes, original, WrapperEntries(catalogs), tied, readers, hooks, defaults)
    fields["jobs"] = sequence(map(jobs.node_for, changed.tasks.values()), like=fields["jobs"])

    children: dict[TaskId, list[Node]] = {}
    for task_id in changed.tasks:
        for parent in () if task_id in nodes else changed.parents[task_id]:
            children.setdefault(parent, []).append(text(task_id))
    # Stated, since inference may be turned off, and a tied job without a child is always pruned.
    for reducer, added in tied.items():
        for task_id in added:
            children.setdefault(task_id, []).append(text(reducer))
    for start, release in readers.items():
        children[start].append(text(release))
    if children:
        stated = fields.get("jobDependencies")
        fields["jobDependencies"] = _with_children(source, stated, children)

    sites = list(dict.fromkeys(("local", *catalogs.sites)))
    replicas = [
        _replica(name, place, sites)
        for name, place in {**changed.replicas, **jobs.staged}.items()
        if original.replicas.get(name) != place
    ]
    zipapps = dict(hooks.zipapps.values())
    listed = catalogs.replicas(()) if zipapps else {}
    replicas += [_replica(n, place, ["local"]) for n, place in zipapps.items() if n not in listed]
    for kind, entries in ((REPLICAS, replicas), (TRANSFORMATIONS, jobs.wrappers.nodes)):
        if entries:
            fields = with_entries(source, fields, kind, kind.lists[0], entries)
    # The planner looks for an inline transformation's container only in the inline catalog.
    inline = source.fields(fields.get(TRANSFORMATIONS.inline_key), "a catalog").get("containers")
    wanted = [catalogs.containers[name].node for name in sorted(jobs.wrappers.containers)]
    if missing := [node for node in wanted if node not in source.items(inline, "containers")]:
        fields = with_entries(source, fields, TRANSFORMATIONS, "containers", missing)
    notes = list(hooks.notes)
    if any(task.reducer and not launch(task.reducer).data_configuration for task in new):
        notes.append(_CONDORIO)
    return mapping(fields, like=root), notes


def with_entries(
    source: YamlSource, workflow: Fields, kind: Kind, key: str, entries: list[Node]
) -> Fields:
    """Add to one list of an inline catalog. A new catalog goes just before the jobs."""
    stated = workflow.get(kind.inline_key)
    catalog = source.fields(stated, "a catalog")
    if kind == SITES and not catalog:
        catalog["pegasus"] = text("5.0")  # The schema wants it of this catalog alone.
    catalog[key] = sequence([*source.items(catalog.get(key), key), *entries], catalog.get(key))
    order = list(workflow)
    if stated is None:
        order.insert(order.index("jobs"), kind.inline_key)
    fields = workflow | {kind.inline_key: mapping(catalog, like=stated)}
    return {name: fields[name] for name in order}


def _with_children(source: YamlSource, stated: Node | None, new: dict[TaskId, list[Node]]) -> Node:
    dependencies = []
    for node in source.items(stated, "jobDependencies"):
        fields = source.fields(node, "a dependency")
        if added := new.pop(source.text(fields["id"], "id"), None):
            listed = fields.get("children")
            fields["children"] = sequence([*source.items(listed, "children"), *added], listed)
            node = mapping(fields, like=node)
        dependencies.append(node)
    dependencies += (mapping({"id": key, "children": sequence(ids)}) for key, ids in new.items())
    return sequence(dependencies, like=stated)


class _Jobs:
    def __init__(
        self,
        source: YamlSource,
        nodes: dict[TaskId, Node],
        original: Workflow,
        wrappers: WrapperEntries,
        tied: dict[TaskId | None, list[TaskId]],
        readers: dict[TaskId, TaskId],
        hooks: Hooks,
        defaults: Profiles,
    ) -> None:
        self._source, self._nodes, self._original = source, nodes, original
        self._uses: dict[TaskId, dict[str, Node]] = {}
        self._tied, self._hooks, self._defaults = tied, hooks, defaults
        self._read_by_release = {release: start for start, release in readers.items()}
        self._readers = readers
        self.wrappers = wrappers
        self.staged: dict[str, str] = {}

    def node_for(self, task: Task) -> Node:
        before = self._original.tasks.get(task.id)
        if task is before and task.id not in self._hooks.variables:
            return self._nodes[task.id]
        if before is None:
            return mapping(
                self._hooked(task, self._with_priority(self._added(task), task.priority))
            )
        node = self._nodes[task.id]
        job: Changes = dict(self._source.fields(node, "a job"))
        if (before.role, task.role) == ("plain", "finish"):
            job = self._finish(task, before)
        elif replace(task, priority=before.priority) != before:
            raise ValueError(f"only the priority of job {task.id} can be changed")
        if task.priority != before.priority:
            job = self._with_priority(job, task.priority)
        return mapping(self._hooked(task, job), like=node)

    def _hooked(self, task: Task, job: Changes) -> Changes:
        profiles, uses = job.get("profiles"), job.get("uses")
        assert not isinstance(profiles, str) and not isinstance(uses, str)
        for name, value in self._hooks.variables.get(task.id, {}).items():
            profiles = with_profile(self._source, profiles, "env", name, text(value))
        if zipapp := self._hooks.zipapps.get(task.id):
            uses = sequence([*self._source.items(uses, "uses"), _input(zipapp[0])], uses)
        return job | {"profiles": profiles, "uses": uses}

    def _added(self, task: Task) -> Changes:
        if not task.is_added or task.reducer not in self._nodes:
            raise ValueError(f"job {task.id} is neither a start nor a release of a known job")
        reducer = self._source.fields(self._nodes[task.reducer], "a job")
        declared = self._declared_uses(task.reducer, reducer)
        uses = [declared.get(use.name) or _input(use.name) for use in task.inputs]
        uses += self._staged_programs(task)
        profiles = carried_profiles(self._source, task.role, reducer.get("profiles"))
        if task.id in self._read_by_release:
            uses.append(pruning.as_input(self._read_by_release[task.id]))
        if task.reducer in self._tied:
            uses.append(pruning.as_output(task.id))
            profiles = pruning.announced(self._source, profiles, task.id)
        return {
            "type": "job",
            **self._wrapper(task, reducer)._asdict(),
            "id": task.id,
            "arguments": self._arguments(task, reducer),
            "uses": sequence(uses),
            "profiles": self._profiles(task, reducer, profiles),
            "metadata": mapping(_marks(task)),
        }

    def _finish(self, task: Task, before: Task) -> Changes:
        at, job = self._source, self._source.fields(self._nodes[task.id], "a job")
        further = [_input(use.name) for use in task.inputs[len(before.inputs) :]]
        further += self._staged_programs(task)
        further += (
            pruning.as_input(a) for a in self._tied.get(task.id, ()) if a not in self._readers
        )
        metadata = job.get("metadata")
        return {
            **job,
            **self._wrapper(task, job)._asdict(),
            "arguments": self._arguments(task, job),
            "uses": sequence([*at.items(job.get("uses"), "uses"), *further], job.get("uses")),
            "profiles": self._profiles(task, job, job.get("profiles")),
            "metadata": mapping({**at.fields(metadata, "metadata"), **_marks(task)}, metadata),
        }

    def _staged_programs(self, task: Task) -> list[Node]:
        """The planner ignores `requires` in an inline catalog, so these are inputs as well."""
        programs = task.executable.requires if task.executable else ()
        places = {program.staged_name: program.path for program in programs if program.staged_name}
        self.staged |= places
        return list(map(_input, places))

    def _wrapper(self, task: Task, reducer: Fields) -> ToolName:
        tool = tool_name(self._source, reducer, reducer["id"], "a job")
        return self.wrappers.name_for(task, tool)

    def _profiles(self, task: Task, reducer: Fields, profiles: Node | None) -> Node | None:
        stated = reducer.get("profiles")
        is_staged = SCRATCH_VARIABLE in self._hooks.variables.get(task.id, {})
        profiles = with_status(self._source, task.role, profiles, stated, self._defaults, is_staged)
        tool = tool_name(self._source, reducer, reducer["id"], "a job")
        if site := self.wrappers.only_site(task, tool):
            return with_profile(self._source, profiles, "selector", "execution.site", text(site))
        return profiles

    def _arguments(self, task: Task, reducer: Fields) -> Node:
        """The tool's own arguments are their original nodes: a number stays a number."""
        stated = reducer.get("arguments")
        own = [] if task.role == "release" else self._source.items(stated, "arguments")
        words = task.arguments[: len(task.arguments) - len(own)]
        return sequence([*map(text, words), *own], like=stated)

    def _declared_uses(self, reducer_id: TaskId, reducer: Fields) -> dict[str, Node]:
        if reducer_id not in self._uses:
            at = self._source
            uses = at.items(reducer.get("uses"), "uses")
            names = (at.text(at.fields(use, "a file")["lfn"], "lfn") for use in uses)
            self._uses[reducer_id] = dict(zip(names, uses, strict=True))
        return self._uses[reducer_id]

    def _with_priority(self, job: Changes, priority: int | None) -> Changes:
        """The planner copies HTCondor's priority to the job's node in DAGMan."""
        if priority is None:
            return job
        stated = job.get("profiles")
        assert not isinstance(stated, str)
        profiles = with_profile(self._source, stated, "condor", "priority", number(priority))
        return job | {"profiles": profiles}


def _input(name: str) -> Node:
    return mapping({"lfn": name, "type": "input"})


def _replica(name: str, place: str, sites: list[str]) -> Node:
    pfns = (mapping({"site": site, "pfn": place}) for site in sites)
    return mapping({"lfn": name, "pfns": sequence(pfns)})


def _marks(task: Task) -> Changes:
    return {ROLE_KEY: task.role, REDUCER_KEY: task.reducer, FORMAT_KEY: number(int(FORMAT))}
