"""Decide how labels reach an engine, given what the cluster in front of us can do."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.batch.nodes import carry_labels, list_nodes, slurm_features
from wfxform.engines.pegasus.labels import Labeller
from wfxform.engines.runs.options import RunOptions
from wfxform.engines.slurm import labels as slurm
from wfxform.formats.labels import read_labels
from wfxform.labels.measurements import Paths, paths_of, read_knowledge
from wfxform.model.arguments import PathLike
from wfxform.model.errors import BadInput
from wfxform.model.labels import Labels, Steering
from wfxform.model.wording import counted


def steering_of(labels: PathLike | Labels | None, require: bool, hosts: bool) -> Steering | None:
    if labels is None:
        if require or hosts:
            raise BadInput("--require and --hosts say how labels act. Give --labels too.")
        return None
    return Steering(
        labels if isinstance(labels, Labels) else read_labels(Path(labels)), require, hosts
    )


def slurm_sizes(steering: Steering, notes: list[str]) -> slurm.Sizes | None:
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
    elif not features.keys() >= set(map(slurm.feature, steering.labels.groups)):
        what = "will refuse the jobs" if steering.require else "gets no preferences"
        notes.append(
            f"This Slurm has no wfxform_ features yet, so it {what}. "
            "Have nodes-slurm.txt applied and label again, or use --hosts."
        )
        return {} if steering.require else None
    return features or {}


def labeller_for(steering: Steering) -> tuple[Labeller, Callable[[], list[str]]]:
    """The edit for a Pegasus workflow, and what there is to say once it has been made."""
    about_slurm: list[str] = []
    labeller = Labeller(steering, lambda: slurm_sizes(steering, about_slurm))

    def notes() -> list[str]:
        said = [f"Labels steer {counted(labeller.labelled, 'job')}.", *about_slurm]
        if names := ", ".join(sorted(labeller.overridden)):
            said.append(
                f"A site's profile overrides the labels of {names}. List them in a catalog."
            )
        return said

    return labeller, notes


def placed(
    options: RunOptions,
    steering: Steering | None,
    strategy: str | None,
    nodes: Paths,
    history: Paths,
) -> RunOptions:
    nodes, history = paths_of(nodes), paths_of(history)
    if strategy not in (None, "online-tarema", "online-tarema-strict"):
        raise BadInput(f"a run has no strategy {strategy!r}. Use online-tarema, or --labels.")
    if (strategy or steering) and options.on == "local":
        raise BadInput("one machine leaves no choice of node. Pass --on dagman or --on slurm.")
    if strategy and steering:
        raise BadInput("online-tarema makes its own labels. Drop --labels, or --strategy.")
    if (nodes or history) and not strategy:
        raise BadInput("--nodes and --history are for --strategy online-tarema. Add it.")
    knowledge = read_knowledge(nodes, history, []) if strategy else None
    is_strict = strategy == "online-tarema-strict"
    return replace(options, steering=steering, learns_from=knowledge, strict_order=is_strict)


def fitted(options: RunOptions, stored: Steering | None) -> RunOptions:
    """With the labels that the workflow holds, unless the options say otherwise."""
    steering = options.steering or stored
    if options.learns_from:
        list_nodes(options.on, options.site_options)  # If that fails, nothing is submitted yet.
    if not steering or options.on == "local" or options.learns_from:
        return options
    return replace(options, steering=_for_cluster(steering, options.on, options.site_options))


def _for_cluster(steering: Steering, engine: str, site_options: tuple[str, ...]) -> Steering:
    """By host name, unless the nodes carry these very labels."""
    nodes, groups = list_nodes(engine, site_options), steering.labels.groups
    if not steering.by_host and carry_labels(engine, nodes, steering.labels):
        return steering
    present = {name for node in nodes for name in (node.name, node.name.partition(".")[0])}
    own = [tuple(node for node in group.nodes if node in present) for group in groups]
    for group, names in zip(groups, own, strict=True):
        if steering.require and not names:
            raise BadInput(
                f"no node of group {group.name} ({group.nodes[0]}, ...) takes jobs here, so a job "
                "that requires it would never run. Label this cluster, or drop --require."
            )
    # Slurm refuses a job that excludes a node which it does not know.
    kept = tuple(replace(g, nodes=names) for g, names in zip(groups, own, strict=True) if names)
    labels = replace(steering.labels, groups=kept) if kept else Labels(groups=groups[:1])
    return Steering(labels, steering.require, by_host=True)
