import hashlib
import os
import shutil
import subprocess
import zipfile

import pytest

from tests.support import unavailable, wfxform, wfxform_json
from tests.wrapper.support import GATES, Reducer


@pytest.fixture(scope="module")
def python39():
    """The interpreter itself, not a shim that chooses one by the environment."""
    program = os.environ.get("WFXFORM_TEST_PYTHON39") or shutil.which("python3.9") or "false"
    ask = "import sys; assert sys.version_info[:2] == (3, 9); print(sys.executable, end='')"
    pyenv = os.environ | {"PYENV_VERSION": "3.9"}
    done = subprocess.run(
        [program, "-c", ask], capture_output=True, text=True, timeout=60, env=pyenv
    )
    if done.returncode:
        unavailable("no Python 3.9: put python3.9 on the PATH, or set WFXFORM_TEST_PYTHON39")
    return done.stdout


@pytest.fixture(scope="module")
def source_only(tmp_path_factory):
    """As far as Python 3.9 is concerned."""
    path = tmp_path_factory.mktemp("zipapp") / "wfxform wrap"
    assert wfxform("zipapp", "-o", path).returncode == 0
    return path


@pytest.fixture(scope="module")
def compiled(tmp_path_factory, python39):
    path = tmp_path_factory.mktemp("zipapp") / "wfxform-wrap"
    found = wfxform_json("zipapp", "-o", path, "--python", python39, "--interpreter", python39)
    assert "cpython-39" in found["bytecode"]
    return path


def assert_adopted(folder, program, gate, **popen):
    reducer = Reducer(folder, "cat a b > out; echo done")
    reducer.program, reducer.popen = program, popen
    reducer.early(gate)
    assert reducer.awaited == ["a", "b"]
    with open(folder / "stdout", "wb") as stdout:
        assert reducer.finish(stdout=stdout).returncode == 0
    assert (folder / "stdout").read_text() == "done\n"
    assert (reducer.outcome.adopted, reducer.outcome.gate) == (True, gate)
    assert reducer.read() == "a content\nb content\n"


@pytest.mark.parametrize("gate", GATES)
def test_python_39_alone_runs_each_gate(tmp_path, compiled, gate):
    assert_adopted(tmp_path, [compiled], gate)


def test_by_default_it_runs_on_the_python3_of_the_path_without_bytecode(
    tmp_path, source_only, python39
):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(python39)
    relative = os.path.relpath(source_only, tmp_path / "work")
    assert_adopted(tmp_path, [relative], "fuse", env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"})


def test_bundled_bytecode_is_what_gets_loaded(compiled, python39):
    command = [python39, "-v", compiled, "--help"]
    log = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    assert f"{compiled}/cpython-39/wfxform_wrapper/cli.pyc" in log


def test_a_named_interpreter_ignores_the_python_settings_of_the_task(tmp_path, compiled):
    assert_adopted(tmp_path, [compiled], "ptrace", env={**os.environ, "PYTHONHOME": "/nowhere"})


def test_the_file_is_the_same_wherever_and_whenever_it_is_built(tmp_path, compiled, python39):
    elsewhere = os.environ | {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "PYTHONOPTIMIZE": "2"}
    options = ("-o", "again", "--python", python39, "--interpreter", python39)
    found = wfxform_json("zipapp", *options, cwd=tmp_path, env=elsewhere, umask=0o077)
    assert found["sha256"] == hashlib.sha256(compiled.read_bytes()).hexdigest()
    assert (tmp_path / "again").stat().st_mode & 0o777 == 0o700


def test_it_carries_its_licence(source_only):
    with zipfile.ZipFile(source_only) as archive:
        assert b"MIT" in archive.read("licenses/wfxform")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--python", "no-such-python"], "No such file"),
        (["--python", "true"], "wrote no bytecode"),
        (["--python", "false"], "status 1"),
        (["--interpreter", "python3"], "absolute path"),
        (["--interpreter", "/my python/bin/python3"], "no spaces"),
        (["-o", "."], "is a directory"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(tmp_path, options, words):
    done = wfxform("zipapp", "-o", "wrap", *options, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert words in done.stderr
