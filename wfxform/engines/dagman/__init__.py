"""HTCondor DAGMan: submit a run, place its jobs by label, and read DAG files and their logs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wfxform.engines.batch import BatchEngine

if TYPE_CHECKING:
    from wfxform.engines.batch.system import BatchSystem
    from wfxform.engines.placement import Placement
    from wfxform.model.labels import Steering


class DagmanEngine(BatchEngine):
    name = "dagman"
    places_jobs = True

    def batch_system(self) -> BatchSystem:
        from wfxform.engines.dagman.system import HTCondor

        return HTCondor()

    def placement(self, steering: Steering, notes: list[str]) -> Placement:
        from wfxform.engines.dagman.labels import CondorPlacement

        return CondorPlacement(steering, notes)


ENGINE = DagmanEngine()
