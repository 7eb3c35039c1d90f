"""The tool cannot tell that it was held, by any clock, time limit or time of a file."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import require
from tests.wrapper.support import Reducer, assert_adopted, assert_discarded, every_gate, python

BOTH = "a content\nb content\n"
LIMIT_S = 3


def written_late(reducer, hold_s=0.05):
    """The input is really made while the tool waits for it, and only `b` takes long."""

    def produce(name):
        time.sleep(hold_s if name == "b" else 0)
        os.utime(reducer.store / name)

    return produce


def held(tmp_path, command, gate="ptrace", *options, hold_s=0.05):
    reducer = Reducer(tmp_path, command)
    return reducer.early(gate, *options, meanwhile=written_late(reducer, hold_s))


@every_gate
def test_no_clock_or_time_limit_counts_a_hold(tmp_path, gate):
    require("cc")
    source = Path(__file__).with_name("time_limits.c")
    subprocess.run(["cc", "-pthread", source, "-o", tmp_path / "tool"], check=True, timeout=120)
    reducer = held(tmp_path, [str(tmp_path / "tool")], gate, hold_s=LIMIT_S + 1.5)
    assert reducer.finish().stdout == b"done\n"
    assert_adopted(reducer)


@pytest.mark.parametrize(
    "command",
    [
        f"timeout -s KILL {LIMIT_S} cat a b > out; true",
        python(f"""
            import threading
            texts = []
            for name in "ab":
                read = lambda: texts.append(open(name).read())
                reader = threading.Thread(target=read, daemon=True)
                reader.start()
                reader.join({LIMIT_S})
            open("out", "w").writelines(texts)"""),
        python(f"""
            import time
            began, texts = time.time(), [open(name).read() for name in "ab"]
            open("out", "w").writelines(texts[: 1 + (time.time() - began < {LIMIT_S})])"""),
    ],
    ids=["timeout", "join", "deadline"],
)
def test_tool_with_a_time_limit_keeps_the_input_that_it_was_held_at(tmp_path, command):
    reducer = held(tmp_path, command, hold_s=LIMIT_S + 0.5)
    reducer.finish()
    assert reducer.read() == BOTH
    assert_adopted(reducer)


@pytest.mark.parametrize("how", ["", "-s KILL"])
def test_time_limit_that_a_plain_run_would_reach_is_reached(tmp_path, how):
    reducer = held(tmp_path, f"cat a b; timeout --foreground {how} 0.2 sleep 600; echo $?")
    assert reducer.compare_with_plain("ptrace").stdout.split()[-1] in (b"124", b"137")
    assert_adopted(reducer)


def test_clock_that_cannot_be_stopped_discards_a_run_that_was_held(tmp_path):
    reducer = held(tmp_path, "cat /proc/uptime a b > out")
    reducer.finish()
    assert_discarded(reducer, "/proc/uptime")


@every_gate
@pytest.mark.parametrize(
    "script",
    [
        "cp a out; cp -u b out",
        "cat a > out; test out -nt b && echo newer; find . -newer b -type f; ls -t",
        "cp -p a out; cp -u b out; touch -r b t; test t -nt b || test t -ot b || echo same",
        "touch -d now t; cat a b > out; test t -nt b && echo newer; test t -nt out || ls -l b",
        "mkdir out; tar c a b | tar x -C out",
        "find a b -mmin +0 -mmin -5; find a b -newermt now; test . -ot a || : > out",
    ],
)
def test_times_of_files_stand_as_in_a_plain_run(tmp_path, gate, script):
    reducer = held(tmp_path, script, gate)
    reducer.compare_with_plain(gate)
    assert_adopted(reducer)


@every_gate
def test_outputs_are_newer_than_the_inputs_and_keep_their_order(tmp_path, gate):
    script = "cat a > z; sleep 0.02; : > y; sleep 0.02; cp -p z x; cp -p a old; cat b; : > out"
    reducer = held(tmp_path, script, gate)
    reducer.finish()
    (reducer.work / "next").touch()
    stamps = {path.name: path.stat().st_mtime_ns for path in reducer.work.iterdir()}
    assert stamps["b"] < stamps["z"] < stamps["y"] < stamps["out"] <= stamps["next"]
    assert (stamps["x"], stamps["old"]) == (stamps["z"], stamps["a"])
    assert_adopted(reducer)


@every_gate
@pytest.mark.parametrize(("options", "begins_again"), [([], True), (["--expect=600"], False)])
def test_tool_begins_again_when_an_input_is_later_than_its_clock(
    tmp_path, gate, options, begins_again
):
    reducer = Reducer(tmp_path, "date +%s; cp a out; cp -u b out; stat -c %Y b")
    lead = "from wfxform_wrapper.protocol import early_run; early_run._LEAD_S = 0.1"
    main = "from wfxform_wrapper.cli import main; main()"
    reducer.program = [sys.executable, "-c", f"{lead}; {main}"]
    reducer.early(gate, *options, meanwhile=written_late(reducer, 2.2))
    began, made = map(int, reducer.finish().stdout.split())
    assert (reducer.read(), made <= began) == ("a content\n", True)
    assert (began < made + 300) == begins_again
    assert_adopted(reducer)
