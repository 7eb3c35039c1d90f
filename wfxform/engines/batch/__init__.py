"""What the engines share that run a workflow through a batch system.

    plan --> submission --> the engine's scheduler --> worker, in every job
                 |                                       |
               client <-- outcome <------------------ job files, on the shared filesystem

The engine holds the whole graph and the workers do all the rest, so the client may leave.
An engine supplies a `system.BatchSystem`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from wfxform.engines.interface import Engine

if TYPE_CHECKING:
    from wfxform.engines.interface import Watcher
    from wfxform.engines.runs.directory import RunDirectory
    from wfxform.engines.runs.options import RunOptions
    from wfxform.engines.runs.result import RunResult
    from wfxform.model.workflow import Workflow


class BatchEngine(Engine):
    runs_workflows = has_queue = True
    early_slot = "deferred"
    interval_s = 1.0  # Slurm's controller at its quickest, and what we set for DAGMan.

    def run(
        self,
        workflow: Workflow,
        directory: RunDirectory,
        options: RunOptions,
        watch: Watcher | None,
    ) -> RunResult:
        from wfxform.engines.batch.client import run_on_engine

        return run_on_engine(workflow, directory, options, watch)
