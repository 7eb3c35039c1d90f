"""Decide how labels reach an engine, given what the cluster in front of us can do."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from wfxform.engines.batch.system import EngineNode, list_nodes, system_of
from wfxform.engines.placement import Placement
from wfxform.engines.registry import ENGINES, QUEUE_FLAGS, RUNNERS, runner_named
from wfxform.engines.runs.options import RUN_STRATEGIES, RunOptions
from wfxform.formats.labels import read_labels
from wfxform.labels.measurements import read_knowledge
from wfxform.model.arguments import Files, PathLike, paths_of
from wfxform.model.errors import BadInput
from wfxform.model.labels import Labels, Steering


def steering_of(labels: PathLike | Labels | None, require: bool, hosts: bool) -> Steering | None:
    if labels is None:
        if require or hosts:
            raise BadInput("--require and --hosts say how labels act. Give --labels too.")
        return None
    return Steering(
        labels if isinstance(labels, Labels) else read_labels(Path(labels)), require, hosts
    )


def label_files(
    steering: Steering, site_options: str | None, configs: Sequence[Path], notes: list[str]
) -> dict[str, str]:
    """By name, the labels in every engine's words. Without `site_options`, `configs` give them."""
    engines = ENGINES.values()
    if site_options is None:
        stated = (engine.site_options(configs, notes) for engine in engines)
        site_options = next(filter(None, stated), "")
    files: dict[str, str] = {}
    for placement in (
        engine.placement(steering, notes) for engine in engines if engine.places_jobs
    ):
        site = site_options if placement.understands(site_options) else ""
        for engine in engines:
            files |= engine.label_files(placement, site)
        files[f"nodes-{placement.system}.txt"] = placement.node_lines()
        if placement.has_job_scripts:
            files[f"jobs-{placement.system}.txt"] = _per_task(placement, site)
    return files


def _per_task(placement: Placement, site: str) -> str:
    lines = []
    for name in placement.steering.labels.tasks if placement.is_usable() else ():
        if own := placement.job_lines(name, site):
            lines += [f"# {name!a}", *own, ""]
    return "\n".join(lines)


def placed(
    options: RunOptions,
    steering: Steering | None,
    strategy: str | None,
    nodes: Files,
    history: Files,
    benchmark: bool,
) -> RunOptions:
    nodes, history = paths_of(nodes), paths_of(history)
    if strategy not in (None, *RUN_STRATEGIES):
        raise BadInput(f"a run has no strategy {strategy!r}. Use {', '.join(RUN_STRATEGIES)}.")
    needs_nodes = steering or strategy not in (None, "predictive") or (strategy and nodes)
    if needs_nodes and not runner_named(options.on).has_queue:
        raise BadInput(f"one machine leaves no choice of node. Pass {QUEUE_FLAGS}.")
    if strategy and steering:
        raise BadInput(f"{strategy} makes its own labels. Drop --labels, or --strategy.")
    if (nodes or history) and not strategy:
        raise BadInput("--nodes and --history are for a --strategy. Add one.")
    return replace(
        options,
        steering=steering,
        strategy=strategy,
        learns_from=read_knowledge(nodes, history, []) if strategy else None,
        benchmarks=benchmark and strategy != "online-tarema-strict",
    )


def fitted(options: RunOptions, stored: Steering | None) -> RunOptions:
    """With the labels that the workflow holds, unless the options say otherwise."""
    steering = options.steering or stored
    if not steering or not RUNNERS[options.on].has_queue or options.learns_from:
        return options
    return replace(options, steering=_for_cluster(steering, options.on, options.site_options))


def _for_cluster(steering: Steering, engine: str, site_options: tuple[str, ...]) -> Steering:
    """By host name, unless the nodes carry these very labels."""
    nodes, groups = list_nodes(engine, site_options), steering.labels.groups
    if not steering.by_host and _carry_labels(engine, nodes, steering.labels):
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


def _carry_labels(engine: str, nodes: Sequence[EngineNode], labels: Labels) -> bool:
    """Whether every group is marked, and no node with another group than these labels say."""
    marks = {group.name: system_of(engine).mark_of(group) for group in labels.groups}
    wanted = {node: marks[group.name] for group in labels.groups for node in group.nodes}
    present = {mark for node in nodes for mark in node.marks}
    return present.issuperset(marks.values()) and all(
        wanted[node.name] in node.marks for node in nodes if node.name in wanted
    )
