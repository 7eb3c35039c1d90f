"""`wfxform run --on` against real HTCondor and Slurm daemons.

An engine takes seconds for every edge, so the scenes of a group are played side by side, when the
first of them is asked for. Each has a test of its own. The workers have 1, 3 and 8 slots, and
within a group a scene that counts on its slots has its workers to itself.
"""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import pytest

from tests.cluster.support import eventually, started
from tests.engines.support import chain_of_streams, job, ran, shell, write_workflow
from wfxform.engines.pegasus.document import read_pegasus
from wfxform.formats.trace import read_trace
from wfxform.scheduling.validity import violations

pytestmark = pytest.mark.timeout(300)
REAL_COMMAND = 'PATH=${PATH#*:} "${0##*/}" "$@"'


class Scene:
    def __init__(self, cluster, name):
        self.folder = cluster.directory / name
        self.folder.mkdir()
        self.cluster = replace(cluster, directory=self.folder)
        self.is_slurm = cluster.engine == "slurm"
        self.dir = self.folder / "run"
        self.workers = ["worker3"]

    def write(self, *jobs, split=(), stream=()):
        self.workflow = write_workflow(self.folder, *jobs)
        if split or stream:
            forced = [*(f"--split={n}" for n in split), *(f"--stream={n}" for n in stream)]
            self.cluster.run("wfxform", "transform", self.workflow, "-o", "early.yml", *forced)
            self.workflow = self.folder / "early.yml"

    def words(self, *options):
        if self.is_slurm:
            others = ",".join(sorted(self.cluster.slots.keys() - self.workers))
            place = ["--on=slurm", f"--site-option=exclude={others}"]
        else:
            allowed = " || ".join(f'Machine == "{worker}"' for worker in self.workers)
            place = ["--on=dagman", f"--site-option=requirements={allowed}"]
        return ["wfxform", "run", self.workflow, "--dir", self.dir, "--json", *place, *options]

    def run(self, *options, status=0):
        return json.loads(self.cluster.run(*self.words(*options), status=status).stdout)

    def run_behind(self, shims, status=0):
        """With scripts of these names before the engine's commands."""
        for name, body in shims.items():
            (self.folder / name).write_text(f"#!/bin/sh\n{body}\n")
            (self.folder / name).chmod(0o755)
        self.cluster.run("sh", "-c", 'PATH=$PWD:$PATH exec "$@"', "-", *self.words(), status=status)

    def begin(self, *options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return self.cluster.popen(*self.words(*options), **pipes)

    def ask(self, command, *options, status=0):
        return self.cluster.wfxform_json(command, self.dir, *options, status=status)

    def awaiting(self, flag):
        """Shell words that wait until the test has made this file."""
        return (
            f"n=0; until [ -e {self.folder}/{flag} ] || [ $((n+=1)) = 1500 ]; do sleep 0.1; done;"
        )

    def await_early_run(self, reducer="R"):
        spool = self.dir / "work/.wfxform" / reducer
        eventually(lambda: (spool / "bell").exists(), "early run")

    def outputs(self):
        return {path.name: path.read_text() for path in (self.dir / "output").iterdir()}

    def trace(self):
        trace = read_trace(self.dir)
        assert violations(trace, read_pegasus(self.workflow).workflow) == []
        assert all(0 < cores <= self.cluster.slots[name] for name, cores in trace.machines.items())
        return trace

    def queued(self, *options):
        """The engine's own list of this scene's jobs."""
        token = (self.dir / ".wfxform-run/submission").readlink().name.partition("-")[2]
        if self.is_slurm:
            names = self.cluster.run("squeue", "-h", "-o", "%j", *options).stdout
        else:
            command = "condor_history" if options else "condor_q"
            names = self.cluster.run(command, "-af", "WfxformRun", "DAGNodeName").stdout
        return [line for line in names.splitlines() if token in line]

    def await_empty_queue(self):
        eventually(lambda: not self.queued(), "empty queue")


def producer(name, before="", **fields):
    return shell(name, f"{before} echo {name} >{name}", keeps=[name], **fields)


def gather(name, parts):
    return job(name, "cat", *parts, reads=parts, writes=[name], stdout=name)


def early_run_is_adopted_and_releases_cost_no_job(scene):
    scene.write(producer("a"), producer("b", scene.awaiting("go")), gather("R", "ab"), split="R")
    with scene.begin() as client:
        scene.await_early_run()
        status = eventually(lambda: (found := scene.ask("status"))["done"] and found, "progress")
        (scene.folder / "go").touch()
        stdout, stderr = client.communicate(timeout=120)
    assert (status["state"], status["total"], status["running"]) == ("running", 3, 1)
    assert (status["done"], status["early_runs"]) == (1, 1)
    assert json.loads(stdout)["adopted"] == ["R"], stdout
    assert "3/3 done" in stderr
    assert scene.outputs() == {"R": "a\nb\n"}
    spans = {span.task: span for span in scene.trace().spans}
    assert spans["b"].start_s < spans["R-start"].blocked[-1][1] <= spans["R-start"].end_s
    assert spans["R-release-2"].start_s == spans["b"].end_s
    scene.await_empty_queue()
    assert len(scene.queued("--states=all")) == 4 + (not scene.is_slurm)


def three_tasks_stream_at_once(scene):
    scene.write(*chain_of_streams(), stream="bc")
    assert scene.run()["adopted"] == ["b", "c"]
    assert scene.outputs() == {"c": "ONE\nTWO\n"}
    spans = {span.task: span for span in scene.trace().spans}
    assert spans["b-start"].blocked and spans["c-start"].blocked


def pool_has_one_slot(scene):
    scene.workers = ["worker1"]
    scene.write(*map(producer, "abcd"), gather("R", "ab"), gather("S", "cd"), split="RS")
    scene.run()
    assert scene.outputs() == {"R": "a\nb\n", "S": "c\nd\n"}
    assert scene.trace().machines == {"worker1": 1}


def more_early_runs_than_slots(scene):
    scene.workers = ["worker2"]
    gathers = [gather(name, "abcd") for name in "RSTU"]
    scene.write(*map(producer, "abc"), producer("d", "sleep 4;"), *gathers, split="RSTU")
    scene.run()
    assert scene.outputs() == dict.fromkeys("RSTU", "a\nb\nc\nd\n")
    spans = scene.trace().spans
    last_producer_s = max(span.start_s for span in spans if span.role == "plain")
    starts_s = [span.start_s for span in spans if span.role == "start"]
    assert starts_s
    # Slurm counts a job as begun a moment before its script is.
    assert min(starts_s) > last_producer_s - 1


def producer_fails_once(scene):
    once = f"[ -e ../failed ] || {{ {scene.awaiting('go')} touch ../failed; echo no >b; exit 3; }};"
    scene.write(producer("a"), producer("b", once), gather("R", "ab"), split="R")
    with scene.begin("--retries=1") as client:
        scene.await_early_run()
        (scene.folder / "go").touch()
        assert json.loads(client.communicate(timeout=120)[0])["adopted"] == ["R"]
    assert scene.outputs() == {"R": "a\nb\n"}
    assert [span.status for span in scene.trace().spans if span.task == "b"] == [3, 0]


def failed_parent_leaves_nothing_pending(scene):
    broken = shell("x", "[ -e ../mended ] || { echo oops >&2; exit 3; }; echo x >x", keeps="x")
    later = shell("b", "cp x b", reads="x", keeps="b")
    scene.write(producer("a"), broken, later, gather("R", "ab"), gather("S", "R"), split="R")
    result = scene.run(status=1)
    assert (result["failed"], result["not_run"]) == (["x"], ["b", "R", "S"])
    assert result["failures"][0]["reason"] == "exited with status 3"
    assert result["failures"][0]["stderr_tail"] == "oops"
    scene.await_empty_queue()
    assert scene.ask("status", status=1)["state"] == "failed"
    (scene.dir / "mended").touch()
    assert scene.run()["reused"] == ["a"]
    assert scene.outputs() == {"R": "a\nx\n", "S": "a\nx\n"}
    scene.trace()


def names_and_arguments_stay_text(scene):
    scene.dir = scene.folder / 'a run\'s "dir" #1; é'
    words = ["$(touch x)", "`id`", "$$(Name)", "a'b\"c", "%j", "\nqueue 9\n#SBATCH -H", "", "\\"]
    profiles = {"env": {"ODD": "$(a) 'b'\n;"}}
    script = 'printf "[%s]" "$ODD" "$@"'
    name = "out $(x) 'y'%j"
    uses = {"writes": [name], "stdout": name, "profiles": profiles}
    scene.write(job("queue", "sh", "-c", script, "-", *words, **uses))
    scene.run()
    assert scene.outputs() == {name: "".join(f"[{w}]" for w in (profiles["env"]["ODD"], *words))}


def reducer_works_in_tmp(scene):
    """Under HTCondor the start and the finish each have a /tmp of their own."""
    script = "t=$(mktemp) && cat a b >$t && cat $t >R && rm $t"
    seen = f"[ -e {scene.cluster.state}/hosts ] && echo shared >tmp || echo private >tmp"
    jobs = producer("a"), producer("b", scene.awaiting("go")), shell("tmp", seen, writes=["tmp"])
    scene.write(*jobs, shell("R", script, reads="ab", writes="R"), split="R")
    with scene.begin() as client:
        scene.await_early_run()
        (scene.folder / "go").touch()
        stdout = client.communicate(timeout=120)[0]
    assert json.loads(stdout)["adopted"] == ["R"], stdout
    assert scene.outputs() == {"R": "a\nb\n", "tmp": "shared\n" if scene.is_slurm else "private\n"}


def script_and_result_are_edited_between_runs(scene):
    script = scene.folder / "step.sh"
    script.write_text("echo old")
    scene.write(job("j", "sh", str(script), writes="o", stdout="o"), gather("k", "o"))
    scene.run("--detach")
    eventually((scene.dir / "output/k").exists, "result")
    scene.await_empty_queue()
    script.write_text("echo new")
    (scene.dir / "output/k").write_text("edited")
    scene.run()
    assert scene.outputs() == {"o": "new\n", "k": "new\n"}
    assert (scene.dir / "set-aside/1/output/k").read_text() == "edited"
    assert scene.run()["reused"] == ["j", "k"]
    scene.run("--detach")
    script.write_text("echo newest")
    scene.run()
    assert scene.outputs()["k"] == "newest\n"


def worker_with_the_early_run_is_killed(scene):
    scene.workers = ["worker1", "worker2"]
    wide = producer("b", scene.awaiting("go"), profiles={"pegasus": {"cores": 3}})
    scene.write(producer("a"), wide, gather("R", "ab"), split="R")
    with scene.begin() as client:
        scene.await_early_run()
        eventually((scene.dir / "work/a").exists, "first input")
        scene.cluster.kill("worker1")
        (scene.folder / "go").touch()
        result = json.loads(client.communicate(timeout=150)[0])
    assert (client.returncode, result["adopted"]) == (0, [])
    assert scene.outputs() == {"R": "a\nb\n"}
    (start,) = (span for span in scene.trace().spans if span.role == "start")
    assert (start.machine, start.status) == ("worker1", -signal.SIGKILL)


def run_is_cancelled_and_resumed(scene):
    half = f"echo half >b; trap 'exit 0' TERM; {scene.awaiting('go')}"
    scene.write(producer("a"), producer("b", half), gather("R", "ab"), split="R")
    with scene.begin() as client:
        scene.await_early_run()
        eventually(lambda: scene.ask("status")["done"], "finished task")
        cancelled = scene.ask("cancel")
        assert "cancelled" in json.loads(client.communicate(timeout=120)[0])["error"]
    assert (client.returncode, cancelled["state"], cancelled["done"]) == (1, "cancelled", 1)
    scene.await_empty_queue()
    assert (scene.outputs(), os.listdir(scene.dir / "work/.wfxform/R")) == ({}, ["outcome"])
    with scene.begin() as client:
        scene.await_early_run()
        (scene.folder / "go").touch()
        result = json.loads(client.communicate(timeout=120)[0])
    assert (result["reused"], result["adopted"]) == (["a"], ["R"])
    assert scene.outputs() == {"R": "a\nb\n"}
    assert ran(scene.trace()) == ["b", "R"]


def client_is_killed_and_comes_back(scene):
    scene.write(producer("a", f"echo >>../count; {scene.awaiting('go')}"), gather("R", "a"))
    with scene.begin() as client:
        eventually((scene.dir / "count").exists, "running task")
        client.kill()
    assert "wfxform cancel" in scene.run("--retries=1", status=2)["error"]
    local = scene.cluster.wfxform_json("run", scene.workflow, "--dir", scene.dir, status=2)
    assert "wfxform cancel" in local["error"]
    with scene.begin() as client:
        client.stderr.readline()
        (scene.folder / "go").touch()
        assert json.loads(client.communicate(timeout=120)[0])["reused"] == []
    assert ((scene.dir / "count").read_text(), scene.outputs()) == ("\n", {"R": "a\n"})


def detached_run_ends_with_no_client(scene):
    scene.write(producer("a"), gather("R", "a"))
    assert scene.run("--detach", "--cleanup")["state"] in ("running", "succeeded")
    scene.await_empty_queue()
    assert scene.outputs() == {"R": "a\n"}
    subprocess.run(["chmod", "-R", "a-w", scene.dir], check=True)
    assert scene.ask("status")["state"] == "succeeded"
    assert not (scene.dir / "trace.json").exists()
    subprocess.run(["chmod", "-R", "u+w", scene.dir], check=True)
    assert scene.ask("status")["state"] == "succeeded"
    assert (ran(scene.trace()), list((scene.dir / "work").iterdir())) == (["a", "R"], [])
    local = scene.cluster.wfxform_json("run", scene.workflow, "--dir", scene.dir)
    assert local["reused"] == ["a", "R"]
    assert violations(read_trace(scene.dir)) == []


def controller_accepts_jobs_but_its_answers_are_lost(scene):
    scene.write(producer("a", "echo >>../count;"), gather("R", "a"))
    submit, poll = ("sbatch", "squeue") if scene.is_slurm else ("condor_submit", "condor_q")
    fault = "Socket timed out on send/recv operation" if scene.is_slurm else "Failed to connect"
    fail = f"echo '{fault}' >&2; exit 1"
    shims = {
        submit: f'{REAL_COMMAND}; [ "$1" != -dry-run ] || exit 0; {fail}',
        poll: f'if mkdir "$0.busy" 2>/dev/null; then {fail}; fi; {REAL_COMMAND}',
    }
    scene.run_behind(shims)
    assert (scene.folder / f"{poll}.busy").exists()
    assert ((scene.dir / "count").read_text(), scene.outputs()) == ("\n", {"R": "a\n"})
    scene.await_empty_queue()
    assert len(scene.queued("--states=all")) == 2 + (not scene.is_slurm)


def site_options_reach_the_job_or_are_refused(scene):
    shown = 'echo $SLURM_JOB_ACCOUNT >a; grep -i "^Project\\|^Colour" ${_CONDOR_JOB_AD:-/dev/null}'
    profiles = {"condor": {"+Colour": '"red"', "universe": "local"}}
    scene.write(shell("a", f"{shown} | sort -f >>a", writes="a", profiles=profiles))
    bad, good = ("partition=none", "-A astro") if scene.is_slurm else ("rank=((", '+Project="x"')
    refusal = scene.run(f"--site-option={bad}", status=2)["error"]
    assert ("Invalid partition" if scene.is_slurm else "Parse error") in refusal
    scene.run(f"--site-option={good}")
    expected = "astro\n" if scene.is_slurm else '\ncolour = "red"\nproject = "x"\n'
    assert scene.outputs()["a"].lower() == expected


def client_is_killed_while_it_submits(scene):
    scene.write(producer("a", "echo >>../count;"), producer("b"), gather("R", "ab"), split="R")
    submit = "sbatch" if scene.is_slurm else "condor_submit"
    scene.run_behind({submit: f'{REAL_COMMAND}; [ "$1" = -dry-run ] || kill -KILL $PPID'}, None)
    if scene.is_slurm:
        assert scene.ask("status", status=1)["state"] == "interrupted"
    assert scene.ask("status", "--wait")["state"] == "succeeded"
    assert ((scene.dir / "count").read_text(), scene.outputs()) == ("\n", {"R": "a\nb\n"})


def engine_drops_a_producer_before_it_begins(scene):
    held = {"condor": {"requirements": "false", "periodic_hold": "true"}}
    scene.write(producer("a"), producer("b", profiles=held), gather("R", "ab"), split="R")
    with scene.begin(*["--site-option=begin=now+1hour"] * scene.is_slurm) as client:
        if scene.is_slurm:
            next(line for line in client.stderr if "queued: BeginTime" in line)
            for name in scene.queued():
                if name.endswith(("-a", "-b")):
                    scene.cluster.run("scancel", f"--name={name}")
        result = json.loads(client.communicate(timeout=120)[0])
    assert (result["failed"][-1], result["not_run"]) == ("b", ["R"])
    assert ("CANCELLED" if scene.is_slurm else "PeriodicHold") in result["failures"][-1]["reason"]
    scene.await_empty_queue()


SLOTS_AND_FAILURES = (
    early_run_is_adopted_and_releases_cost_no_job,
    three_tasks_stream_at_once,
    pool_has_one_slot,
    more_early_runs_than_slots,
    producer_fails_once,
    failed_parent_leaves_nothing_pending,
    names_and_arguments_stay_text,
    reducer_works_in_tmp,
    script_and_result_are_edited_between_runs,
)
LOSSES = (
    worker_with_the_early_run_is_killed,
    run_is_cancelled_and_resumed,
    client_is_killed_and_comes_back,
    detached_run_ends_with_no_client,
    controller_accepts_jobs_but_its_answers_are_lost,
    site_options_reach_the_job_or_are_refused,
    client_is_killed_while_it_submits,
    engine_drops_a_producer_before_it_begins,
)


@pytest.fixture(scope="module")
def played(request, mini_clusters):
    """Plays those scenes of a group that this session has selected, once on each engine."""
    items = (item for item in request.session.items if item.path == request.path)
    selected = [item.callspec.params for item in items if hasattr(item, "callspec")]

    @cache
    def play(engine, group):
        scenes = [scene for scene in group if {"engine": engine, "scene": scene} in selected]
        with mini_clusters(engine).borrowed() as cluster, ThreadPoolExecutor(len(scenes)) as pool:
            return {scene: pool.submit(scene, Scene(cluster, scene.__name__)) for scene in scenes}

    return play


@pytest.mark.parametrize("scene", SLOTS_AND_FAILURES + LOSSES)
@pytest.mark.parametrize("engine", ["condor", "slurm"])
def test_scene(played, engine, scene):
    played(engine, LOSSES if scene in LOSSES else SLOTS_AND_FAILURES)[scene].result()


SMALL_ARRAYS = """
from wfxform.engines.slurm import arrays
arrays._FEWEST_FOR_ARRAYS = arrays._FEWEST_FOR_MERGING = arrays._NARROWEST_MERGED_LEVEL = 0
from wfxform.__main__ import main
raise SystemExit(main())
"""


def test_an_early_run_does_not_wait_for_slurms_periodic_pass():
    rarely = "SchedulerParameters=batch_sched_delay=0,sched_interval=3600,bf_interval=-1"
    with started("slurm", slots=(1, 1, 3), config=rarely) as slurm:
        for name, slurm_jobs in (("single", 5), ("arrays", 4)):
            scene = Scene(slurm, name)
            jobs = [producer(last, scene.awaiting("go"), reads="a") for last in "bc"]
            scene.write(producer("a", scene.awaiting("sent")), *jobs, gather("R", "bc"), split="R")
            program, *words = scene.words("--detach")
            program = ["python", "-c", SMALL_ARRAYS] if name == "arrays" else [program]
            with slurm.popen(*program, *words) as client:
                assert client.wait(120) == 0
            (scene.folder / "sent").touch()
            scene.await_early_run()
            (scene.folder / "go").touch()
            assert scene.run()["adopted"] == ["R"]
            assert scene.outputs() == {"R": "b\nc\n"}
            assert len(set(scene.queued("--states=all"))) == slurm_jobs


def test_job_arrays_give_the_same_results_retries_and_failures(slurm):
    scene = Scene(slurm, "arrays")
    once = "mkdir ../failed && exit 3;"
    jobs = [producer("a", 'echo "$SLURM_ARRAY_TASK_ID" >../index;'), producer("b", once)]
    jobs += [producer("c", scene.awaiting("go")), producer("d", "[ -e ../mended ] || exit 4;")]
    jobs += [gather("R", "ab"), gather("S", "cd"), gather("T", "ac"), gather("U", "R")]
    scene.write(*jobs, split="RST")
    words = ["python", "-c", SMALL_ARRAYS, *scene.words("--retries=1")[1:]]
    with slurm.popen(*words, stdout=subprocess.PIPE) as client:
        scene.await_early_run("T")
        (scene.folder / "go").touch()
        result = json.loads(client.communicate(timeout=120)[0])
    assert (result["failed"], result["not_run"]) == (["d"], ["S"])
    assert "T" in result["adopted"]
    assert scene.outputs() == {"R": "a\nb\n", "T": "a\nc\n", "U": "a\nb\n"}
    assert [span.status for span in scene.trace().spans if span.task == "b"] == [3, 0]
    assert (scene.dir / "index").read_text() == "\n"
    assert len(set(scene.queued("--states=all"))) == 4
    scene.await_empty_queue()
