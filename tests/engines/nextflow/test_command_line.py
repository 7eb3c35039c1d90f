"""`wfxform nextflow` gives Nextflow its arguments, and is Nextflow from then on."""

import os

import pytest

from tests.support import wfxform

OURS = ".nextflow/wfxform/early.config"


@pytest.mark.parametrize(
    ("words", "added"),
    [
        (["run", "a b.nf", "--", "--help", "--json", "$x", ""], ["-c", OURS]),
        (["-log", "log", "-q", "run", "main.nf", "-c", "mine"], ["-c", OURS]),
        (["-C", "only", "run", "main.nf"], ["-C", OURS]),
        (["main.nf"], ["-c", OURS]),
        (["-log", "run", "clean", "-n"], []),
        (["-version"], []),
    ],
)
def test_the_arguments_the_output_and_the_status_are_nextflows(tmp_path, words, added):
    program = tmp_path / "nextflow"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"; exit 7\n')
    program.chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = wfxform("nextflow", *words, cwd=tmp_path, env=environment)
    assert (done.returncode, done.stdout.splitlines(), done.stderr) == (7, [*added, *words], "")
    assert (tmp_path / OURS).exists() == bool(added)


def test_without_nextflow_it_says_so(tmp_path):
    done = wfxform("nextflow", "run", "main.nf", cwd=tmp_path, env={"PATH": ""})
    assert (done.returncode, "nextflow is not on PATH" in done.stderr) == (2, True)
