"""`wfxform profile`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from wfxform.cli.options import PATH, conf_option
from wfxform.cli.output import json_option, print_json
from wfxform.engines.registry import find_engine

_FOR_WORKFLOW = ("input_dir", "slots", "run_dir", "split_arguments")
_FILE_LISTS = ("--input", "--ready", "--output")


class TakesCommand(click.Command):
    """Keeps the words after `--` apart, and lets `--input a b` stand for `--input a --input b`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--" not in args:
            return super().parse_args(ctx, args)
        end = args.index("--")
        ctx.meta["command"] = args[end + 1 :]
        spread: list[str] = []
        for word in args[:end]:
            if len(spread) > 1 and spread[-2] in _FILE_LISTS and not word.startswith("-"):
                spread.append(spread[-2])
            spread += word.split("=", 1) if word.partition("=")[0] in _FILE_LISTS else [word]
        return super().parse_args(ctx, spread)


@click.command(cls=TakesCommand)
@click.argument("workflow", type=PATH, required=False, metavar="[WORKFLOW | -- COMMAND...]")
@click.option("-o", "directory", type=PATH, required=True, help="Write the profiles here.")
@click.option("--input-dir", type=PATH, help="Workflow: look here for its inputs.")
@click.option("--slots", type=click.IntRange(1), help="Workflow: cores to keep busy.")
@click.option("--dir", "run_dir", type=PATH, help="Workflow: run here, and keep the files.")
@click.option("--split-arguments", is_flag=True, help="Workflow: as for `run`.")
@click.option("--input", "inputs", multiple=True, metavar="FILE...", help="Command: its inputs.")
@click.option(
    "--ready", multiple=True, metavar="FILE...", help="Command: inputs that no task writes."
)
@click.option("--output", "outputs", multiple=True, metavar="FILE...", help="Command: its outputs.")
@click.option("--stdin", metavar="FILE", help="Command: its standard input.")
@click.option("--stdout", metavar="FILE", help="Command: keep its standard output here.")
@click.option("--name", help="Command: the task type that it stands for.")
@click.option("--tool-version", help="Command: the version to record.")
@conf_option
@json_option
@click.pass_context
def profile(
    ctx: click.Context, /, workflow: Path | None, directory: Path, as_json: bool, **options: Any
) -> None:
    """Learn which tasks can start early.

    Runs a workflow once, or one command in the current directory, and watches its files.
    Of a Nextflow launch directory, it runs the reducers again on copies.
    """
    from wfxform.api import profile as api
    from wfxform.model.arguments import refuse_options
    from wfxform.model.errors import BadInput

    command = ctx.meta.get("command")
    for_workflow = {name: options.pop(name) for name in _FOR_WORKFLOW}
    foreign = options if workflow else for_workflow
    if bool(command) == bool(workflow) or any(foreign.values()):
        raise BadInput(
            "give either a workflow, or --input and --output with a command after --. "
            "--help says which options go with which."
        )
    if workflow and (engine := find_engine(lambda engine: engine.can_profile(workflow))):
        refuse_options(
            {"dir, --slots and the like": any(for_workflow.values())},
            f"are not for {engine.name.title()}",
        )
        profiles, notes = engine.profile_run(workflow, directory)
        for note in notes:
            click.echo(note, err=True)
    elif workflow:
        profiles = api.profile(workflow, directory, progress=True, **for_workflow)
    elif command and (options["inputs"] or options["stdin"]):
        profiles = [api.profile_command(command, directory, **options)]
    else:
        raise BadInput("name the files that the command combines with --input.")
    if as_json:
        verdicts = [
            {"name": p.name, "flags": p.flags, "eligible": p.eligible, "reason": p.reason}
            | {"stream": p.streaming and p.streaming.verdict}
            for p in profiles
        ]
        print_json({"verdicts": verdicts, "directory": str(directory)})
        return
    # The flags tell two uses of one task type apart.
    uses = Counter(found.name for found in profiles)
    labels = [" ".join((p.name, *p.flags)) if uses[p.name] > 1 else p.name for p in profiles]
    labels = [label if label.isprintable() else ascii(label) for label in labels]
    width = min(40, max(map(len, labels), default=0))
    for label, found in zip(labels, profiles, strict=True):
        verdict = "eligible    " if found.eligible else "not eligible"
        click.echo(f"{label:{width}}  {verdict}  {found.reason}")
        if found.streaming and found.streaming.verdict != "no" and not found.eligible:
            how = "can stream  " if found.streaming.verdict == "safe" else "try --stream"
            click.echo(f"{'':{width}}  {how}  {found.streaming.reason}")
