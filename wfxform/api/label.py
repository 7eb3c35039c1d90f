"""Group nodes, label tasks, and write both in each engine's words."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from wfxform.engines.steering import label_files
from wfxform.formats.file_scope import writes_files
from wfxform.formats.labels import LABELS_FILE, render_labels
from wfxform.formats.outputs import write_outputs
from wfxform.labels.learner import LabelLearner
from wfxform.labels.measurements import read_knowledge
from wfxform.model.arguments import Files, PathLike, paths_of
from wfxform.model.errors import BadInput
from wfxform.model.labels import HOST_NAME, Knowledge, Labels, Steering


class LearnedSpeed(Struct, frozen=True):
    """Relative to the mean node, with a 90% credible interval."""

    speed: float
    low: float
    high: float


class LabelResult(Struct, frozen=True):
    labels: Labels
    files: tuple[Path, ...]
    learned: Mapping[str, LearnedSpeed] = {}
    """By node, where no benchmarks were given."""
    notes: tuple[str, ...] = ()


@writes_files
def label(
    output_dir: PathLike,
    *,
    nodes: Files = (),
    history: Files = (),
    require: bool = False,
    hosts: bool = False,
    site_options: str | None = None,
    site_config: Files = (),
    force: bool = False,
) -> LabelResult:
    """Write `labels.yml`, Nextflow configs and the administrator's lines to `output_dir`.

    `nodes` are files that `benchmark` wrote; without any, speeds are learned from `history`:
    profiles, runs and traces. `hosts` tells nodes apart by name. The Nextflow configs keep the
    `site_options`, or else the `clusterOptions` that `site_config` states.
    """
    notes: list[str] = []
    directory, configs = Path(output_dir), paths_of(site_config)
    if directory.exists() and not directory.is_dir():
        raise BadInput("is a file. Name a directory for the labels.", directory)
    knowledge = read_knowledge(nodes, history, notes)
    learner = LabelLearner(knowledge.cores or _nodes_seen(knowledge), knowledge)
    labels = learner.labels or learner.labels_as_alike()
    learned = {}
    for node in () if learner.knows_speeds else learner.cores:
        speed = learner.posterior.speed(node)
        learned[node] = LearnedSpeed(*(round(s, 3) for s in (speed.median, *speed.interval())))
    if learner.is_unsure:
        notes.append(
            "Too few task types ran on several nodes to tell the nodes apart. "
            "Add --history, or give --nodes."
        )
    elif len(labels.groups) == 1:
        notes.append("The nodes are alike, so labels would steer nothing.")
    if not any(labels.tasks.values()):
        notes.append("No task has a label. Give profiles, a run or a trace as --history.")
    texts = label_files(Steering(labels, require, hosts), site_options, configs, notes)
    files = {directory / name: text.encode() for name, text in texts.items()}
    files = {directory / LABELS_FILE: render_labels(labels), **files}
    write_outputs(files.items())
    return LabelResult(labels, tuple(files), learned, tuple(notes))


def _nodes_seen(knowledge: Knowledge) -> dict[str, int]:
    """A record seldom says how large its nodes are, so they count as equally large."""
    names = Counter(seen.node for seen in knowledge.history if seen.node not in (None, "unknown"))
    if not names:
        raise BadInput(
            "nothing says which nodes there are. Give --nodes with the file that `wfxform "
            "benchmark` wrote, or --history with a run or a trace that has a hostname column."
        )
    for name in map(str, names):
        if not re.match(HOST_NAME, name):
            raise BadInput(f"the history has the node {name!r}, which is no host name.")
    return dict.fromkeys(sorted(map(str, names)), 1)
