"""Work out how a job would be launched: which program, on which site, with which profiles."""

import os
from os.path import basename, expandvars

from msgspec import Struct

from wfxform.engines.pegasus import hooks
from wfxform.engines.pegasus import profiles as says
from wfxform.engines.pegasus.catalogs import Catalogs, Installation, ToolName, locate
from wfxform.engines.pegasus.nodes import YamlSource
from wfxform.engines.pegasus.profiles import Profiles
from wfxform.engines.pegasus.properties import SITES, TRANSFORMATIONS
from wfxform.model.workflow import Executable

_DATA_CONFIGURATION = ("pegasus", "data.configuration")
_MPI_LAUNCHERS = ("mpirun", "mpiexec", "srun", "aprun", "jsrun", "pegasus-mpi-cluster")


class LaunchSettings(Struct, frozen=True):
    executable: Executable | None
    environment: tuple[tuple[str, str], ...]
    priority: int | None
    retries: int | None
    cores: int
    memory_bytes: int | None
    runtime_s: float | None
    condor: tuple[tuple[str, str], ...]
    obstacle: str | None
    reach: hooks.Reach
    data_configuration: str
    """Empty if nothing states one."""
    scratch: str
    """Under nonsharedfs, the directory through which its files are staged."""


class Launches:
    """Remembers its answers, since most jobs of a large workflow are launched alike."""

    def __init__(self, source: YamlSource, catalogs: Catalogs, workflow_profiles: Profiles) -> None:
        self._source, self._catalogs = source, catalogs
        self._defaults = {**says.profiles_in(catalogs.properties), **workflow_profiles}
        self._known: dict[object, LaunchSettings] = {}
        layers = (self._defaults, *catalogs.sites.values())
        self.states_data_configuration = any(_DATA_CONFIGURATION in layer for layer in layers)
        """Which shows that the workflow is meant for the planner."""

    def of(self, tool: ToolName, job_profiles: Profiles) -> LaunchSettings:
        key = (tool, *job_profiles.items())
        if key not in self._known:
            self._known[key] = self._work_out(tool, {**self._defaults, **job_profiles})
        return self._known[key]

    def _work_out(self, tool: ToolName, own: Profiles) -> LaunchSettings:
        catalogs = self._catalogs
        transformation = catalogs.transformations.get(tool)
        entries = list(transformation.installations) if transformation else []
        pinned = own.get(("selector", "execution.site")) or own.get(("hints", "execution.site"))
        entries = [entry for entry in entries if entry.site == pinned] or entries
        sites = [pinned] if pinned else execution_sites(entries, catalogs)
        shared = [site for site in sites if self._shares_files(site, own, entries)]
        site = "local" if "local" in sites else (shared or sites)[0]
        entry = next((e for e in entries if e.site == site), entries[0] if entries else None)
        profiles = {**own, **catalogs.sites.get(site, {}), **(entry.profiles if entry else {})}

        configuration = profiles.get(_DATA_CONFIGURATION, "").lower()
        executable = self._executable(tool, entry) if entry else None
        is_staged = configuration == "nonsharedfs"
        scratch = catalogs.shared_scratch.get(site, "") if is_staged else ""
        boxed = self._container_obstacle(entries, scratch)
        obstacle = boxed or _program_obstacle(entries) or says.launch_obstacle(profiles)
        if hint := own.get(("selector", "pfn")) or own.get(("hints", "pfn")):
            executable = Executable(locate(hint, self._source.directory))
            obstacle = "a pfn profile chooses its program; list it in a catalog instead"
        elif not entry and (unread := catalogs.unread.get(TRANSFORMATIONS)):
            obstacle = f"its program may be listed in a catalog that is not read ({unread})"
        elif executable and not obstacle:
            obstacle = _staging_obstacle(executable, sites)
        if not shared:
            chosen = configuration or "condorio by default"
            chosen += ", and no sharedScratch directory has sharedFileSystem: true" * is_staged
            obstacle = (
                f"early start is unavailable: jobs on {', '.join(sites)} have no shared "
                f"filesystem (pegasus.data.configuration is {chosen})"
            )
        reach: hooks.Reach = "beat" if says.clustering_obstacle(profiles) else "release"
        is_apart = says.placement_obstacle(profiles) or (
            any(e.container for e in entries) and obstacle
        )
        # The planner chooses the site, and reads catalogs that we do not.
        layers = (own, *(catalogs.sites.get(s, {}) for s in sites), *(e.profiles for e in entries))
        layers += tuple(
            catalogs.containers[e.container].profiles
            for e in entries
            if e.container in catalogs.containers
        )
        is_unknown = SITES in catalogs.unread or (not entry and TRANSFORMATIONS in catalogs.unread)
        if is_apart or is_unknown or not shared or not all(map(hooks.are_free, layers)):
            reach = "nothing"
        cores = says.whole_number(profiles, ("condor", "request_cpus"), ("pegasus", "cores"))
        return LaunchSettings(
            executable=executable,
            environment=says.environment(profiles),
            priority=says.whole_number(profiles, ("dagman", "priority"), ("condor", "priority")),
            retries=says.whole_number(profiles, ("dagman", "retry")),
            cores=max(cores or 1, 1),
            memory_bytes=says.memory_bytes(profiles),
            runtime_s=says.runtime_s(profiles),
            condor=says.condor_commands(profiles),
            obstacle=obstacle,
            reach=reach,
            data_configuration=configuration,
            scratch=scratch,
        )

    def _shares_files(self, site: str, own: Profiles, entries: list[Installation]) -> bool:
        sites = self._catalogs.sites
        entry = next((e for e in entries if e.site == site), entries[0] if entries else None)
        profiles = {**own, **sites.get(site, {}), **(entry.profiles if entry else {})}
        stated = profiles.get(_DATA_CONFIGURATION)
        if stated and stated.lower() == "nonsharedfs":
            return site in self._catalogs.shared_scratch
        # The planner's default for a site is condorio, which copies files to each job.
        return stated.lower() == "sharedfs" if stated else site == "local" or not sites

    def _container_obstacle(self, entries: list[Installation], scratch: str) -> str | None:
        """Only into Apptainer's containers does Pegasus pass a job's environment."""
        for name in (entry.container for entry in entries if entry.container):
            container = self._catalogs.containers.get(name)
            if not (
                scratch and container and container.type == "singularity" and len(entries) == 1
            ):
                return (
                    f"it runs in the container {name}, and an early run there needs the type "
                    "singularity, nonsharedfs and one site"
                )
        return None

    def _executable(self, tool: ToolName, entry: Installation) -> Executable:
        if not entry.stageable:
            # The planner ignores what an installed program requires.
            return Executable(entry.path, container=entry.container)
        transformations = self._catalogs.transformations
        owner = transformations[tool]
        requires = []
        for name in owner.requires:
            if name not in transformations:
                problem = f"{str(tool)!r} requires {str(name)!r}, which no catalog lists. Add it."
                raise owner.source.error(owner.node, problem)
            staged = [other for other in transformations[name].installations if other.stageable]
            requires += [Executable(other.path, self._staged_name(name)) for other in staged[:1]]
        return Executable(entry.path, self._staged_name(tool), tuple(requires), entry.container)

    def _staged_name(self, tool: ToolName) -> str:
        delimiter = self._catalogs.properties.get("pegasus.transfer.staging.delimiter", "-")
        return delimiter.join(part for part in tool if part)


def execution_sites(entries: list[Installation], catalogs: Catalogs) -> list[str]:
    """Where a job may run. A program that is staged, or unlisted, can go to any site."""
    if entries and not any(entry.stageable for entry in entries):
        return [entry.site for entry in entries]
    return [site for site in catalogs.sites if site != "local"] or ["local"]


def _staging_obstacle(executable: Executable, sites: list[str]) -> str | None:
    """Behind the wrapper a program is staged as data, which Pegasus does not make executable."""
    for program in (executable, *executable.requires) if executable.staged_name else ():
        needs_pegasus = sites != ["local"] or "://" in program.path
        if needs_pegasus and not os.access(expandvars(program.path), os.X_OK):
            return f"its staged program {program.path} is not an executable file on this machine"
    return None


def _program_obstacle(entries: list[Installation]) -> str | None:
    for entry in entries:
        if basename(entry.path) in _MPI_LAUNCHERS:
            return "it is an MPI job"
    if len({(entry.path, entry.stageable) for entry in entries}) > 1:
        return "its program has different paths on different sites"
    return None
