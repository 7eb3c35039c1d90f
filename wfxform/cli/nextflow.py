"""What `transform` and `profile` do and print when they are given Nextflow's files."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wfxform.cli.output import print_json
from wfxform.model.text import printable

if TYPE_CHECKING:
    from wfxform.model.profile import Profile


def is_pipeline(path: Path) -> bool:
    return path.suffix.lower() == ".nf" or (path.is_dir() and any(path.glob("*.nf")))


def is_run(path: Path) -> bool:
    from wfxform.engines.nextflow.launch_directory import is_launch_directory

    return is_launch_directory(path) or (path / ".command.run").exists()


def refuse_options(given: Mapping[str, object], why: str) -> None:
    from wfxform.model.errors import BadInput

    if option := next((name for name, value in given.items() if value), None):
        raise BadInput(f"--{option} {why}.")


def profile_run(source: Path, directory: Path) -> list["Profile"]:
    from wfxform.engines.nextflow import profile as api

    profiles, notes = api.profile_run(source, directory)
    for note in notes:
        click.echo(note, err=True)
    return profiles


def transform_pipeline(
    pipeline: Path,
    output: Path,
    profiles: Path | None,
    split: tuple[str, ...],
    earlier_run: Path | None,
    wrapper: str | None,
    timeout_s: int | None,
    labels: Path | None,
    as_json: bool,
) -> None:
    import shlex

    from wfxform.engines.nextflow import transform as api

    overlay = api.transform_pipeline(
        pipeline,
        output,
        profiles=profiles,
        split=split,
        earlier_run=earlier_run,
        wrapper=wrapper,
        timeout_s=timeout_s,
        labels=labels,
    )
    chosen = [found for found in overlay.decisions if found.is_split]
    kept = [found for found in overlay.decisions if not found.is_split]
    lines = [
        f"{'split' if d.is_split else 'kept ':5} {d.task} ({d.file}:{d.line}): {d.reason}"
        for d in (*chosen, *kept)
    ]
    lines += overlay.notes
    lines.append(f"Wrote {overlay.config}: {len(chosen)} split, {len(kept)} kept.")
    if chosen:
        lines.append(f"Add to your `nextflow run`: -c {shlex.quote(str(overlay.config))}")
    for line in lines:
        click.echo(printable(line), err=as_json)
    if as_json:
        fields = {
            "output": str(overlay.config),
            "split": [found.task for found in chosen],
            "reasons": {found.task: found.reason for found in chosen},
            "kept": kept,
            "forecasts": overlay.forecasts,
            "notes": overlay.notes,
        }
        print_json(fields)
