"""The suite runs no benchmark, so at least a move in the source must not break one unseen."""

import subprocess
import sys

from tests.support import ROOT


def test_every_benchmark_can_be_imported():
    names = sorted(path.stem for path in (ROOT / "benchmarks").glob("*.py"))
    command = [sys.executable, "-c", f"import {', '.join(names)}"]
    done = subprocess.run(command, cwd=ROOT / "benchmarks", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_benchmark_of_public_pipelines_can_be_started():
    command = [sys.executable, ROOT / "benchmarks/public_pipelines", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
