"""Calls are denied by default: what could reach another task ends the early run beforehand."""

import errno
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support import require
from tests.wrapper.support import Reducer, assert_adopted, assert_discarded, every_gate, python
from wfxform_wrapper.sandbox import guards, rules
from wfxform_wrapper.tracer.numbers import ARCHITECTURES, LAST_KNOWN, NUMBERS, numbers


def calling(name, *arguments):
    """A program that makes one call, and prints its result and errno."""
    return python(f"""
        import ctypes
        libc = ctypes.CDLL(None, use_errno=True)
        result = libc.syscall({NUMBERS.get(name, name)}, *{arguments!r})
        print(result, ctypes.get_errno())""")


def refusal_of(tmp_path, command, gate="ptrace"):
    return Reducer(tmp_path, command).early(gate).spool.sandbox(0).result().get("discarded", "")


def test_every_rule_names_a_real_call():
    known = {name for machine in ARCHITECTURES for name in numbers(machine)}
    assert {*rules.Rules.exemptions, *rules.CALLS, *guards.ABSENT} <= known


# Their arguments are invalid, so that a call which got through would do nothing.
@pytest.mark.parametrize(
    ("call", "arguments", "words"),
    [
        ("shmget", (-1, 0, 0), "System V"),
        ("semget", (-1, -1, 0), "System V"),
        ("msgsnd", (-1, 0, 0, 0), "System V"),
        ("mq_open", (0, 0, 0, 0), "message queue"),
        ("clone", (0x00800000 | 0x10000, 0, 0, 0, 0), "untraced"),
        ("clone", (0x10000000 | 0x10000, 0, 0, 0, 0), "container"),
        ("unshare", (1,), "container"),
        ("keyctl", (-1,), "keyctl"),
        ("prctl", (26, 0), "prctl 0x1a"),
        ("fcntl", (-1, 1024, 0), "fcntl 0x400"),
        ("socket", (17, -1, 0), "raw network socket"),
    ],
)
def test_call_that_is_not_known_to_be_private_is_refused(tmp_path, call, arguments, words):
    assert words in refusal_of(tmp_path, calling(call, *arguments))


@pytest.mark.parametrize("call", ["clone3", "io_uring_setup", LAST_KNOWN + 10])
def test_call_that_cannot_be_checked_is_absent_as_on_an_older_kernel(tmp_path, call):
    reducer = Reducer(tmp_path, calling(call, 0, 0)).early()
    assert reducer.finish().stdout.split() == [b"-1", b"%d" % errno.ENOSYS]


@every_gate
@pytest.mark.parametrize("call", ["kill", "tkill", "tgkill", "setpriority"])
def test_another_process_is_left_alone(tmp_path, gate, call):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        pid, number = bystander.pid, int(signal.SIGTERM)
        arguments = {"tgkill": (pid, pid, number), "setpriority": (0, pid, 19)}
        try:
            refusal = refusal_of(tmp_path, calling(call, *arguments.get(call, (pid, number))), gate)
            assert bystander.poll() is None
        finally:
            bystander.kill()
    assert "not its own" in refusal


@every_gate
def test_path_beside_the_empty_path_flag_is_held(tmp_path, gate):
    command = python(f"""
        import ctypes, os
        status = ctypes.create_string_buffer(256)
        call = ctypes.CDLL(None).syscall
        print(call({NUMBERS["newfstatat"]}, os.open(".", 0), b"b", status, 0x1000))""")
    reducer = Reducer(tmp_path, command).early(gate)
    assert (reducer.awaited, reducer.finish().stdout) == (["b"], b"0\n")


@every_gate
def test_flags_of_an_input_stay_until_finish(tmp_path, gate):
    require("chattr")
    reducer = Reducer(tmp_path, "cat a b > out; chattr +d a").early(gate)

    def flags():
        return subprocess.check_output(["lsattr", "a"], cwd=reducer.work).split()[0]

    assert b"d" not in flags()
    reducer.finish()
    assert b"d" in flags()


@every_gate
def test_tool_built_with_address_sanitizer_gives_every_byte_to_a_pipe(tmp_path, gate):
    require("cc")
    source = (
        "#include <stdio.h>\nint main(int n, char **names) { for (int i = 1, c; i < n; i++) {"
        'FILE *f = fopen(names[i], "r"); while ((c = getc(f)) != EOF) putchar(c); fclose(f); } }'
    )
    build = ["cc", "-fsanitize=address", "-xc", "-", "-o", tmp_path / "copy"]
    subprocess.run(build, input=source.encode(), check=True, timeout=120)
    reducer = Reducer(tmp_path, "setarch -R ../copy a b | cat > out")
    reducer.early(gate).finish()
    assert reducer.read() == "a content\nb content\n"


@every_gate
def test_test_for_ipv6_is_no_use_of_the_network(tmp_path, gate):
    command = python("""
        import socket
        try:
            socket.socket(socket.AF_INET6).bind(("::1", 0))
        except OSError:
            print("no IPv6")
        print(open("b").read())""")
    reducer = Reducer(tmp_path, command).early(gate)
    reducer.compare_with_plain(gate)
    assert_adopted(reducer)


@pytest.mark.parametrize(
    ("script", "adopted"),
    [("true", True), ("test -e /dev/nvidiactl", False), ("echo $CUDA_VISIBLE_DEVICES", False)],
)
def test_choice_of_gpus_counts_only_for_a_tool_that_minds_it(tmp_path, script, adopted):
    (tmp_path / "tool.sh").write_text(f"{script}; cat a b")
    reducer = Reducer(tmp_path, ["sh", "../tool.sh"])
    reducer.popen["env"] = {**os.environ, "CUDA_VISIBLE_DEVICES": "0"}
    reducer.early().finish(env={**os.environ, "CUDA_VISIBLE_DEVICES": "1"})
    assert reducer.outcome.adopted == adopted, reducer.outcome.reason


def test_device_of_the_node_is_not_opened(tmp_path):
    if os.geteuid():
        pytest.skip("needs root, to make a device")
    os.mknod(tmp_path / "device", 0o20600, os.makedev(240, 0))  # A number that no driver has.
    assert "no plain file" in refusal_of(tmp_path, "cat ../device")


@pytest.mark.parametrize("early", ["auto", "wait", None])
def test_finish_always_prints_its_outcome(tmp_path, early):
    reducer = Reducer(tmp_path, "cat a b")
    if early:
        reducer.early(early)
    done = reducer.finish("--json")
    assert done.stdout == b"a content\nb content\n"
    assert json.loads(done.stderr)["adopted"] == (early == "auto")


def test_tool_that_exceeds_a_quota_and_frees_it_again_is_discarded(tmp_path):
    """A limit on the size of the gate's own files stands in for a quota, which needs root."""
    reducer = Reducer(tmp_path, "cat a; head -c 99999 /dev/zero > t; cat b; rm t")
    start = reducer.start()

    def lower_limit(name):
        if name == "b":
            gate = Path(f"/proc/{start.pid}/task/{start.pid}/children").read_text().split()[0]
            subprocess.run(["prlimit", "--pid", gate, "--fsize=4096"], check=True)

    reducer.serve(lower_limit)
    reducer.finish()
    assert_discarded(reducer, "no room left")


def test_multiqc_is_adopted(tmp_path):
    require("multiqc")
    command = ["multiqc", "--no-version-check", "--quiet", "--no-ansi", "a.flagstat", "b.flagstat"]
    reducer = Reducer(tmp_path, command, inputs=command[-2:], outputs=["multiqc_report.html"])
    sam = "@SQ\tSN:c\tLN:9\nr\t0\tc\t1\t9\t1M\t*\t0\t0\tA\t*\n"
    for name in reducer.inputs:
        counts = subprocess.check_output(["samtools", "flagstat", "-"], input=sam.encode())
        (reducer.store / name).write_bytes(counts)
    reducer.early().finish()
    assert "b" in reducer.read("multiqc_data/multiqc_samtools_flagstat.txt")
    assert_adopted(reducer)
