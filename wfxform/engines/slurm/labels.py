"""A task's preference as sbatch options.

Ours follow the site's, whose text is left as it is; of a repeated option sbatch takes the last.
`--prefer` replaces `--constraint` whenever it can be met, so it has to repeat the constraint.
And sbatch refuses a job that is too large for every node that it prefers.
"""

import re
import shlex
from collections.abc import Mapping
from functools import cached_property

from wfxform.engines.placement import NodeSize, Placement
from wfxform.engines.slurm.sinfo import slurm_features
from wfxform.model.errors import BadInput
from wfxform.model.labels import NodeGroup, Steering

_OURS = re.compile(r"(^|\s+)--(prefer|constraint)=\S*\bwfxform_\w+(?=\s|$)")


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


class SlurmPlacement(Placement):
    system = "slurm"
    has_job_scripts = True

    def node_lines(self) -> str:
        lines = ["# In slurm.conf, add the feature to those that each node's own line has already."]
        groups = self.steering.labels.groups
        lines += [f"NodeName={','.join(g.nodes)} Features={feature(g)}" for g in groups]
        return "\n".join(lines) + "\n"

    def is_usable(self) -> bool:
        return self._sizes is not None

    def understands(self, site: str) -> bool:
        return site.lstrip().startswith("-")

    def job_options(self, name: str, site: str) -> str:
        return options(self.steering, name, site) if self.is_usable() else site

    def job_lines(self, name: str, site: str) -> list[str]:
        words = added(self.steering, name, site_words(site))
        return [f"#SBATCH {word}" for word in words]

    def size_limit(self, name: str) -> NodeSize | None:
        preference = self.steering.labels.preference(name)
        if self.steering.require or self.steering.by_host or not preference:
            return None
        return (self._sizes or {}).get(feature(preference[0]))

    @cached_property
    def _sizes(self) -> Mapping[str, NodeSize] | None:
        return _sizes(self.steering, self._notes)


def _sizes(steering: Steering, notes: list[str]) -> Mapping[str, NodeSize] | None:
    """None if Slurm is to get no options: it refuses a job that prefers an unknown feature."""
    if len(steering.labels.groups) < 2:
        return {}
    if steering.by_host:
        if not steering.require:
            notes.append(
                "Slurm cannot prefer a host by name. `wfxform run --on slurm` steers such jobs "
                "itself; otherwise add --require, or have the nodes labelled."
            )
        return {}
    features = slurm_features()
    if features is None:
        notes.append(
            "Slurm refuses a job unless some node with the wfxform_ feature that it prefers is "
            "large enough. Label where you submit, to have that checked."
        )
    elif not features.keys() >= set(map(feature, steering.labels.groups)):
        what = "will refuse the jobs" if steering.require else "gets no preferences"
        notes.append(
            f"This Slurm has no wfxform_ features yet, so it {what}. "
            "Have nodes-slurm.txt applied and label again, or use --hosts."
        )
        return {} if steering.require else None
    return features or {}
