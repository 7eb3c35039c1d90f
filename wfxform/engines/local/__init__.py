"""Run a workflow on this machine."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wfxform.engines.interface import Engine

if TYPE_CHECKING:
    from wfxform.engines.interface import Watcher
    from wfxform.engines.runs.directory import RunDirectory
    from wfxform.engines.runs.options import RunOptions
    from wfxform.engines.runs.result import RunResult
    from wfxform.model.workflow import Workflow


class LocalEngine(Engine):
    name = "local"
    runs_workflows = True
    early_slot = "lent"

    def run(
        self,
        workflow: Workflow,
        directory: RunDirectory,
        options: RunOptions,
        watch: Watcher | None,
    ) -> RunResult:
        from wfxform.engines.local.executor import execute

        return execute(workflow, directory, options, watch)


ENGINE = LocalEngine()
