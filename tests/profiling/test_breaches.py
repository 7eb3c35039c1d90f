import socket
import tempfile
from contextlib import suppress

import psutil
import pytest

from tests.engines.support import eventually
from tests.profiling.support import LONG_WORK, profiled, python, shell
from tests.wrapper.support import Reducer

# Eligible by its timing, so that only a refusal can make the verdict no.
GATHER = "cat a > out; sleep 0.1; cat b c >> out; "


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("cat extra", 'reads "extra", which is not a declared input'),
        ("cat < extra", 'reads "extra", which is not a declared input'),
        ("cat staged", 'reads "staged", which is not a declared input'),
        ("echo >> a", 'changes its input "a"'),
        ("rm b", 'changes its input "b"'),
        ("mv b z", 'changes its input "b"'),
        ("chmod 600 c", 'changes its input "c"'),
        ("echo >> extra", 'changes "extra", which is not a declared output'),
        ("echo > ../new", '/new", outside its working directory'),
        ("echo > staged", '/far", outside its working directory'),
        ("mkdir ../new", '/new", outside its working directory'),
    ],
)
def test_a_task_that_breaks_the_assumption_is_refused(work, code, reason):
    (work / "extra").write_text("x")
    (work.parent / "far").write_text("x")
    (work / "staged").symlink_to("../far")
    found = profiled(work, shell(GATHER + code), outputs=["out"])
    assert not found.eligible
    assert found.reason.startswith("refused: ")
    assert reason in found.reason


@pytest.mark.parametrize(
    "code",
    [
        "test -e extra; cat a.bai 2> /dev/null; ls > /dev/null",
        'x=$(mktemp); cat a > "$x"; cat "$x" > /dev/null; rm "$x"',
        'x=$(mktemp -d); mkdir "$x/y"; cat a > "$x/y/z"; rm -r "$x"',
        "mkdir -p scratch/deep; cat a > scratch/deep/x; cat scratch/deep/x >> out",
        "ln -s a link; mv link other; cat other >> out; rm other",
        "cat /etc/passwd > /dev/null; echo >> /dev/stdout; rm -f ../absent",
        "mkdir -p ..; pwd >&2; pwd > log; pwd; pwd >> out",
        "env/bin/tool",
    ],
)
def test_a_task_that_keeps_to_it_is_not(work, code):
    (work / "extra").write_text("x")
    (work / "env/bin").mkdir(parents=True)
    (work / "env/library").write_text("x")
    (work / "env/bin/tool").write_text("#!/bin/sh\ncat env/library\n")
    (work / "env/bin/tool").chmod(0o755)
    found = profiled(work, shell(GATHER + code), outputs=["out"])
    assert "refused" not in found.reason


def test_an_interpreters_script_is_no_undeclared_input(work):
    (work / "gather").write_text(GATHER)
    assert "refused" not in profiled(work, ["sh", "gather"], outputs=["out"]).reason


def test_someone_elses_temporary_file_is_not_its_own(work):
    with tempfile.NamedTemporaryFile() as shared:
        assert "outside" in profiled(work, shell(f"{GATHER}echo >> {shared.name}")).reason


def test_a_network_connection_is_refused(work):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()}, 5)"
        found = profiled(work, python(code))
    assert found.reason == "refused: tries to make a network connection"


@pytest.mark.parametrize(
    ("code", "refusal"),
    [
        ("socket.socket().bind(('127.0.0.1', 0))", None),
        (
            "socket.create_server(('127.0.0.1', 0))",
            "refused: tries to listen for network connections",
        ),
        ("socket.socket().close()", None),
        ("socket.socket(socket.AF_UNIX).bind('')", None),
    ],
)
def test_the_profiler_refuses_the_sockets_that_the_gate_stops(work, tmp_path, code, refusal):
    command = python(f"import socket; {code}; os.system('cat a b > out')")
    reason = profiled(work, command, "ab", outputs="out").reason
    assert reason == refusal if refusal else "refused" not in reason
    (tmp_path / "gated").mkdir()
    reducer = Reducer(tmp_path / "gated", command).early("ptrace")
    assert reducer.finish().returncode == 0
    assert reducer.outcome.adopted == (refusal is None), reducer.outcome.reason


def test_a_task_that_leaves_a_process_is_refused_and_the_process_ends(work):
    found = profiled(work, shell(f"{GATHER}sleep 60 & echo $! > pid"), outputs=["out"])
    assert "refused: leaves processes running" in found.reason
    with suppress(psutil.NoSuchProcess):
        left = psutil.Process(int((work / "pid").read_text()))
        eventually(lambda: left.status() == psutil.STATUS_ZOMBIE)


def test_a_refusal_also_says_when_mending_it_would_not_help(work):
    code = f"list(map(os.stat, 'abc')); {LONG_WORK}; list(map(open, 'abc')); os.mkdir('../x')"
    found = profiled(work, python(code))
    assert "; it also checks that all 3 inputs exist in its first" in found.reason
