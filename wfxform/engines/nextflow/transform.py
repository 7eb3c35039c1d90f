"""Write the overlay for a Nextflow pipeline, whose own files stay as they are."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wfxform.engines.nextflow.dataflow import find_calls
from wfxform.engines.nextflow.definitions import Library
from wfxform.engines.nextflow.launch_directory import FinishedTask, finished_tasks
from wfxform.engines.nextflow.outcomes import RunOutcomes
from wfxform.engines.nextflow.overlay import CONFIG, PREDICTION, PROFILES, Plan, overlay_text
from wfxform.engines.nextflow.prediction import predict
from wfxform.engines.nextflow.reducers import describe_call
from wfxform.engines.nextflow.syntax import parse_pipeline
from wfxform.formats.file_scope import note_inputs, writes_files
from wfxform.formats.outputs import write_outputs
from wfxform.formats.profile import read_catalogue
from wfxform.model.arguments import PathLike, refuse_options
from wfxform.model.errors import BadInput
from wfxform.model.labels import Labels
from wfxform.model.pipeline import Overlay, ProcessDecision
from wfxform.planner.options import TransformOptions
from wfxform.planner.pipeline import decide
from wfxform_wrapper.cli import command_prefix

_NO_GAIN = "it had nothing to gain in the earlier run: "


@writes_files
def write_overlay(pipeline: PathLike, output: PathLike, options: TransformOptions) -> Overlay:
    _refuse_what_does_not_apply(options)
    labels, earlier_run, wrapper = options.labels, options.earlier_run, options.wrapper
    assert not isinstance(labels, Labels)
    steering = _labels_config(Path(os.path.abspath(labels))) if labels else None
    main = Path(os.path.abspath(pipeline))
    main = main / "main.nf" if main.is_dir() else main
    if not main.is_file():
        raise BadInput("there is no such file. Give the pipeline's main script.", main)
    directory = Path(os.path.abspath(output))
    if directory.exists() and not directory.is_dir():
        raise BadInput("is a file. An overlay is a directory.", directory)
    note_inputs(main)
    own = options.own_profiles()
    notes: list[str] = []
    earlier = finished_tasks(Path(earlier_run), notes) if earlier_run else []
    syntax = parse_pipeline(main)
    if error := syntax.errors.get(str(main)):
        raise BadInput(f"Nextflow cannot parse this: {_one_line(error[1])}", main, error[0])
    library = Library(syntax)
    if not any(found.kind == "workflow" for found in library.defined_in(str(main)).values()):
        raise BadInput("has no `workflow` block. Give the main script of a DSL2 pipeline.", main)
    root = str(main.parent)
    calls = [describe_call(call, root) for call in find_calls(library, str(main))]
    decisions = decide(calls, own, read_catalogue(), options.split, options.stream)
    stored, plan = (
        predict(Path(earlier_run), own, options, notes) if earlier_run else (None, Plan())
    )
    decisions = [_by_earlier_run(decision, earlier, plan.kept) for decision in decisions]

    program = [os.path.abspath(shutil.which(wrapper) or wrapper)] if wrapper else command_prefix()
    safe = [each.name for each in own if each.can_stream]
    text = overlay_text(
        directory, program, options.split, options.timeout_s, steering, safe, options.stream, plan
    )
    verdicts = msgspec.json.encode([replace(profile, reads=(), writes=()) for profile in own])
    files = {CONFIG: os.fsencode(text), PROFILES: verdicts}
    if stored or (directory / PREDICTION).exists():
        files[PREDICTION] = msgspec.json.encode(RunOutcomes(1, [], stored))
    write_outputs((directory / name, content) for name, content in files.items())
    notes += [
        f"{os.path.relpath(file, root)}:{line}: left as it is: {_one_line(problem)}"
        for file, line, problem in library.problems
    ]
    if any(decision.reason.startswith(_NO_GAIN) for decision in decisions):
        notes.append(f"A run on other cores, or past its first {plan.holds_s:,} s, decides anew.")
    if not shutil.which(program[0]):
        notes.append(f"{program[0]} is no program here. Without it, nothing starts early.")
    if steering:
        notes.append(f"It includes {steering}, so pass it after any other config.")
    return Overlay(directory / CONFIG, decisions, 0, notes, stored.forecast if stored else None)


def _refuse_what_does_not_apply(options: TransformOptions) -> None:
    unused: dict[str, object] = {"input-dir": options.input_dir, "slots": options.slots}
    unused |= {"cluster": options.cluster, "latency": options.latency_s}
    unused |= {"early-slot": options.early_slot, "runtimes": options.runtimes}
    unused |= {"gate": options.gate, "diff": options.diff}
    refuse_options(unused, "does not apply to a Nextflow pipeline")
    refuse_options(
        {"require": options.require, "hosts": options.hosts},
        "goes to `wfxform label` for a Nextflow pipeline, which writes the config for --labels",
    )


def _by_earlier_run(
    decision: ProcessDecision, earlier: Sequence[FinishedTask], unsplit: Mapping[str, str]
) -> ProcessDecision:
    """A process is kept if none of its earlier tasks could have run early, or would have gained."""
    obstacles = [task.files.obstacle() for task in earlier if task.files.process == decision.task]
    if decision.is_split and obstacles and all(obstacles):
        return replace(decision, cause="run", reason=f"in the earlier run, {obstacles[0]}")
    if decision.is_split and decision.task in unsplit:
        return replace(decision, cause="run", reason=_NO_GAIN + unsplit[decision.task])
    return decision


def _labels_config(labels: Path) -> Path:
    """Only `label` knows the site's own options, which its configs repeat."""
    if not labels.exists():
        raise BadInput("there is no such file. Give what `wfxform label` wrote.", labels)
    folder = labels if labels.is_dir() else labels.parent
    config = labels if labels.suffix == ".config" else folder / "nextflow-slurm.config"
    if not config.is_file():
        raise BadInput("is missing. `wfxform label` writes it beside the labels.", config)
    return config


def _one_line(text: str) -> str:
    return " ".join(text.split())[:200]
