import gzip

import pytest

from wfxform.formats.job_traces import write_job_trace
from wfxform.model.errors import BadInput
from wfxform.sim.job_streams.load import JobChoice, load_workload

ALIBABA = """R2_1,4.0,j_1,1,Terminated,110,150,100.0,0.39
M1,2,j_1,1,Terminated,100,109,100.0,0.3
task_LTQy=,1,j_2,5,Terminated,105,106,,
J3_1_2_Stg7,1,j_1,1,Terminated,150,150,50,0.2
"""
SPAR = (
    "100,j_1,R2_1,40,50,0.3,4\n100,j_1,M1,9,50,0.3,2\n105,j_2,task_A,1,,,1\n100,j_1,J3_1_2,0,,,1\n"
)
FEDSORT = "3 R2_1,M1,J3_1_2 100 40,9,0\n1 M1 105 1\n"
HEADER = "task_name,instance_num,job_name,task_type,status,start_time,end_time,plan_cpu,plan_mem\n"
JOBS = [(100, (40, 9, 0), ((1,), (), (1, 0))), (105, (1,), ((),))]


@pytest.fixture
def read(tmp_path):
    def read(content, **choice):
        (tmp_path / "t").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_workload(tmp_path / "t", JobChoice(**choice))

    return read


def shapes(workload):
    return [(job.arrival_s, job.durations_s, job.parents) for job in workload.jobs]


@pytest.mark.parametrize(
    "content",
    [
        ALIBABA,
        SPAR,
        FEDSORT,
        gzip.compress(SPAR.encode()),
        f"Tasks of day 2\n\n{HEADER}{ALIBABA},,,,,,,,\n".replace("\n", "\r\n").encode("utf-8-sig"),
        (HEADER + ALIBABA).upper().replace(",", ";").encode("utf-16"),
        "".join(",".join(row.split(",")[::-1]) + "\n" for row in (HEADER + ALIBABA).split()),
        SPAR.replace(",", "\t"),
        "# jobs\n" + FEDSORT.replace(",", ", ").replace(" 10", "\t10"),
    ],
    ids=range(9),
)
def test_every_layout_and_way_of_saving_gives_the_same_jobs(read, content):
    workload = read(content, strict=True)
    assert (shapes(workload), workload.skipped) == (JOBS, {})


def test_meghas_own_lines_are_independent_tasks(read):
    assert shapes(read("7.5 2 3.0  2.5  3.5 \n")) == [(7.5, (2.5, 3.5), ((), ()))]


@pytest.mark.parametrize(
    ("clean", "rows", "reason"),
    [
        (ALIBABA, "R2_1,1,j_9,1,Terminated,1,2,,", "a missing parent"),
        (ALIBABA, "R1_2,1,j_9,1,Terminated,1,2,,\nR2_1,1,j_9,1,Terminated,1,2,,", "a cycle"),
        (ALIBABA, "M1,1,j_9,1,Terminated,5,0,,", "a bad duration"),
        (ALIBABA, "M1,1,j_9,1,Terminated,0,691188,,", "a bad duration"),
        (ALIBABA, "M1,1,j_9,1,Failed,1,2,,", "a task that did not finish"),
        (ALIBABA, "M1,1,j_9,1,Termi", "a row that lacks fields"),
        (ALIBABA, "connection lost", "a row that lacks fields"),
        (SPAR, "1,j_9,M1,nan,,,1", "a bad duration"),
        (SPAR, "1,j_9,M1,1,,,many", "a bad instance count"),
        (FEDSORT, "2 M1,R1 1 1,1", "a repeated task"),
        (FEDSORT, "1 R1_1 1 1", "a cycle"),
        (FEDSORT, "3 M1,M2 1 1,1", "a wrong count of tasks"),
        (FEDSORT, "1 M1 soon 1", "a bad arrival time"),
    ],
    ids=lambda text: text[:16],
)
def test_broken_job_is_counted_or_strictly_named(read, clean, rows, reason):
    workload = read(clean + rows)
    assert (shapes(workload), workload.skipped) == (JOBS, {f"jobs with {reason}": 1})
    with pytest.raises(BadInput, match=reason) as caught:
        read(clean + rows, strict=True)
    assert caught.value.line == clean.count("\n") + 1


def test_batch_log_is_not_mistaken_for_meghas_lines(read):
    rows = (f"{job} {job * 5} 0 60 4 9 9 4 100 9 1 1 1 1 1 1 1 -1\n" for job in range(1, 5))
    with pytest.raises(BadInput, match="Standard Workload Format"):
        read("; MaxProcs: 8\n" + "".join(rows))


def test_decimal_comma_is_not_guessed_at(read):
    with pytest.raises(BadInput, match=r"t:1: the number '4,0' has a comma"):
        read(ALIBABA.replace(",", ";").replace(".", ","))


@pytest.mark.parametrize("name", ["out.tr", "out.csv"])
def test_written_jobs_are_read_back(read, tmp_path, name):
    write_job_trace(read(ALIBABA).jobs, tmp_path / name)
    assert shapes(load_workload(tmp_path / name, JobChoice(strict=True))) == JOBS


def test_public_traces_lose_no_row(shared):
    sample = load_workload(shared / "corpus/alibaba/spar_sample_tasks.csv.gz")
    assert (len(sample.jobs), sample.tasks, sample.skipped) == (16_749, 67_634, {})
    megha = load_workload(shared / "corpus/alibaba/megha/YH_2_jobs.tr")
    assert [len(job.tasks) for job in megha.jobs] == [5, 3]
    excerpt = load_workload(shared / "corpus/alibaba/batch_task_excerpt.csv")
    assert (len(excerpt.jobs), excerpt.skipped) == (2, {"jobs with a missing parent": 3})


def test_workflow_whose_arguments_look_like_a_row_is_still_a_workflow(read):
    job = "- {type: job, id: a, name: t, uses: [], arguments: [x, M1, 1, j, failed, 1, 2, y]}"
    workload = read(f"pegasus: '5.0'\nname: w\njobs:\n{job}\n", unknown_runtime_s=3)
    assert (workload.kind, shapes(workload)) == ("pegasus", [(0, (3,), ((),))])
