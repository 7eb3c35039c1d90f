"""The five schedulers, each a choice of order and of protocol."""

from collections.abc import Sequence

from msgspec.structs import replace

from wfxform.formats.yaml_nodes import collector_paused
from wfxform.model.dag_jobs import DagJob
from wfxform.sim.federated import megha, sparrow
from wfxform.sim.federated.numbering import Tasks
from wfxform.sim.federated.outcomes import Outcomes
from wfxform.sim.federated.records import Federation, Foresight

STRATEGIES = ("megha", "fedsort", "critical", "centralized", "sparrow")


def schedule(
    jobs: Sequence[DagJob],
    federation: Federation,
    strategy: str,
    foresight: Foresight | None = None,
    seed: int = 0,
) -> Outcomes:
    foresight = foresight or Foresight()
    with collector_paused():
        match strategy:
            case "megha":
                return megha.play(Tasks(jobs, "as written"), federation, sorts=False, seed=seed)
            case "fedsort":
                return megha.play(Tasks(jobs, "dependencies"), federation, sorts=True, seed=seed)
            case "critical":
                tasks = Tasks(jobs, "critical path", foresight.noise, seed)
                return megha.play(tasks, federation, True, foresight.early_share, seed)
            case "centralized":
                alone = replace(federation, global_masters=1)
                return megha.play(Tasks(jobs, "dependencies"), alone, sorts=True, seed=seed)
            case "sparrow":
                return sparrow.play(Tasks(jobs, "as written"), federation, seed)
    raise ValueError(strategy)
