import json
import subprocess
import sys

import pytest

from tests.support import require
from wfxform.engines.pegasus.document import read_pegasus

SMALL = {
    "animation": (["--frames", "3"], [], 5),
    "montage": (["--grid", "2", "--pixels", "100"], ["mAdd", "mConcatFit"], 20),
    "alignment": (["--shards", "2", "--reads", "10"], ["bowtie2", "samtools"], 7),
}


def generator(name, *arguments, **options):
    command = [sys.executable, "-m", f"wfxform_workflows.{name}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


@pytest.mark.parametrize("name", SMALL)
def test_a_generator_writes_a_workflow_that_stands_alone(tmp_path, name):
    size, tools, tasks = SMALL[name]
    require(*tools)
    done = generator(name, "-o", "my example", "--json", *size, cwd=tmp_path)
    path = tmp_path / "my example/workflow.yml"
    assert json.loads(done.stdout) == {"workflow": str(path)}
    workflow = read_pegasus(path).workflow
    assert len(workflow.tasks) == tasks
    read = {use.name for task in workflow.tasks.values() for use in task.inputs}
    assert read - workflow.producers.keys() == workflow.replicas.keys()


@pytest.mark.parametrize(
    ("name", "packages"),
    [("montage", "montage montage-gridtools"), ("alignment", "bowtie2 samtools")],
)
def test_missing_programs_are_named_with_their_packages(tmp_path, name, packages):
    done = generator(name, "-o", tmp_path / "out", env={"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert done.stderr.endswith(f"apt install {packages}\n")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ("animation", "--frames", "1"),
        ("montage", "--grid", "0"),
        ("montage", "--pixels", "1000000"),
        ("alignment", "--shards", "-3"),
    ],
)
def test_a_size_out_of_range_is_refused_in_one_line(tmp_path, arguments):
    done = generator(*arguments, "-o", tmp_path / "out")
    assert done.returncode == 2
    assert "must be from" in done.stderr
    assert done.stderr.count("\n") == 1
