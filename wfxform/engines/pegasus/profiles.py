"""What Pegasus profiles say about a job: its environment, resources and way of launching.

From weakest to strongest: properties, workflow, job, site, transformation, and the
transformation's entry for the site. So catalogs override the job, as in the planner.
"""

import re
from collections.abc import Mapping

from wfxform.engines.pegasus.hooks import is_ours
from wfxform.engines.pegasus.new_nodes import mapping
from wfxform.engines.pegasus.nodes import YamlSource
from wfxform.formats.yaml_tree import Node

Profiles = Mapping[tuple[str, str], str]
"""Values by namespace and key. Keys are in lower case, except the names of variables."""

_NAMESPACES = ("env", "condor", "dagman", "globus", "pegasus", "selector", "hints")
_CLUSTERING = ("label", "clusters.size", "clusters.num", "clusters.maxruntime", "job.aggregator")
_IMAGES = ("container_image", "docker_image", "+singularityimage")
_AMOUNT = re.compile(r"(\d{1,18}(?:\.\d{1,18})?) *(?:([KMGT])i?B?)?", re.IGNORECASE)


def read_profiles(source: YamlSource, node: Node | None) -> Profiles:
    return {
        _key(namespace, key): source.text(value, f"the profile {namespace}.{key}")
        for namespace, entries in source.fields(node, "profiles").items()
        if not namespace.startswith("x-")
        for key, value in source.fields(entries, f"the profiles of {namespace}").items()
        if not key.startswith("x-")
    }


def with_profile(
    source: YamlSource, stated: Node | None, space: str, key: str, value: Node
) -> Node:
    profiles = source.fields(stated, "profiles")
    entries = source.fields(profiles.get(space), space) | {key: value}
    return mapping(profiles | {space: mapping(entries, profiles.get(space))}, like=stated)


def profiles_in(properties: Mapping[str, str]) -> Profiles:
    parts = ((name.partition("."), value) for name, value in properties.items())
    return {_key(space, key): value for (space, _, key), value in parts if space in _NAMESPACES}


def environment(profiles: Profiles) -> tuple[tuple[str, str], ...]:
    """Without the variables of ties and hooks, which are for Pegasus alone."""
    variables = ((key, value) for (space, key), value in profiles.items() if space == "env")
    return tuple(variable for variable in variables if not is_ours(*variable))


def condor_commands(profiles: Profiles) -> tuple[tuple[str, str], ...]:
    commands = ((key, value) for (space, key), value in profiles.items() if space == "condor")
    return tuple(command for command in commands if command[0] != "priority")


def whole_number(profiles: Profiles, *keys: tuple[str, str]) -> int | None:
    """The first of `keys` that is a number; a ClassAd expression or `${VAR}` is none."""
    values = (profiles.get(key, "") for key in keys)
    return next((int(value) for value in values if re.fullmatch(r"[-+]?\d{1,18}", value)), None)


def memory_bytes(profiles: Profiles) -> int | None:
    for key in (("condor", "request_memory"), ("pegasus", "memory")):
        if amount := _AMOUNT.fullmatch(profiles.get(key, "")):
            return int(float(amount[1]) * 1024 ** "BKMGT".index((amount[2] or "M").upper()))
    return None


def runtime_s(profiles: Profiles) -> float | None:
    stated = profiles.get(("pegasus", "runtime")) or profiles.get(("pegasus", "job.runtime"), "")
    return float(stated) if re.fullmatch(r"\d{1,18}(\.\d*)?", stated) else None


def launch_obstacle(profiles: Profiles) -> str | None:
    """Why a job with these profiles is not one process that the wrapper could stand before."""
    return placement_obstacle(profiles) or clustering_obstacle(profiles)


def placement_obstacle(profiles: Profiles) -> str | None:
    universe = profiles.get(("condor", "universe"), "").lower()
    if universe in ("docker", "container") or any(("condor", key) in profiles for key in _IMAGES):
        return "it runs in a container, where the wrapper is not installed"
    if (
        universe in ("parallel", "mpi")
        or profiles.get(("globus", "jobtype"), "").lower() == "mpi"
        or (whole_number(profiles, ("pegasus", "nodes"), ("globus", "hostcount")) or 1) > 1
        or ("pegasus", "gridstart.launcher") in profiles
    ):
        return "it is an MPI job, or is started by a launcher"
    return None


def clustering_obstacle(profiles: Profiles) -> str | None:
    label = profiles.get(("pegasus", "clusterer.label.key"), "label").lower()
    for key in (*_CLUSTERING, label):
        if ("pegasus", key) in profiles:
            return f"Pegasus may cluster it with other jobs; remove its profile pegasus.{key}"
    return None


def _key(namespace: str, key: str) -> tuple[str, str]:
    namespace = namespace.lower()
    return namespace, key if namespace == "env" else key.lower()
