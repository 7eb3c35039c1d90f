"""A task's preference as HTCondor submit commands.

The expressions go into attributes of their own, which `rank` and `requirements` refer to. So a
site's expression stays readable, and a waiting job can be steered by editing one attribute.
"""

import re
from collections.abc import Mapping, Sequence
from hashlib import blake2b

from wfxform.engines.placement import Placement
from wfxform.model.labels import NodeGroup, Steering
from wfxform_wrapper.templates import fill

GROUP_ATTRIBUTE = "WfxformGroup"
RANK, FITS, TYPE = "WfxformRank", "WfxformFits", "WfxformType"
TURN = "PostJobPrio1"
"""Orders a user's jobs of equal priority, the largest first."""
# A freed slot passes over a job that ranks it lower than its last job did, so chance would undo
# the jobs' order there.
_ANY_NODE = "ifThenElse((TARGET.CurrentRank ?: 0) > 0, TARGET.CurrentRank, random(0.9))"


def rank(preference: Sequence[NodeGroup], by_host: bool) -> str:
    """Below 1, so that a site's own rank decides first; 0 on a node of no known group."""
    terms = (
        f"ifThenElse({_is_in(group, by_host)}, {0.9 * (1 - at / len(preference)):.3g}, 0)"
        for at, group in enumerate(preference)
    )
    return " + ".join(terms) or "0"


def commands(steering: Steering, name: str, site: Mapping[str, str]) -> dict[str, str]:
    """`site` holds the `rank` and `requirements` that the task has already."""
    if not (preference := steering.labels.preference(name)):
        return {}
    found = {
        f"+{RANK}": rank(preference, steering.by_host),
        "rank": joined(site.get("rank"), "+", RANK),
    }
    if steering.require:
        found[f"+{FITS}"] = _is_in(preference[0], steering.by_host)
        found["requirements"] = joined(site.get("requirements"), "&&", FITS)
    return found


def site_commands(site: str) -> dict[str, str]:
    """Submit commands, one to a line or between semicolons, by their names in lower case."""
    parts = (line.partition("=") for line in re.split("[;\n]", site))
    return {key.strip().lower(): value.strip() for key, _, value in parts}


def steerable(steering: Steering | None, name: str, site: Mapping[str, str]) -> dict[str, str]:
    """For a job that will be edited. Until there are labels it prefers a random node."""
    return {
        f"+{TURN}": "0",
        f"+{TYPE}": str(type_mark(name)),
        f"+{RANK}": rank(steering.labels.preference(name), True) if steering else _ANY_NODE,
        "rank": joined(site.get("rank"), "+", RANK),
    }


def type_mark(name: str) -> int:
    """A number, so that no user's text enters an expression. It is too long for two to share."""
    return int.from_bytes(blake2b(name.encode(errors="surrogatepass"), digest_size=7).digest())


def joined(stated: str | None, operator: str, attribute: str) -> str:
    if stated and f"MY.{attribute}" in stated:
        return stated
    if stated and operator == "+":
        # A site's rank is often undefined on some nodes, which would make the sum so.
        return f"ifThenElse(isUndefined({stated}), 0, {stated}) + MY.{attribute}"
    return f"({stated}) {operator} MY.{attribute}" if stated else f"MY.{attribute}"


def _is_in(group: NodeGroup, by_host: bool) -> str:
    if not by_host:
        return f'TARGET.{GROUP_ATTRIBUTE} =?= "{group.name}"'
    # HTCondor knows a node by its full name, and a trace often by its short one.
    hosts = ",".join(group.nodes)
    names = ("TARGET.Machine", 'split(TARGET.Machine, ".")[0]')
    return " || ".join(f'stringListIMember({name}, "{hosts}")' for name in names)


class CondorPlacement(Placement):
    system = "condor"
    has_job_scripts = True

    def node_lines(self) -> str:
        lines = [fill(__name__, "central_manager.conf")]
        for group in self.steering.labels.groups:
            values = {"nodes": " ".join(group.nodes), "attribute": GROUP_ATTRIBUTE}
            lines.append(fill(__name__, "node_group.conf", group=group.name, **values))
        return "\n".join(lines)

    def understands(self, site: str) -> bool:
        return not site.lstrip().startswith("-")

    def job_options(self, name: str, site: str) -> str:
        ours = commands(self.steering, name, site_commands(site))
        replaced = {key.lower() for key in ours}
        lines = (line.strip() for line in re.split("[;\n]", site))
        kept = [line for line in lines if line and replaced.isdisjoint(site_commands(line))]
        return "; ".join([*kept, *self.job_lines(name, site)])

    def job_lines(self, name: str, site: str) -> list[str]:
        ours = commands(self.steering, name, site_commands(site))
        return [f"{key} = {value}" for key, value in ours.items()]
