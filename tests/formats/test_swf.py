import gzip

import pytest

from wfxform.api.inspect import inspect
from wfxform.model.errors import BadInput
from wfxform.sim.job_queue.conditions import load_log


def row(number, submit, runtime, procs, asked=-1, estimate=600):
    return (
        f"{number} {submit} 0 {runtime} {procs} 1.5 -1 {asked} {estimate} 2048 1 7 1 3 2 -1 -1 -1"
    )


GOOD = f"; MaxNodes: 4\n; MaxProcs: 8\n{row(1, 0, 100.5, 2)}\n{row(2, 50, 0, -1, 4)}\n"
FAULTS = {
    "no runtime": row(3, 60, -1, 1),
    "no processors": row(3, 60, 5, 0),
    "no submit time": row(3, "nan", 5, 1),
    "a row that lacks fields": "3 60 0 5",
    "a field that is no number": row(3, 60, "x", 1),
    "more processors than the cluster": row(3, 60, 5, 9),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "log"

    return save


def table(separator):
    return "".join(
        (line if line[0] == ";" else line.replace(" ", separator)) + "\n"
        for line in GOOD.splitlines()
    )


@pytest.mark.parametrize(
    "content",
    [
        GOOD,
        gzip.compress(GOOD.encode()),
        "\ufeff" + GOOD.replace("\n", "\r\n\r\n"),
        GOOD.encode("utf-16"),
        "; Universit\xe9\n".encode("latin-1") + GOOD.encode(),
        "Jobs of 2024\n" + GOOD.replace("-1\n", "-1 0\n"),
        *map(table, "\t,;"),
    ],
    ids=range(9),
)
def test_log_reads_the_same_however_it_was_saved(saved, content):
    log, site = load_log(saved(content))
    assert (site.procs, log.skipped) == (8, {})
    found = [(j.request.submit_s, j.runtime_s, j.request.procs) for j in log.jobs]
    assert found == [(0, 100.5, 2), (50, 0, 4)]
    first = log.jobs[0].request
    assert (first.estimate_s, first.memory_bytes) == (600, 4 << 20)
    assert (first.user, first.app, first.queue) == ("7", "3", "2")


@pytest.mark.parametrize("reason", FAULTS)
def test_each_skip_is_counted_by_reason_and_strict_names_the_line(saved, reason):
    path = saved(f"{GOOD}; a comment\n{FAULTS[reason]}\n")
    log, _ = load_log(path)
    assert (len(log.jobs), log.skipped) == (2, {f"jobs with {reason}": 1})
    with pytest.raises(BadInput, match=f"log:6: a job with {reason}"):
        load_log(path, strict=True)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("; MaxProcs: 8\n", "has no jobs"),
        (row(1, 0, 5, 1), "Give --procs"),
        (f"; MaxProcs: 8\n{row(1, 0, -1, 1)}", "log:2: a job with no runtime. No job can"),
        (GOOD.replace("100.5", "100,5"), "log:3: a number has a comma"),
        ("hello\n", "neither an SWF log nor"),
    ],
)
def test_unusable_log_is_refused_with_its_cause(saved, content, problem):
    with pytest.raises(BadInput, match=problem):
        load_log(saved(content))


def test_missing_estimate_is_modelled_and_only_the_preset_takes_the_runtime(saved):
    path = saved(row(1, 0, 77, 1, estimate=-1))
    log, _ = load_log(path, 1)
    assert log.jobs[0].request.estimate_s in (300, 600, 900, 1800)
    assert "modelled" in log.notes[0]
    assert load_log(path, 1, preset=True)[0].jobs[0].request.estimate_s == 77


def test_every_row_of_the_public_logs_is_a_job_or_a_counted_skip(shared):
    paths = sorted((shared / "corpus/swf").iterdir())
    assert len(paths) >= 7
    for path in paths:
        lines = gzip.decompress(path.read_bytes()).splitlines()
        rows = sum(bool(line.strip()) and not line.startswith(b";") for line in lines)
        summary = inspect(path)
        assert summary.kind == "swf"
        assert summary.tasks + sum(summary.skipped.values()) == rows
        assert summary.tasks > 0.9 * rows


def part(number, submit, runtime, status):
    return f"{number} {submit} 0 {runtime} 2 -1 -1 2 600 -1 {status} 7 1 3 2 -1 -1 -1"


@pytest.mark.parametrize("summaries", [[part(1, 0, 30, 1), part(2, 5, 12, 0)], []])
def test_a_job_that_ran_in_parts_counts_once_with_all_its_work(saved, summaries):
    parts = [part(1, 0, 10, 2), part(1, -1, 20, 3), part(2, 5, 4, 2), part(2, -1, 8, 4)]
    log, _ = load_log(saved("\n".join([*summaries, *parts, part(3, 9, 7, 1)])), 4, strict=True)
    found = [(job.name, job.request.submit_s, job.runtime_s) for job in log.jobs]
    assert found == [("1", 0, 30), ("2", 5, 12), ("3", 9, 7)]


def test_what_a_log_states_and_the_simulator_does_not_play_is_named(saved):
    rows = row(1, 0, 5, 1)[:-8] + "1 -1 -1", row(2, 0, 5, 1)[:-8] + "2 1 60"
    notes = " ".join(inspect(saved("\n".join(["Job log 2024\n; Preemption: TS", *rows]))).notes)
    assert all(words in notes for words in ("follow another (1)", "partitions", "time slicing"))
    assert not any("played" in note for note in inspect(saved(GOOD)).notes)
