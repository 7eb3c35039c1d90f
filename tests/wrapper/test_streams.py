"""A tool reads an input while it is written, and is served no byte that the final file lacks."""

import os
import random
import struct
import subprocess
import time
from pathlib import Path

import pytest

from benchmarks.differential.programs import compose
from benchmarks.differential.suite import adopted_share, judge_all
from benchmarks.differential.trial import COMMANDS
from benchmarks.schedules import on_node_of, play
from tests.support import require
from tests.wrapper.support import (
    LIMIT_S,
    Reducer,
    assert_adopted,
    assert_discarded,
    eventually,
    python,
)
from wfxform_wrapper.protocol.arrivals import COULD_GO_ON
from wfxform_wrapper.tracer.numbers import MACHINE

LINES = b"".join(b"line %d of the stream\n" % number for number in range(30_000))
HALF = len(LINES) // 2
RECORDS = 600_000
needs_the_hook = pytest.mark.skipif(MACHINE != "x86_64", reason="there, every read is a stop")


class Stream(Reducer):
    """The test is the producer of `a`, and the executor that gives the slot back."""

    def __init__(self, root, command, *options, found=None):
        stdin = ["--stdin=a"] * ("--stdin=a" in options)
        super().__init__(root, command, inputs=["a"], options=stdin)
        (self.store / "a").unlink()
        self.path = self.work / "a"
        if found:
            self.append(found)
        self.start("auto", "--growing=a", *options)
        assert self.next_awaited() == "a"

    def append(self, data, path=None):
        with open(path or self.path, "ab") as file:
            file.write(data)

    def catch_up(self):
        """Until the tool waits again. False if the early run has ended."""
        assert self.next_awaited() == COULD_GO_ON
        self.slot.send(b"!")
        return bool(self.next_awaited())

    def written_early(self):
        """Only the tool's own node knows the size of a file that it still has open."""
        words = [*on_node_of("start"), "stat", "-c%s", self.spool.sandbox(0).place_of("out")]
        return int(subprocess.run(words, capture_output=True, timeout=LIMIT_S).stdout or 0)

    def complete(self):
        self.spool.release(self.work, ["a"])
        self.slot.close()
        assert self.process.wait(LIMIT_S) == 0
        return self


def copier(read):
    """It takes a short read for the end."""
    return python(f"""
        import os
        fd, out, at = os.open("a", os.O_RDONLY), open("out", "wb", 0), 0
        def vector(call, *offset):
            parts = [bytearray(1000), bytearray(9000)]
            count = call(fd, parts, *offset)
            return b"".join(parts)[:count]
        while True:
            at += out.write(block := {read})
            if len(block) < 10_000:
                break
    """)


@pytest.mark.parametrize(
    "command",
    [
        copier("os.read(fd, 10_000)"),
        copier("os.pread(fd, 10_000, at)"),
        copier("vector(os.readv)"),
        copier("vector(os.preadv, at)"),
        "sed s/line/LINE/ a > out",
        "tr a-z A-Z < a | cat > out",
        "{ dd bs=7 count=1 2> /dev/null; cut -c 3-; } < a > out",
        "exec 3< a; cut -c 3- /dev/fd/3 > out",
    ],
    ids=["read", "pread", "readv", "preadv", "stdio", "pipe", "shared-position", "reopened"],
)
def test_tool_works_on_the_first_half_before_the_second_is_written(tmp_path, command):
    stream = Stream(tmp_path, command)
    stream.append(LINES[:HALF])
    assert stream.catch_up()
    assert stream.written_early() > HALF / 3
    stream.append(LINES[HALF:])
    stream.complete().compare_with_plain("ptrace")
    assert_adopted(stream)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    require("gcc")
    program = tmp_path_factory.mktemp("reader") / "reader"
    subprocess.run(
        ["gcc", "-pthread", "-o", program, Path(__file__).with_name("reader.c")], check=True
    )
    return program


def stream_records(tmp_path, command):
    stream, records = Stream(tmp_path, command), struct.pack(f"{RECORDS}q", *range(RECORDS))
    stream.append(records[:-13])
    assert stream.catch_up()
    stream.append(records[-13:])
    return stream.complete()


@needs_the_hook
def test_most_reads_cost_no_stop(tmp_path, reader):
    stream = stream_records(tmp_path, f"{reader} stops > out")
    stream.finish()
    assert_adopted(stream)
    assert int(stream.read()) < RECORDS / 1000


@needs_the_hook
@pytest.mark.parametrize("manner", ["together", "seeking", "many"])
def test_reads_that_cost_no_stop_share_the_position_with_all_others(tmp_path, reader, manner):
    stream = stream_records(tmp_path, f"{reader} {manner} > out")
    stream.compare_with_plain("ptrace")
    assert_adopted(stream)


def test_position_in_proc_is_that_of_a_plain_run(tmp_path):
    stream = Stream(
        tmp_path, "exec 3< a; dd bs=7 count=1 <&3 2> /dev/null; grep pos /proc/self/fdinfo/3 > out"
    )
    stream.append(LINES)
    assert not stream.catch_up()
    stream.complete().compare_with_plain("ptrace")
    assert_discarded(stream, "its position in a growing input")


def test_read_into_a_bad_address_fails_as_in_a_plain_run(tmp_path, reader):
    stream = Stream(tmp_path, f"{reader} fault > out")
    stream.append(LINES)
    assert not stream.catch_up()
    stream.complete().compare_with_plain("ptrace")
    assert_discarded(stream, "into memory that is not its own")


def test_growing_standard_input(tmp_path):
    stream = Stream(tmp_path, "cut -c 3- > out", "--stdin=a")
    stream.append(LINES[:HALF])
    assert stream.catch_up()
    assert stream.written_early() > HALF / 3
    stream.append(LINES[HALF:])
    stream.complete().compare_with_plain("ptrace", stdin="a")
    assert_adopted(stream)


@pytest.mark.parametrize(
    "question",
    [
        "os.fstat(fd).st_size",
        "os.fstat(fd).st_mtime_ns",
        "os.stat('a').st_size",
        "os.stat(f'/dev/fd/{fd}').st_size",
        "os.lseek(fd, 0, os.SEEK_END)",
        "os.lseek(fd, 0, os.SEEK_HOLE)",
        "fcntl.ioctl(fd, 0x541B, bytes(4))",
        "len(mmap.mmap(fd, 0, prot=mmap.PROT_READ))",
        "os.sendfile(os.open(os.devnull, os.O_WRONLY), fd, None, 1 << 30)",
        "os.copy_file_range(fd, os.open('copy', os.O_WRONLY | os.O_CREAT), 1 << 30)",
        "len(os.read(fd, 1 << 27))",
        "os.access('a', os.X_OK)",
        "ctypes.CDLL(None).lseek(fd, ctypes.c_long(1 << 62), 0), os.lseek(fd, 0, 0)",
        "os.preadv(fd, [bytearray(5)], 0, os.RWF_HIPRI)",
        "min(0, ctypes.CDLL(None).open(b'a', os.O_DIRECT))",
    ],
)
def test_call_that_would_reveal_the_size_waits_for_the_release(tmp_path, question):
    code = f"""
        import ctypes, fcntl, mmap, os
        fd = os.open("a", os.O_RDONLY)
        os.read(fd, 10)
        answer = {question}
        print(answer, os.read(fd, 20), file=open("out", "w"))
    """
    stream = Stream(tmp_path, python(code))
    stream.append(LINES[:HALF])
    assert stream.catch_up()
    assert not stream.written_early()
    stream.append(LINES[HALF:])
    stream.complete().compare_with_plain("ptrace")
    assert_adopted(stream)


@pytest.mark.parametrize("tool", ["gzip -nc a", "cat a", "perl -pe s/e/E/ a"])
def test_tool_that_asks_for_the_size_streams_if_it_is_shown_a_pipe(tmp_path, tool):
    stream = Stream(tmp_path, f"{tool} > out", "--pipes")
    stream.append(random.Random(0).randbytes(1 << 20))
    assert stream.catch_up()
    assert stream.written_early() > 1 << 18
    stream.append(LINES)
    stream.complete().compare_with_plain("ptrace")
    assert_adopted(stream)


def test_what_is_shown_as_a_pipe_has_no_size_and_cannot_seek(tmp_path):
    script = "test -p a && stat -L -c %s a > out; tail -c 7 a >> out; test -p a && echo pipe >> out"
    stream = Stream(tmp_path, script, "--pipes")
    stream.append(LINES)
    stream.complete().finish()
    assert stream.read() == "0\nstream\npipe\n"


def mend(at):
    def change(path):
        with open(path, "r+b") as file:
            file.seek(at)
            file.write(b"MENDED")

    return change


def replace(path):
    path.with_name("other").write_bytes(LINES.upper())
    path.with_name("other").rename(path)


@pytest.mark.parametrize(
    "change", [mend(0), lambda path: os.truncate(path, 10), replace], ids=["head", "cut", "rename"]
)
def test_producer_that_takes_bytes_back_ends_the_reader_before_any_release(tmp_path, change):
    stream = Stream(tmp_path, "cut -c 3- a > out")
    stream.append(LINES)
    assert stream.catch_up()
    change(stream.path)
    assert stream.process.wait(LIMIT_S) == 0
    stream.compare_with_plain("ptrace")
    assert_discarded(stream, "changed bytes that the tool had read")


@pytest.mark.parametrize("when", ["before the release", "after the release"])
def test_change_in_the_middle_is_found_by_the_release_or_the_commit(tmp_path, when):
    stream = Stream(tmp_path, "cut -c 3- a > out")
    stream.append(LINES)
    assert stream.catch_up()
    if when == "after the release":
        stream.complete()
    mend(HALF)(stream.path)
    stream.complete().compare_with_plain("ptrace")
    assert_discarded(stream, "changed")


def test_zeros_that_a_client_sees_before_the_data_do_not_survive(tmp_path):
    stream = Stream(tmp_path, "cut -c 3- a > out")
    stream.append(LINES[:HALF] + bytes(4096) + LINES[HALF + 4096 :])
    assert stream.catch_up()
    with open(stream.path, "r+b") as file:
        file.write(LINES)
    stream.complete().compare_with_plain("ptrace")
    assert_discarded(stream, "changed bytes that the tool had read")


def test_tool_that_ends_before_the_producer_is_still_checked(tmp_path):
    stream = Stream(tmp_path, "dd if=a of=out bs=9000 count=1 status=none")
    stream.append(LINES)
    assert stream.catch_up()
    mend(8000)(stream.path)
    stream.complete().compare_with_plain("ptrace")
    assert_discarded(stream, "changed bytes that the tool had read")


@pytest.mark.parametrize("draft", ["a.tmp", ".a.X8k2pq", "elsewhere"])
def test_producer_that_renames_at_its_end_is_followed(tmp_path, draft):
    stream = Stream(tmp_path, "cut -c 3- a > out", "--source=elsewhere")
    stream.slot.settimeout(0.1)

    def is_noticed():
        stream.append(LINES, stream.work / draft)
        try:
            return stream.next_awaited() == COULD_GO_ON
        except TimeoutError:
            return False

    eventually(is_noticed)
    stream.slot.settimeout(LIMIT_S)
    stream.slot.send(b"!")
    assert stream.next_awaited() == "a"
    assert stream.written_early() > HALF
    (stream.work / draft).rename(stream.path)
    stream.complete().compare_with_plain("ptrace")
    assert_adopted(stream)


def test_file_that_is_quiet_when_the_tool_begins_is_followed(tmp_path):
    stream = Stream(tmp_path, "cut -c 3- a > out", found=LINES[:HALF])
    assert stream.catch_up()
    assert stream.written_early() > HALF / 3
    stream.append(LINES[HALF:])
    stream.complete().compare_with_plain("ptrace")
    assert_adopted(stream)


@pytest.mark.parametrize(
    "change", [mend(0), mend(HALF), lambda path: os.truncate(path, 9), replace]
)
def test_file_that_an_earlier_run_left_costs_no_adoption(tmp_path, change):
    stream = Stream(tmp_path, "cut -c 3- a > out", found=LINES)
    assert stream.catch_up()
    change(stream.path)
    stream.complete().compare_with_plain("ptrace")
    assert_adopted(stream)


def test_time_limit_does_not_count_the_wait_for_more_bytes(tmp_path):
    stream = Stream(tmp_path, "timeout 2 cut -c 3- a > out; echo $?")
    stream.append(LINES[:HALF])
    assert stream.catch_up()
    time.sleep(2.2)
    stream.append(LINES[HALF:])
    assert stream.complete().compare_with_plain("ptrace").stdout == b"0\n"
    assert_adopted(stream)


def test_random_reducers_give_a_plain_runs_result_from_growing_inputs(tmp_path):
    require(*COMMANDS)
    verdicts = list(judge_all([(compose(seed), "streams") for seed in range(120, 150)], tmp_path))
    faults = [f"{each.program.label}: {fault}" for each in verdicts for fault in each.faults]
    assert not faults, "\n".join(faults)
    assert adopted_share(verdicts) > 0.5


@pytest.mark.parametrize("seed", range(6))
def test_random_schedule_of_producers_that_change_their_minds(tmp_path, seed):
    assert play(tmp_path, seed, streams=True).faults == []
