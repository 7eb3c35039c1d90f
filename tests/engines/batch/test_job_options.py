"""Site options as users type them, and a task's own needs beside them."""

import pytest

from tests.engines.batch.support import Submitted
from tests.engines.support import shell, write_workflow
from wfxform.engines.batch.plan import BatchJob
from wfxform.engines.dagman.job_options import submit_commands
from wfxform.engines.dagman.scheduler import dag_files
from wfxform.engines.slurm.job_options import sbatch_options, slurm_site_options
from wfxform.model.errors import BadInput

JOB = BatchJob(task="a", name="tool")


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("partition=long", "--partition=long"),
        ("--partition=long", "--partition=long"),
        ("--partition long", "--partition=long"),
        (" Partition = long\r\n", "--partition=long"),
        ("-p long", "-plong"),
        ("-plong", "-plong"),
        ("exclusive", "--exclusive"),
        ("constraint=a&b|[c*2]", "--constraint=a&b|[c*2]"),
        ("comment=two words; $(x)", "--comment=two words; $(x)"),
    ],
)
def test_a_slurm_option_is_one_word_however_it_is_typed(typed, word):
    assert slurm_site_options([typed]) == [word]


@pytest.mark.parametrize(
    "typed", ["", "=x", "a=b\nc=d", "--array=1-9", "Array=1-9", "-J mine", "wrap=true", "--wait"]
)
def test_a_slurm_option_that_would_break_the_run_is_refused(typed):
    with pytest.raises(BadInput, match="site option"):
        slurm_site_options([typed])


@pytest.mark.parametrize(
    "typed", ["queue 9", "Executable=x", "rank", "rank=1\\", "-p x", "a=1\nb=2"]
)
def test_a_submit_command_that_would_break_the_run_is_refused(typed):
    with pytest.raises(BadInput, match="site option"):
        submit_commands(JOB, [typed])


def test_a_tasks_needs_come_after_the_sites_defaults():
    job = BatchJob(task="a", name="tool", cores=4, memory_bytes=2**30 + 1)
    assert sbatch_options(job, ["mem=1G"])[-3:] == ["--mem=1G", "--cpus-per-task=4", "--mem=1025M"]
    assert "--mem=1025M" not in sbatch_options(job, ["mem-per-cpu=1G"])  # sbatch refuses the two.
    commands = submit_commands(job, ["request_memory=5"])
    assert (commands["request_cpus"], commands["request_memory"]) == ("4", "1025")


def test_a_start_ranks_below_the_other_jobs_whatever_their_niceness():
    assert "--nice=600" in sbatch_options(BatchJob(task="a", name="a", role="start"), ["nice=500"])


def test_the_sites_requirements_and_the_tasks_both_hold():
    job = BatchJob(task="a", name="tool", condor=(("requirements", "B || C"), ("rank", "Mips")))
    commands = submit_commands(job, ["Requirements = A"])
    assert (commands["requirements"], commands["rank"]) == ("(A) && (B || C)", "Mips")


@pytest.mark.parametrize("profile", [("rank", "1\nqueue 9"), ("rank", "1 \\"), ("a\nqueue", "9")])
def test_a_profile_cannot_add_lines_to_a_submit_file(profile):
    with pytest.raises(BadInput, match="job a has the HTCondor command"):
        submit_commands(BatchJob(task="a", name="tool", condor=(profile,)), [])


def test_a_reducers_profiles_reach_its_submit_file_and_its_starts(tmp_path):
    gather = shell("R", "cat a b", reads="ab", profiles={"condor": {"rank": "Mips"}})
    path = write_workflow(tmp_path, shell("a", ":", keeps="a"), shell("b", ":", keeps="b"), gather)
    files = dag_files(Submitted(path, split="R", on="dagman").submission)
    nodes = [line.split()[1:] for line in files["workflow.dag"].splitlines() if line[:3] == "JOB"]
    assert [node for node, kind in nodes if "rank = Mips\n" in files[kind]] == [
        "n2_R",
        "n3_R-start",
    ]
    assert len({kind for _, kind in nodes}) == 3
