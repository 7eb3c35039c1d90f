"""The schedulers, each a choice of order and of protocol."""

from collections.abc import Sequence

from msgspec.structs import replace

from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.dag_jobs import DagJob
from wfxform.sim.federated import megha, sparrow
from wfxform.sim.federated.numbering import Tasks
from wfxform.sim.federated.outcomes import Outcomes
from wfxform.sim.federated.records import Federation, Foresight

STRATEGIES = "megha", "fedsort", "critical", "fewest-tasks", "centralized", "sparrow"


def schedule(
    jobs: Sequence[DagJob],
    federation: Federation,
    strategy: str,
    foresight: Foresight | None = None,
    seed: int = 0,
) -> Outcomes:
    foresight = foresight or Foresight()
    if strategy == "centralized":
        federation = replace(federation, global_masters=1)
    with collector_paused():
        tasks = Tasks(jobs, strategy, foresight.noise, seed)
        if strategy == "sparrow":
            return sparrow.play(tasks, federation, seed)
        early_share = foresight.early_share if strategy == "critical" else 0.0
        return megha.play(tasks, federation, strategy != "megha", early_share, seed)
