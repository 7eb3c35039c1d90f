"""Describe each use of a process for the planner, which knows no Groovy."""

from os.path import relpath

from wfxform.engines.nextflow.dataflow import MANY, Call, Collecting
from wfxform.engines.nextflow.definitions import Definition
from wfxform.model.pipeline import CollectedInput, ProcessCall


def describe_call(call: Call, root: str) -> ProcessCall:
    position, collecting = _collected_input(call)
    process, collected = call.process, None
    if collecting:
        collected = CollectedInput(
            file=relpath(collecting.file, root),
            line=collecting.line,
            place=collecting.place,
            producers=len(collecting.producers),
            is_joined_by_engine=collecting.operator == "collectFile",
            is_shared=call.shares(collecting),
            by_completion=collecting.by_completion and not process.sorts(position),
            is_named_in_script=process.names_files(position),
            command=tuple(process.reading_command(position)),
        )
    return ProcessCall(
        call.name, relpath(call.file, root), call.line, collected, _not_a_script(process)
    )


def _not_a_script(process: Definition) -> str:
    if process.section("exec"):
        return "it is Groovy that runs inside Nextflow"
    if any(node.text == "stdin" for line in process.section("input") for node in line.walk()):
        return "it has a `stdin` input"
    return ""


def _collected_input(call: Call) -> tuple[int, Collecting | None]:
    """`collect` is also the idiom that lets every task use one reference. That is no reducer."""
    found = [
        (position, collecting)
        for position, channel in enumerate(call.inputs)
        if (collecting := channel.collecting) and call.process.paths_of(position)
        if collecting.is_per_group or collecting.producers
        if collecting.items == MANY or not call.shares(collecting)
    ]
    return max(
        found,
        key=lambda pair: (
            bool(pair[1].producers),
            pair[1].operator != "collectFile",
            pair[1].is_per_group,
            pair[1].items,
        ),
        default=(0, None),
    )
