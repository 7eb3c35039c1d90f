"""Slurm: submit a run, place its jobs by label, and read sacct, slurm.conf and job scripts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wfxform.engines.batch import BatchEngine

if TYPE_CHECKING:
    from wfxform.engines.batch.system import BatchSystem
    from wfxform.engines.placement import Placement
    from wfxform.model.labels import Steering


class SlurmEngine(BatchEngine):
    name = "slurm"
    places_jobs = True

    def batch_system(self) -> BatchSystem:
        from wfxform.engines.slurm.system import SlurmSystem

        return SlurmSystem()

    def placement(self, steering: Steering, notes: list[str]) -> Placement:
        from wfxform.engines.slurm.labels import SlurmPlacement

        return SlurmPlacement(steering, notes)


ENGINE = SlurmEngine()
