"""Compare federated schedulers on a stream of jobs."""

from collections.abc import Iterable

from msgspec.structs import replace

from wfxform.model.arguments import PathLike
from wfxform.model.dag_jobs import Workload, critical_paths_s
from wfxform.model.trace import Measure
from wfxform.sim.federated.records import FederatedOutcome, Federation, Foresight
from wfxform.sim.federated.strategies import STRATEGIES, schedule
from wfxform.sim.job_streams.load import chosen_strategies, load_workload


def simulate_federated(
    source: PathLike | Workload,
    federation: Federation,
    *,
    strategies: Iterable[str] = (),
    foresight: Foresight | None = None,
    seed: int = 0,
    keep_traces: bool = False,
) -> FederatedOutcome:
    """Play a cluster trace or a workflow under Megha, FedSort and the others; by default all."""
    names = chosen_strategies(strategies, STRATEGIES)
    workload = source if isinstance(source, Workload) else load_workload(source)
    paths_s = critical_paths_s(workload.jobs)
    results, traces = [], {}
    for name in names:
        outcomes = schedule(workload.jobs, federation, name, foresight, seed)
        results.append(outcomes.result(name, paths_s))
        if keep_traces:
            measure = Measure("Mean delay in seconds", results[-1].mean_delay_s)
            traces[name] = replace(outcomes.trace(workload.name, name), measure=measure)
    return FederatedOutcome(federation, tuple(results), traces)
