"""Keep an added job that is killed, as by a time limit, from failing the workflow.

A job's status is that of pegasus-exitcode, which DAGMan runs after it.
"""

from wfxform.engines.pegasus.new_nodes import text
from wfxform.engines.pegasus.nodes import YamlSource
from wfxform.engines.pegasus.profiles import Profiles, read_profiles, with_profile
from wfxform.formats.yaml_tree import Node
from wfxform.model.workflow import Role

_IGNORE_FAILURE = "--return 0 --no-invocations"
# A clustered job takes each profile from the last member that has it, which must be the finish.
_AS_USUAL = " "


def with_status(
    source: YamlSource, role: Role, profiles: Node | None, reducer: Node | None, defaults: Profiles
) -> Node | None:
    """`profiles` for a job in this role, unless the user has a post script or arguments."""
    stated = (*defaults, *read_profiles(source, reducer))
    if any(space == "dagman" and key.startswith("post") for space, key in stated):
        return profiles
    arguments = text(_AS_USUAL if role == "finish" else _IGNORE_FAILURE)
    return with_profile(source, profiles, "dagman", "POST.ARGUMENTS", arguments)
