"""Find out what works on this node by trying it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from wfxform.checks.filesystem_probe import try_filesystem
from wfxform.checks.findings import Diagnosis, Finding
from wfxform.checks.gate_probe import try_gates
from wfxform.checks.node import look_at_node
from wfxform.checks.two_node_probe import try_two_nodes
from wfxform.model.errors import BadInput
from wfxform_workflows import alignment, montage
from wfxform_workflows.builder import find_programs

_EXAMPLE_PACKAGES = {
    "animation": {"coreutils": ["sha256sum"]},
    "montage": montage.PACKAGES,
    "alignment": {"bowtie2": ["bowtie2", "bowtie2-build"], "samtools": ["samtools"]},
}


def doctor(directory: str | os.PathLike[str] = ".", other_node: Sequence[str] = ()) -> Diagnosis:
    """Try each gate, and the filesystem, in a temporary folder inside `directory`.

    `other_node` is a command that runs its arguments on a second node, such as `["ssh", "n2"]`.
    """
    try:
        temporary = TemporaryDirectory(prefix=".wfxform-doctor-", dir=os.path.realpath(directory))
    except OSError as error:
        problem = f"{error.strerror}. Pass --dir with a directory in which your jobs can write."
        raise BadInput(problem, directory) from error
    with temporary as folder:
        gates, taken = try_gates(Path(folder), look_at_node())
        findings = [*gates, *try_filesystem(Path(folder))]
        if other_node:
            (shared := Path(folder, "nodes")).mkdir()
            findings += try_two_nodes(shared, other_node)
    return Diagnosis((*findings, *_examples()), taken)


def _examples() -> Iterator[Finding]:
    for name, packages in _EXAMPLE_PACKAGES.items():
        try:
            find_programs(packages)
        except BadInput as error:
            missing, _, fix = error.problem.partition(". ")
            yield Finding("example", name, False, missing, fix)
            continue
        if name == "alignment" and not (alignment.EXAMPLES / alignment.REFERENCE).is_file():
            fix = "On Debian or Ubuntu: apt install bowtie2-examples"
            yield Finding("example", name, False, f"{alignment.EXAMPLES} lacks its reads", fix)
        else:
            yield Finding("example", name, True, "its tools are installed")
