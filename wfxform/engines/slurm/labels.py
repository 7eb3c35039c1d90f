"""A task's preference as sbatch options.

Ours follow the site's, whose text is left as it is; of a repeated option sbatch takes the last.
`--prefer` replaces `--constraint` whenever it can be met, so it has to repeat the constraint.
And sbatch refuses a job that is too large for every node that it prefers.
"""

import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from wfxform.model.errors import BadInput
from wfxform.model.labels import Labels, NodeGroup, Steering

_OURS = re.compile(r"(^|\s+)--(prefer|constraint)=\S*\bwfxform_\w+(?=\s|$)")


class NodeSize(NamedTuple):
    cores: int
    memory_mib: int


Sizes = Mapping[str, NodeSize]
"""By feature, its largest node. Empty where Slurm could not be asked."""


def size_limit(steering: Steering, name: str, sizes: Sizes) -> NodeSize | None:
    """Above this, a task has to do without its preference."""
    preference = steering.labels.preference(name)
    if steering.require or steering.by_host or not preference:
        return None
    return sizes.get(feature(preference[0]))


def feature(group: NodeGroup) -> str:
    return f"wfxform_{group.name}"


def options(steering: Steering, name: str, site: str = "") -> str:
    """All of a task's options, as the text of an #SBATCH line."""
    site = _OURS.sub("", site).strip()
    return " ".join(filter(None, [site, *added(steering, name, site_words(site))]))


def site_words(site: str) -> list[str]:
    """The site's own words, without those of an earlier labelling."""
    try:
        return shlex.split(_OURS.sub("", site))
    except ValueError as error:
        raise BadInput(f"the site's options {site!r} cannot be read: {error}.") from None


def added(steering: Steering, name: str, site: list[str]) -> list[str]:
    """Slurm cannot prefer a host by name; it can only be told to avoid the others."""
    if not (preference := steering.labels.preference(name)):
        return []
    if steering.by_host:
        others = [node for group in preference[1:] for node in group.nodes]
        return excluding(others, site) if steering.require else []
    constraint, preferred = last_value(site, "--constraint", "-C"), last_value(site, "--prefer")
    if not steering.require:
        return [f"--prefer={_both(preferred or constraint, preference[0])}"]
    words = [f"--constraint={_both(constraint, preference[0])}"]
    return [*words, f"--prefer={_both(preferred, preference[0])}"] if preferred else words


def excluding(nodes: list[str], site: list[str]) -> list[str]:
    own = last_value(site, "--exclude", "-x")
    if own and "/" in own:
        raise BadInput(f"the site's --exclude names the file {own}. List its hosts instead.")
    nodes = [node for node in nodes if node not in (own or "").split(",")]
    return [f"--exclude={','.join(filter(None, [own, *nodes]))}"] if nodes else []


def node_lines(labels: Labels) -> str:
    lines = ["# In slurm.conf, add the feature to those that each node's own line has already."]
    lines += [f"NodeName={','.join(g.nodes)} Features={feature(g)}" for g in labels.groups]
    return "\n".join(lines) + "\n"


def _both(stated: str | None, group: NodeGroup) -> str:
    if stated and not re.fullmatch(r"[\w.:=+&|,-]+", stated):
        raise BadInput(
            f"the site asks Slurm for the features {stated!r}, and a label cannot be joined to "
            "brackets or counts. Use --hosts with --require, or a plain list of features."
        )
    if stated and "|" in stated:
        stated = f"({stated})"
    return f"{stated}&{feature(group)}" if stated else feature(group)


def last_value(words: list[str], long: str, short: str | None = None) -> str | None:
    value = None
    for word, following in zip(words, [*words[1:], None], strict=False):
        option, equals, attached = word.partition("=")
        # sbatch takes any abbreviation that is not ambiguous.
        if len(option) >= 6 and long.startswith(option) and option != "--excl":
            value = attached if equals else following
        elif short and word.startswith(short):
            value = word[2:] or following
    return value
