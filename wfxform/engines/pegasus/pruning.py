"""Make the planner prune a split's added jobs exactly when it prunes their reducer.

    start --(an empty, optional file)--> finish

Data reuse never drops a job without outputs, and such a job keeps all its ancestors. It does drop
one whose outputs are not staged out, once all its children are gone. So each added job declares
an optional output that the finish reads. The price is that Pegasus begins the finish only after
them. A release whose work a hook does has such an output too, which nobody reads, so that
data reuse always drops it. Ties are for the planner alone: the reader leaves them out of the model.

Under nonsharedfs even an optional input must be there, and a killed start leaves none. So there
the finish has only the edge, and one of those releases reads the start's tie.
"""

from collections.abc import Mapping

from wfxform.engines.pegasus.new_nodes import flag, mapping, text
from wfxform.engines.pegasus.nodes import YamlSource
from wfxform.engines.pegasus.profiles import with_profile
from wfxform.formats.yaml_tree import Node
from wfxform.model.workflow import TaskId
from wfxform_wrapper.engines.pegasus_isolation import TIE_VARIABLE

_SUFFIX = ".wfxform-tie"


def are_needed(properties: Mapping[str, str]) -> bool:
    return properties.get("pegasus.data.reuse.scope") != "none"


def is_tie(name: str) -> bool:
    return name.endswith(_SUFFIX)


def announced(source: YamlSource, profiles: Node | None, added: TaskId) -> Node:
    """The wrapper does write the file where Pegasus would copy it back."""
    return with_profile(source, profiles, "env", TIE_VARIABLE, text(added + _SUFFIX))


def as_output(added: TaskId) -> Node:
    unkept = {"stageOut": flag(False), "registerReplica": flag(False)}
    return mapping({"lfn": added + _SUFFIX, "type": "output", "optional": flag(True), **unkept})


def as_input(added: TaskId) -> Node:
    return mapping({"lfn": added + _SUFFIX, "type": "input", "optional": flag(True)})
