"""Nextflow: read a pipeline and the records of its runs, and write an overlay for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wfxform.engines.interface import Engine

if TYPE_CHECKING:
    from collections import Counter
    from collections.abc import Sequence
    from pathlib import Path

    from wfxform.engines.placement import Placement
    from wfxform.formats.source import Source
    from wfxform.model.labels import Observation
    from wfxform.model.pipeline import Overlay
    from wfxform.model.profile import Profile
    from wfxform.model.record import Record
    from wfxform.model.summary import Summary
    from wfxform.planner.options import TransformOptions


class NextflowEngine(Engine):
    name = "nextflow"
    kinds = ("nextflow", "nextflow-dag")
    early_slot = "lent"
    has_priorities = knows_tasks_ahead = False
    has_containers = True
    # The start waits for a forecast and for Nextflow to write it. The finish is a task of its own.
    overheads = {"start_s": 0.45, "finish_s": 0.1, "live_runs": 8}  # noqa: RUF012
    # Each producer's end takes a new forecast, on the cores that the tasks use.
    lent_overheads = {"handover_s": 0.024, "added_jobs_queue": False}  # noqa: RUF012

    def usable_profile(self, shipped: Profile) -> Profile:
        from wfxform.engines.nextflow.shipped_profiles import usable_profile

        return usable_profile(shipped)

    def site_options(self, configs: Sequence[Path], notes: list[str]) -> str:
        from wfxform.engines.nextflow.labels import site_options

        return site_options(configs, notes)

    def label_files(self, placement: Placement, site_options: str) -> dict[str, str]:
        from wfxform.engines.nextflow.labels import render_config

        return {f"nextflow-{placement.system}.config": render_config(placement, site_options)}

    def read(self, kind: str, source: Source, dag: Path | None) -> Record | None:
        from wfxform.engines.nextflow.trace import read_nextflow

        return read_nextflow(source, dag) if kind == "nextflow" else None

    def summarise(self, kind: str, source: Source) -> Summary | None:
        from wfxform.engines.nextflow.dag import summarise_dag

        return summarise_dag(source) if kind == "nextflow-dag" else None

    def read_observations(
        self, kind: str, source: Source, skipped: Counter[str]
    ) -> list[Observation] | None:
        from wfxform.engines.nextflow.trace_table import read_observations

        return read_observations(source, skipped) if kind == "nextflow" else None

    def is_launch_directory(self, path: Path) -> bool:
        from wfxform.engines.nextflow.launch_directory import is_launch_directory

        return is_launch_directory(path)

    def read_launch_directory(self, path: Path, dag: Path | None) -> Record:
        from wfxform.engines.nextflow.launch_directory import read_launch_directory

        return read_launch_directory(path, dag)

    def is_pipeline(self, path: Path) -> bool:
        return path.suffix.lower() == ".nf" or (path.is_dir() and any(path.glob("*.nf")))

    def transform_pipeline(self, path: Path, output: Path, options: TransformOptions) -> Overlay:
        from wfxform.engines.nextflow.transform import write_overlay

        return write_overlay(path, output, options)

    def can_profile(self, path: Path) -> bool:
        return self.is_launch_directory(path) or (path / ".command.run").exists()

    def profile_run(self, path: Path, output: Path) -> tuple[list[Profile], list[str]]:
        from wfxform.engines.nextflow.profile import profile_run

        return profile_run(path, output)


ENGINE = NextflowEngine()
