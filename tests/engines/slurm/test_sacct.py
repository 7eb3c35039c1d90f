"""The samples were written by Slurm 22.05 with its accounting database, in one session."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import ROOT, wfxform_json
from wfxform.api.inspect import inspect
from wfxform.formats.source import Source
from wfxform.model.batch import QueueRules
from wfxform.model.errors import BadInput
from wfxform.sim.job_queue.conditions import load_log, load_slurm_conf
from wfxform.sim.job_queue.logs import read_log
from wfxform.sim.job_queue.model import play
from wfxform.sim.job_queue.multifactor import Multifactor
from wfxform.sim.kernel import drive

SAMPLES = ROOT / "tests/samples/slurm"
HEADER = "JobID|Submit|Start|End|Timelimit|NCPUS|NNodes|ReqMem|State"
ROW = "1|2024-03-01T09:00:00|2024-03-01T09:00:30|2024-03-02T09:00:30|UNLIMITED|2K|2|4Gn|TIMEOUT"


def read(tmp_path, *lines):
    (tmp_path / "jobs.txt").write_text("\n".join(lines))
    return load_log(tmp_path / "jobs.txt", 4096)[0]


def test_real_output_gives_gpus_memory_limits_nice_and_io():
    jobs = {job.name: job for job in load_log(SAMPLES / "sacct.txt", 8)[0].jobs}
    train, copy = jobs["1"].request, jobs["2"].request
    assert (train.procs, train.gpus, train.memory_bytes, train.nodes) == (4, 2, 1500 << 20, 1)
    assert (train.user, train.account, train.queue, train.qos) == ("wfxform", "bio", "gpu", "high")
    assert (train.submit_s, train.estimate_s, jobs["1"].runtime_s) == (0, 36 * 3600, 40)
    assert (copy.app, copy.nice, copy.memory_bytes) == ("copy|pack", 50, 2 << 30)
    assert jobs["2"].io_mb_per_s == pytest.approx(200 / 6, rel=0.001)
    assert len(jobs) == inspect(SAMPLES / "sacct.txt").tasks == 19
    assert {"3_1", "3_2"} < jobs.keys()


def test_replayed_log_gives_the_priorities_that_sprio_showed():
    conf = load_slurm_conf(SAMPLES / "slurm.conf", {"normal": 10, "high": 40})
    log, site = load_log(SAMPLES / "sacct.txt", conf.site)
    names = {job.request.id: job.name for job in log.jobs}
    policy, found = Multifactor(conf.priorities, site), {}

    def watched(scene):
        if len(scene.queue) == 12 and not found:
            for job, score in zip(scene.queue, policy.scores(scene), strict=True):
                found[names[job.id]] = -score % 2**32
        return policy(scene)

    drive(play(log.jobs, site, QueueRules("slurm"), policy), watched)
    rows = csv.DictReader((SAMPLES / "sprio.txt").read_text().splitlines(), delimiter="|")
    shown = {row["JOBID"]: int(row["PRIORITY"]) for row in rows}
    # Slurm's periods begin when it starts, not with the log. One period of age is worth 17.
    assert found == pytest.approx(shown, abs=17)


@pytest.mark.parametrize("separator", ["|", ",", ";", "\t"])
def test_other_fields_and_a_spreadsheets_copy_read_alike(tmp_path, separator):
    saved = io.StringIO()
    rows = ["Jobs in March"], HEADER.lower().split("|"), [], ROW.replace("T0", " 0").split("|")
    csv.writer(saved, delimiter=separator).writerows(rows)
    log = read(tmp_path, "\ufeff" + saved.getvalue())
    (job,) = log.jobs
    assert (job.runtime_s, job.request.procs, job.request.memory_bytes) == (86_400, 2048, 8 << 30)
    assert job.request.estimate_s >= 86_400 and "modelled" in log.notes[0]


def test_jobs_that_did_not_run_to_an_end_are_counted(tmp_path):
    log = read(
        tmp_path,
        HEADER,
        ROW,
        "2|2024-03-01T09:00:00|Unknown|Unknown|10:00|1|1|1G|PENDING",
        "3|2024-03-01T09:00:00|None|2024-03-01T09:10:00|10:00|1|1|1G|CANCELLED by 1000",
        "4|2024-03-01T09:00:00|2024-03-01T09:00:00|Unknown|10:00|1|1|1G|RUNNING",
        "5|2024-03-01T09:00:00",
    )
    assert log.skipped == {
        "jobs with no start": 2,
        "jobs with no end": 1,
        "jobs with a row that does not match the header": 1,
    }


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (["JobID|State", "1|FAILED"], ":1: lacks Submit and Elapsed and AllocTRES. Run sacct with"),
        (["JobID   State ", "----- ------- ", "1      FAILED "], "Run it with --parsable2"),
        ([HEADER, ROW.replace("2024-03-01T", "01/03/2024 ")], ":2: '01/03/2024 09:00:30' is not"),
        ([HEADER, ROW.replace("4Gn", "1,5G")], ":2: '1,5G' is no size"),
    ],
)
def test_unusable_output_is_refused_with_the_remedy(tmp_path, lines, problem):
    with pytest.raises(BadInput, match=problem):
        read(tmp_path, *lines)


def at(second):
    return f"2024-03-01T09:{second // 60:02}:{second % 60:02}"


@pytest.mark.parametrize("order", [list, sorted, lambda rows: rows[::-1]])
def test_each_run_of_a_requeued_job_has_its_own_bytes(tmp_path, order):
    rows = []
    for run, state in enumerate(["REQUEUED", "NODE_FAIL", "COMPLETED"]):
        times = f"{at(100 * run)}|{at(100 * run + 5)}|{at(100 * run + 15)}"
        rows += [f"7|{times}|1|{state}|", f"7.batch|{times}|1|FAILED|fs/disk={run + 1}0000000"]
    log = read(tmp_path, "JobID|Submit|Start|End|NCPUS|State|TRESUsageInTot", *order(rows))
    assert [job.io_mb_per_s for job in log.jobs] == [1, 2, 3]


def test_one_id_on_two_clusters_is_two_jobs_and_the_user_is_told(tmp_path):
    rows = (
        f"{name}|7{step}|{at(0)}|00:10|1|fs/disk={size}0000000"
        for step in ("", ".0")
        for name, size in (("east", 1), ("west", 2))
    )
    log = read(tmp_path, "Cluster|JobID|Submit|Elapsed|NCPUS|TRESUsageInTot", *rows)
    assert [job.io_mb_per_s for job in log.jobs] == [1, 2]
    assert "east, west" in log.notes[0]


def test_exclusive_jobs_hold_what_they_got_and_so_run_in_turn(tmp_path):
    rows = (f"{n}|{at(0)}|01:40|billing=1,cpu=1,node=1|32|2" for n in (1, 2))
    log = read(tmp_path, "JobID|Submit|Elapsed|ReqTRES|AllocCPUS|AllocNodes", *rows)
    assert [(job.request.procs, job.request.nodes) for job in log.jobs] == [(32, 2)] * 2
    played = wfxform_json("simulate batch", tmp_path / "jobs.txt", "--procs=32", "--strategy=fcfs")
    assert played["results"][0]["makespan_s"] == 200


def test_time_in_suspension_is_not_runtime(tmp_path):
    log = read(
        tmp_path, "JobID|Submit|Start|End|Suspended|NCPUS", f"1|{at(0)}|{at(0)}|{at(90)}|00:01:00|1"
    )
    assert log.jobs[0].runtime_s == 30


FIELDS = {
    "JobID": "{}",
    "Partition": "main",
    "User": "ada",
    "Submit": at(0),
    "Elapsed": "00:01:40",
    "AllocTRES": "billing=4,cpu=4,mem=1G,node=1",
    "State": "CANCELLED by 0",
}
TEXTS = {"WorkDir": "/data/{}", "JobName": "x{}", "Comment": "x{}", "SubmitLine": "sbatch {}"}


@given(
    order=st.permutations([*FIELDS, "text"]),
    free=st.sampled_from(sorted(TEXTS)),
    delimiter=st.sampled_from(["|", ",", ";", "\t", "^|^", "@@", "\x1f"]),
    words=st.lists(st.sampled_from(["", "gpu", '"', "12", "a b", "/x", "#"]), max_size=4),
    ends_in_delimiter=st.booleans(),
)
def test_a_delimiter_in_any_free_text_moves_no_field(
    order, free, delimiter, words, ends_in_delimiter
):
    def row(number, text):
        cells = FIELDS | {"JobID": str(number), "text": TEXTS[free].format(text)}
        return delimiter.join(cells[name] for name in order)

    header = delimiter.join(free if name == "text" else name for name in order)
    lines = header, row(1, delimiter.join(words)), row(2, "")
    text = "".join(line + delimiter * ends_in_delimiter + "\n" for line in lines)
    log = read_log(Source(Path("jobs"), text.encode()))
    found = [
        (j.name, j.request.queue, j.request.user, j.request.procs, j.runtime_s) for j in log.jobs
    ]
    assert (found, log.skipped) == ([(n, "main", "ada", 4, 100) for n in "12"], {})


@pytest.mark.parametrize("place", range(1, 6))
@pytest.mark.parametrize(
    ("field", "text"), [("WorkDir", "/data/a|b"), ("SubmitLine", "sbatch --wrap a\nb\n\nc")]
)
def test_a_bar_or_line_break_in_a_text_loses_no_job(tmp_path, place, field, text):
    header, row = "JobID Partition Submit Elapsed NCPUS".split(), ["", "gpu", at(0), "01:00", "2"]
    header.insert(place, field)
    row.insert(place, text)
    log = read(tmp_path, "|".join(header), *(number + "|".join(row) for number in "12"))
    assert ([job.request.queue for job in log.jobs], log.skipped) == (["gpu", "gpu"], {})


def test_a_row_that_can_be_cut_in_two_ways_is_counted_not_guessed(tmp_path):
    rows = f"1|{at(0)}|01:00|1|a|b|c|d", f"2|{at(0)}|01:00|1|a|main|d"
    log = read(tmp_path, "JobID|Submit|Elapsed|NCPUS|JobName|Partition|Comment", *rows)
    assert [job.name for job in log.jobs] == ["2"]
    assert "--delimiter" in next(iter(log.skipped))


@pytest.mark.parametrize(
    "text", ['{"meta": {"Slurm": {}}, "jobs": []}', "meta:\n  slurm: 1\njobs:"]
)
def test_json_and_yaml_from_sacct_are_refused_by_name(tmp_path, text):
    (tmp_path / "jobs").write_text(text)
    with pytest.raises(BadInput, match="--json or --yaml"):
        inspect(tmp_path / "jobs")


def test_a_job_script_that_prints_its_id_is_no_log(tmp_path):
    (tmp_path / "job").write_text(
        '#!/bin/sh\n#SBATCH -t 5\necho "JobID: $SLURM_JOBID, User, State"\n'
    )
    assert inspect(tmp_path / "job").kind == "job-script"
