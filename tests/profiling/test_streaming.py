"""What a profile says about a tool at either end of a stream."""

import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wfxform.api.profile import profile_command
from wfxform.profiling.recording import FileEvents
from wfxform.profiling.streaming import batch_s, curve

# Each block costs the same CPU time, however busy the machine is.
COPY = """
import os, time
def work(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
source, target = os.open("in", os.O_RDONLY), os.open("{target}", os.O_WRONLY | os.O_CREAT)
{before}
while block := os.read(source, 1 << 16):
    work(0.02)
    os.write(target, block)
{after}
"""


def streaming_of(tmp_path, command):
    (tmp_path / "in").write_bytes(random.Random(0).randbytes(1 << 19).hex("\n", 40).encode())
    found = profile_command(command, tmp_path / "p", inputs=["in"], outputs=["out"], cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out", "p"]
    return found.streaming


def copying(before="", after="", target="out"):
    return [sys.executable, "-S", "-c", COPY.format(before=before, after=after, target=target)]


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (copying(), "safe"),
        (copying(after="os.fstat(source)"), "safe"),
        (copying(before="os.fstat(source)"), "as-pipe"),
        (copying(before="os.stat('in')"), "as-pipe"),
        (copying(before="os.write(target, b'%d' % os.fstat(source).st_size)"), "no"),
        (copying(before="os.lseek(source, 0, 2); os.lseek(source, 0, 0)"), "no"),
        (copying(before="os.write(target, os.read(source, 1 << 30)); work(0.4)"), "no"),
        (["sh", "-c", r"sed -E 's/(.)(.*)\1/\2/' in > out"], "safe"),
    ],
)
def test_verdict(tmp_path, command, verdict):
    streaming = streaming_of(tmp_path, command)
    assert streaming.verdict == verdict, streaming.reason


@pytest.mark.parametrize("options", [{}, {"target": "o.tmp", "after": "os.rename('o.tmp', 'out')"}])
def test_curves_show_a_pause_before_the_first_byte(tmp_path, options):
    streaming = streaming_of(tmp_path, copying(before="time.sleep(0.5)", **options))
    for shares in (streaming.reading, streaming.writing):
        assert len(shares) == 11
        assert 0.05 < shares[0] < shares[5] < shares[10]


def test_output_whose_header_is_mended_cannot_be_followed(tmp_path):
    assert streaming_of(tmp_path, copying(after="os.pwrite(target, b'head', 0)")).writing == ()


def test_curve_of_two_files_that_are_read_one_after_the_other():
    def read(since_s, until_s, size):
        return FileEvents(since_s, until_s, True, size, read_bytes=size)

    shares = curve([read(0, 2, 100), read(6, 10, 400)], 10)
    assert shares == pytest.approx(
        [0, 0.1, 0.2, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1], abs=0.002
    )


@pytest.mark.parametrize(
    ("position", "expected_s"),
    [
        (lambda tick: 100 * (tick // 10 + 1), 1.0),
        (lambda tick: 10 * tick, 0),
        (lambda tick: 10 * (tick - (tick % 20 == 0)), 0),
        (lambda tick: 25 * max(1, tick - 60), 0),
        (lambda tick: 1000, 0),
    ],
    ids=["batches", "steady", "hiccups", "one long pause", "all at once"],
)
def test_only_regular_pauses_in_reading_are_batches(position, expected_s):
    samples = [(tick / 10, position(tick)) for tick in range(100)]
    events = FileEvents(0, 10, True, 1000, read_bytes=1000, positions=samples)
    assert batch_s([events]) == expected_s


def test_the_batches_of_a_real_command_are_timed(tmp_path):
    command = [word.replace("work(0.02)", "time.sleep(0.1)") for word in copying()]
    assert streaming_of(tmp_path, command).batch_s >= 0.05


@given(st.lists(st.lists(st.tuples(st.floats(0, 9), st.integers(0, 2000)), max_size=6), max_size=4))
def test_any_samples_give_a_curve_that_never_goes_back(samples):
    files = [FileEvents(1, 8, True, 1000, read_bytes=1000, positions=each) for each in samples]
    shares = curve(files, 8)
    assert len(shares) == 11 * bool(files)
    assert list(shares) == sorted(shares)
    assert all(0 <= share <= 1 for share in shares)
