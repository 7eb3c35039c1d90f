"""What `run --strategy` does before the first job: measure the nodes, and plan."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from wfxform.api.benchmark import benchmark
from wfxform.engines.batch.system import list_nodes
from wfxform.engines.forecast import PredictedSchedule
from wfxform.engines.registry import RUNNERS
from wfxform.engines.runs.directory import RunDirectory
from wfxform.engines.runs.options import RunOptions
from wfxform.labels.learner import LabelLearner
from wfxform.labels.measurements import read_knowledge
from wfxform.model.errors import BadInput, TaskFailed
from wfxform.model.labels import Knowledge, Steering
from wfxform.model.workflow import Workflow

MOST_MEASURED_NODES = 64
_MEASURE_S, _PATIENCE_S = 0.3, 120.0


def planned(
    workflow: Workflow, directory: RunDirectory, options: RunOptions, say: Callable[[str], None]
) -> tuple[Workflow, RunOptions]:
    known, cores = options.learns_from or Knowledge(), {"local": options.slots}
    if has_queue := RUNNERS[options.on].has_queue:
        cores = {node.name: node.cores for node in list_nodes(options.on, options.site_options)}
    if options.benchmarks and not known.speeds and len(cores) > 1:
        _measure(cores, directory, options, say)
        if directory.benchmarks.exists():
            known = replace(known, speeds=read_knowledge(directory.benchmarks, (), []).speeds)
    options = replace(options, learns_from=known)
    if options.strategy != "predictive":
        return workflow, options
    forecast = PredictedSchedule(workflow, LabelLearner(cores or {"local": 1}, known))
    if has_queue and cores and (labels := forecast.labels()):
        options = replace(options, steering=Steering(labels, by_host=True))
    return forecast.most_urgent_first(), options


def _measure(
    nodes: Collection[str], directory: RunDirectory, options: RunOptions, say: Callable[[str], None]
) -> None:
    """Once for a directory. The speeds of nodes that give no answer are learned from the jobs."""
    if directory.benchmarks.exists() or directory.submission.exists():
        return
    if len(nodes) > MOST_MEASURED_NODES:
        say(f"{len(nodes):,} nodes are too many to measure first. Give --nodes, or a partition.")
        return
    with directory.claim():
        try:
            missing = benchmark(
                directory.benchmarks,
                on=options.on,
                site_options=options.site_options,
                seconds=_MEASURE_S,
                timeout_s=_PATIENCE_S,
                progress=say,
            ).missing
        except (BadInput, TaskFailed) as error:
            say(f"The run goes on without benchmarks: {error}")
            return
    for node, why in missing.items():
        say(f"{node} was not measured: {why}.")
