"""`wfxform demo`."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

import click

from wfxform.cli.options import PATH, gate_option, one_of
from wfxform.cli.output import json_option, print_json

if TYPE_CHECKING:
    from wfxform.api.demo import DemoResult

_WIDEST = 100


@click.command()
@click.argument(
    "name",
    type=one_of("animation", "montage", "alignment", "stream", "nextflow"),
    default="animation",
)
@click.option(
    "--dir",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the workflows, profiles and outputs in this new directory.",
)
@click.option("--slots", type=click.IntRange(1), default=2, show_default=True, help="Cores to use.")
@gate_option
@click.option("--size", type=int, help="Frames, tiles along a side, shards, or copies of reads.")
@click.option("--pixels", type=int, help="The width of a frame or a tile.")
@click.option("--sky", type=PATH, help="A FITS image for the mosaic.")
@click.option("--nextflow", "under_nextflow", is_flag=True, help="Run the example under Nextflow.")
@json_option
def demo(
    name: str, directory: Path | None, under_nextflow: bool, as_json: bool, **options: Any
) -> None:
    """Profile and transform an example, run it both ways, and compare.

    The default, animation, needs only Python and coreutils. `nextflow` stands for
    `animation --nextflow`.
    """
    from wfxform.api.demo import demo
    from wfxform.api.demo_pipeline import demo_nextflow

    run_demo = demo_nextflow if under_nextflow or name == "nextflow" else demo
    root = directory or Path(tempfile.mkdtemp(prefix="wfxform-demo-"))
    keep = directory is not None
    try:
        result = run_demo(
            root,
            "animation" if name == "nextflow" else name,
            announce=lambda step: click.echo(f"{step} ...", err=True),
            **options,
        )
        keep = keep or not result.identical
    finally:
        if not keep:
            shutil.rmtree(root, ignore_errors=True)
    if as_json:
        print_json(_fields(result) | {"dir": str(root.absolute()) if keep else None})
    else:
        _show(result)
        click.echo(f"The files are in {root}" if keep else "Pass --dir DIR to keep the files.")
    sys.exit(0 if result.identical else 1)


def _fields(result: "DemoResult") -> dict[str, object]:
    return {
        "original_s": result.original.makespan_s,
        "transformed_s": result.transformed.makespan_s,
        "too_close_to_tell": result.too_close_to_tell,
        "identical": result.identical,
        "adopted": result.transformed.adopted,
        "gate": result.gate,
        "outputs": result.outputs,
        "failed": result.failed,
        "early_runs": result.transformed.early_runs,
        "verdicts": [profile.verdict for profile in result.profiles],
    }


def _show(result: "DemoResult") -> None:
    from rich.console import Console

    from wfxform.report.terminal import ASCII, BLOCKS, timelines

    console = Console()
    width = min(console.width, _WIDEST)
    click.echo()
    for line in _decisions(result):
        click.echo(fill(line, width, subsequent_indent=" " * 6))
    traces = {"original": result.original, "transformed": result.transformed}
    glyphs = ASCII if console.options.ascii_only else BLOCKS
    console.print("", timelines(traces, width, glyphs), "", sep="\n")
    for line in _outcome(result):
        click.echo(fill(line, width))


def _decisions(result: "DemoResult") -> Iterator[str]:
    names = {span.task: span.name for span in result.original.spans}
    for split in result.plan.splits:
        yield f"split {split.reducer}: {split.reason}"
    kept = {names.get(kept.task, kept.task): kept.reason for kept in result.plan.kept}
    for name, reason in kept.items():
        yield f"kept  {name}: {reason}"


def _outcome(result: "DemoResult") -> Iterator[str]:
    from wfxform.api.demo import NOISE_SHARE

    for early in result.transformed.early_runs:
        if early.adopted:
            yield f"{early.reducer}: the early run was adopted ({early.gate} gate)."
        else:
            yield f"{early.reducer}: ran plainly ({early.reason})."
    if result.failed:
        yield f"FAILED: {', '.join(result.failed)}. See logs/ in original/ and transformed/."
    elif different := [name for name, same in result.outputs.items() if not same]:
        yield f"DIFFERENT: {', '.join(different)}."
    else:
        saved = result.saved_share
        pace = f"{abs(saved):.0%} {'sooner' if saved >= 0 else 'later'}"
        yield f"Finished {pace}, with the same bytes in {', '.join(result.outputs)}."
        if result.too_close_to_tell:
            yield (
                "The two times are too close to tell apart: each version ran once, and noise "
                f"alone can make a difference of {NOISE_SHARE:.0%}."
            )
