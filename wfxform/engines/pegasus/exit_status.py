"""Keep an added job that is killed, as by a time limit, from failing the workflow.

A job's status is that of pegasus-exitcode, which DAGMan runs after it.
"""

from wfxform.engines.pegasus.new_nodes import text
from wfxform.engines.pegasus.nodes import YamlSource
from wfxform.engines.pegasus.profiles import Profiles, read_profiles, with_profile
from wfxform.formats.yaml_tree import Node
from wfxform.model.workflow import Role

_IGNORE_FAILURE = {"POST.ARGUMENTS": "--return 0 --no-invocations"}
# A clustered job takes each profile from the last member that has it, which must be the finish.
_AS_USUAL = {"POST.ARGUMENTS": " "}
# Under PegasusLite, pegasus-exitcode also wants a line that a killed job never prints. A shell
# takes its place, and leaves the file of checksums without which the job's children cannot begin.
# It is given the name of the job's .out file.
_STAGED_IGNORE_FAILURE = {
    "POST": "WFXFORM",
    "POST.PATH.WFXFORM": "/bin/sh",
    "POST.ARGUMENTS": r"-c :>\${0%out}meta",
}
_STAGED_AS_USUAL = {"POST": "pegasus-exitcode", **_AS_USUAL}


def with_status(
    source: YamlSource,
    role: Role,
    profiles: Node | None,
    reducer: Node | None,
    defaults: Profiles,
    is_staged: bool,
) -> Node | None:
    """`profiles` for a job in this role, unless the user has a post script or arguments."""
    stated = (*defaults, *read_profiles(source, reducer))
    if any(space == "dagman" and key.startswith("post") for space, key in stated):
        return profiles
    if role == "finish":
        added = _STAGED_AS_USUAL if is_staged else _AS_USUAL
    else:
        added = _STAGED_IGNORE_FAILURE if is_staged else _IGNORE_FAILURE
    for key, value in added.items():
        profiles = with_profile(source, profiles, "dagman", key, text(value))
    return profiles
