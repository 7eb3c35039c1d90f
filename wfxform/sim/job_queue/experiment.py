"""Compare batch-queue policies on a log of jobs."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from msgspec.structs import replace

from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.arguments import PathLike
from wfxform.model.batch import Backfill, Generated, JobLog, Priorities, QueueRules, Site
from wfxform.model.errors import BadInput
from wfxform.sim.job_queue.conditions import (
    Conditions,
    Window,
    load_log,
    load_slurm_conf,
    windows_of,
)
from wfxform.sim.job_queue.heuristics import HEURISTICS
from wfxform.sim.job_queue.io_aware import IoAware
from wfxform.sim.job_queue.learned.catalogue import AGENTS
from wfxform.sim.job_queue.learned.loading import LearnedStrategies, Maker
from wfxform.sim.job_queue.learned.records import Learning, with_patience
from wfxform.sim.job_queue.metrics import measure, over_windows
from wfxform.sim.job_queue.model import schedule
from wfxform.sim.job_queue.multifactor import Multifactor
from wfxform.sim.job_queue.observation import Policy
from wfxform.sim.job_queue.results import BatchOutcome
from wfxform.sim.job_queue.tracing import trace_of
from wfxform.sim.job_streams.load import chosen_strategies

PRESETS = ("rlscheduler",)
USUAL = (*HEURISTICS, "slurm")


def heuristic(name: str, priorities: Priorities, site: Site) -> Policy:
    return Multifactor(priorities, site) if name == "slurm" else HEURISTICS[name]()


def simulate_batch(
    source: PathLike | JobLog | Generated,
    site: Site | int | None = None,
    *,
    strategies: Iterable[str] = (),
    backfill: Backfill = "easy",
    preset: str | None = None,
    windows: Iterable[Window] = (),
    slurm_conf: PathLike | None = None,
    qos: Mapping[str, int] | None = None,
    conditions: Conditions | None = None,
    io_aware: bool = False,
    learning: Learning | None = None,
    keep_traces: bool = False,
    strict: bool = False,
    seed: int = 0,
) -> BatchOutcome:
    """Play a log under each strategy, by default the heuristics. Each window starts on an empty
    cluster. `site` may be a number of processors, and by default is the nodes of `slurm_conf`, or
    else the log's own size. `io_aware` adds each strategy once more, as `NAME+io`.
    """
    if preset not in (None, *PRESETS):
        raise BadInput(f"there is no preset {preset!r}. Use {', '.join(PRESETS)}.")
    asked = [strategies] if isinstance(strategies, str) else list(strategies)
    names = chosen_strategies(asked or USUAL, [*USUAL, *AGENTS])
    rules = QueueRules(backfill, preset is not None)
    conf = load_slurm_conf(slurm_conf, qos)
    log, site = load_log(
        source,
        conf.site if site is None else site,
        conditions=conditions,
        preset=rules.preset,
        strict=strict,
        seed=seed,
    )
    log = replace(log, notes=(*log.notes, *conf.notes))
    parts = windows_of(log, windows)
    if keep_traces and len(parts) > 1:
        raise BadInput("a trace shows one window. Give only one.")
    bases = {name: partial(heuristic, name, conf.priorities, site) for name in USUAL}
    learning = learning or Learning()
    learned = LearnedStrategies(names, learning, rules, bases, parts)
    makers = {name: bases.get(name) or learned.makers[name] for name in names}
    results, traces = [], {}
    for name, make in _with_io_aware(makers, site) if io_aware else makers.items():
        each, is_bound = [], learning.patience_s is not None or name.removesuffix("+io") in AGENTS
        own_rules = with_patience(rules, learning.patience_s) if is_bound else rules
        for jobs in parts:
            with collector_paused():
                runs = schedule(jobs, site, own_rules, make())
                each.append(measure(name, runs, site.procs))
            if keep_traces:
                traces[name] = trace_of(runs, jobs, site, log.name, name)
            del runs
        results.append(over_windows(each))
    rejections = learned.explain()
    return BatchOutcome(
        log=replace(log, notes=(*log.notes, *learned.notes)),
        site=site,
        rules=rules,
        windows=len(parts),
        results=tuple(results),
        traces=traces,
        rejections=rejections,
    )


def _with_io_aware(makers: Mapping[str, Maker], site: Site) -> Iterator[tuple[str, Maker]]:
    if not (capacity := site.filesystem_mb_per_s):
        raise BadInput("--io-aware needs the filesystem's bandwidth. Give --filesystem MB/s.")
    for name, make in makers.items():
        yield name, make
        yield f"{name}+io", partial(lambda base: IoAware(base(), capacity), make)
