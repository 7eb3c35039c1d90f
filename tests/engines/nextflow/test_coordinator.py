"""The coordinator's decisions. A stand-in for the plugin writes the tasks, and submits nothing."""

import os
import time
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.cluster.support import eventually
from tests.engines.nextflow.test_start_and_finish import RUNNER
from wfxform.engines.nextflow import coordinator, cpu_load, planning
from wfxform.engines.nextflow.forecast import Input, ReducerForecast, Settings, Update
from wfxform.engines.nextflow.outcomes import read_outcomes
from wfxform.model.plan import BUSY
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory
from wfxform_wrapper.protocol.spool import Outcome, Spool
from wfxform_wrapper.protocol.usage import EarlyUsage


class Plugin:
    def __init__(self, root, executor="grid", split=(), **more):
        self.root, self.executor = root, executor
        self.jobs, self.submitted, self.header = set(), [], "\n#SBATCH -J x"
        own = str(root / "own")
        settings = Settings(
            own, own, "run", str(root), command_prefix(), 2, 60, list(split), **more
        )
        self.coordinator = coordinator.Coordinator(settings, self.obey)

    def obey(self, verb, directory, forecast=None, hook=""):
        if verb == "write":
            task, self.hook = self.forecasts[forecast], hook
            links = "\n".join(f"    ln -s {each.source} {each.name}" for each in task.inputs)
            fields = {"header": self.header, "name": task.name, "before": "", "links": links}
            Path(directory, ".command.run").write_text(RUNNER.format(directory=directory, **fields))
            Path(directory, ".command.sh").write_text(f"#!/bin/bash -ue\n{task.script}\n")
        elif verb == "submit":
            self.jobs.add(directory)
            self.submitted.append(Path(directory, ".command.run").read_text())
        else:
            self.jobs.remove(directory)

    def producer(self, letter):
        return self.root / (letter * 2) / (letter * 30)

    def task(self, producers, script="cat {}", code="code", **fields):
        """A capital is a producer that has succeeded, and one followed by ? has not begun."""
        inputs = []
        for word in producers.split():
            directory = self.producer(word[0].lower())
            directory.mkdir(parents=True, exist_ok=True)
            source = directory / f"{word[0].lower()}.txt"
            for path in [directory / ".command.begin"] * ("?" not in word) + [source]:
                path.exists() or path.touch()
            inputs.append(Input(source.name, str(source), word.isupper()))
        script = script.format(" ".join(each.name for each in inputs))
        sources = [each.source for each in inputs]
        return ReducerForecast(
            "R", "R", code, script, self.executor, False, inputs, sources, **fields
        )

    def foresee(self, *tasks):
        self.forecasts = list(tasks)
        self.coordinator.update(Update(self.forecasts))
        return len(self.jobs)

    def end(self, task):
        self.coordinator.update(Update([], [task]))
        return read_outcomes(self.root / "own" / "outcomes.json")[-1].reason


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setattr(coordinator, "_DOUBT_S", -1)
    return Plugin(tmp_path)


def test_a_batch_job_exists_only_while_every_missing_producer_runs(plugin):
    assert plugin.foresee(plugin.task("a b c?")) == 0
    assert plugin.foresee(plugin.task("A b c?")) == 0
    assert plugin.foresee(plugin.task("A B c")) == 1
    assert "#SBATCH -J x\n#SBATCH --job-name=wfxform-early\n#SBATCH --mail-" in plugin.submitted[0]
    (plugin.producer("c") / ".command.begin").unlink()  # It is retried, and waits in the queue.
    assert plugin.foresee(plugin.task("A B c?")) == 0


# After so long, two full cores have an allowance for one early run and not for two.
ONE_EARLY_RUN_S = 35


@pytest.fixture
def two_full_cores(monkeypatch):
    monkeypatch.setattr(planning, "available_cores", lambda: 2)
    monkeypatch.setattr(cpu_load, "_idle_s", lambda: 0.0)


@pytest.mark.parametrize(
    ("settings", "queued", "jobs"),
    [
        ({}, 0, 3),
        ({}, 1, 3),  # That is its own producer.
        ({}, 2, 0),
        ({"elapsed": ONE_EARLY_RUN_S}, 2, 1),
        ({"split": ["R"]}, 2, 3),
        ({"planned": ["R"], "plan_for": 600}, 2, 3),
        ({"planned": ["R"], "plan_for": 0}, 2, 0),
        ({"kept": ["R"], "plan_for": 600}, 0, 0),
        ({"kept": ["R"], "plan_for": 600, "elapsed": 600}, 0, 3),
        ({"kept": ["OTHER"], "plan_for": 600}, 0, 3),
    ],
)
def test_the_plan_decides_while_it_holds_and_otherwise_waiting_tasks_limit_the_early_runs(
    tmp_path, monkeypatch, two_full_cores, settings, queued, jobs
):
    monkeypatch.setattr(coordinator.Coordinator, "_all_have_slots", lambda *_: True)
    plugin = Plugin(tmp_path, **settings)
    tasks = [plugin.task(producers, queued=queued) for producers in ("A b?", "C d?", "E f?")]
    assert plugin.foresee(*tasks) == jobs


@pytest.mark.parametrize(("later_s", "idle_s", "jobs"), [(1, 0.1, 1), (1, 900, 3), (100, 0, 3)])
def test_an_idle_core_or_a_long_run_allows_more_early_runs_beside_waiting_tasks(
    two_full_cores, tmp_path, monkeypatch, later_s, idle_s, jobs
):
    plugin = Plugin(tmp_path, elapsed=ONE_EARLY_RUN_S)
    now_s = time.monotonic()
    monkeypatch.setattr(time, "monotonic", lambda: now_s)
    tasks = [plugin.task(producers, queued=9) for producers in ("A b", "C d", "E f")]
    assert plugin.foresee(*tasks) == 1
    now_s += later_s
    monkeypatch.setattr(cpu_load, "_idle_s", lambda: idle_s)
    assert plugin.foresee(*tasks) == jobs


@pytest.mark.parametrize(
    ("settings", "first", "queued", "may_rest"),
    [
        ({}, "A B", 9, True),
        ({}, "A b", 9, False),  # Only a forecast releases its last input.
        ({}, "A B", 0, False),
        ({"split": ["OTHER"]}, "A B", 9, False),
        ({"planned": ["OTHER"], "plan_for": 600}, "A B", 9, False),
    ],
)
def test_forecasts_may_rest_only_while_full_cores_allow_no_use_of_them(
    two_full_cores, tmp_path, settings, first, queued, may_rest
):
    plugin = Plugin(tmp_path, elapsed=ONE_EARLY_RUN_S, **settings)
    assert plugin.foresee(plugin.task("A b", queued=9)) == 1
    plugin.foresee(plugin.task(first, queued=queued), plugin.task("C d", queued=queued))
    assert plugin.coordinator.may_rest() == may_rest


def test_a_rest_starts_nothing_by_old_forecasts_and_is_the_reason_of_those_that_it_missed(
    two_full_cores, tmp_path, monkeypatch
):
    plugin = Plugin(tmp_path, elapsed=ONE_EARLY_RUN_S)
    plugin.foresee(plugin.task("A b", queued=9))
    assert plugin.foresee(plugin.task("A B", queued=9), plugin.task("C d", queued=9)) == 1
    monkeypatch.setattr(planning, "_DELAY_SHARE", 1)
    plugin.coordinator.update(Update(is_resting=True))
    assert len(plugin.jobs) == 1
    assert plugin.end(plugin.task("E F")) == BUSY
    assert "could not begin before" in plugin.end(replace(plugin.task("E F"), process="OTHER"))


def test_a_reducer_that_was_crowded_out_starts_once_there_is_room_without_a_new_forecast(
    two_full_cores, tmp_path, monkeypatch
):
    plugin = Plugin(tmp_path, elapsed=ONE_EARLY_RUN_S)
    plugin.foresee(plugin.task("A b", queued=9))
    assert plugin.foresee(plugin.task("A B", queued=9), plugin.task("C d", queued=9)) == 1
    monkeypatch.setattr(planning, "_DELAY_SHARE", 1)
    plugin.coordinator.update(Update())
    assert len(plugin.jobs) == 2
    assert "could not begin before" in plugin.end(plugin.task("E F"))


@pytest.mark.parametrize(("planned", "jobs"), [([], 0), (["R"], 1)])
def test_a_planned_process_is_not_weighed_again_by_the_simple_rule(tmp_path, planned, jobs):
    plugin = Plugin(tmp_path, planned=planned, plan_for=600)
    plugin.end(plugin.task("A B", runtime_s=0.01))
    assert plugin.foresee(plugin.task("C d")) == jobs


def test_another_order_starts_it_again_and_the_last_producer_always_may(plugin):
    orders = ["A b c d", "A c b d", "A b d c", "A d c b", "A d b c", "A c d b"]
    assert [plugin.foresee(plugin.task(order)) for order in orders] == [1, 1, 1, 1, 0, 0]
    assert plugin.foresee(plugin.task("A D C b")) == 1
    assert len(plugin.submitted) == 5
    assert "in another order" in plugin.end(plugin.task("A D B C"))
    assert not plugin.jobs


@pytest.mark.parametrize(
    ("has_hook", "log", "taking_s", "jobs"),
    [(True, "out", -1, 0), (True, "out", 99, 1), (True, "log", -1, 1), (False, "log", 99, 0)],
)
def test_an_early_run_does_not_go_on_beside_a_task_that_runs_without_it(
    plugin, monkeypatch, has_hook, log, taking_s, jobs
):
    """There is no .command.out while a task stages its inputs, nor under `scratch`."""
    monkeypatch.setattr(coordinator, "_TAKING_S", taking_s)
    real = replace(plugin.task("A B", directory=str(plugin.root)), is_real=True)
    assert [plugin.foresee(plugin.task("A b")), plugin.foresee(real)] == [1, 1]
    for name, text in (("run", plugin.hook * has_hook), ("begin", ""), (log, "")):
        (plugin.root / f".command.{name}").write_text(text)
    assert plugin.foresee(real) == jobs
    assert plugin.end(real) == "its task ran without it"


def test_a_forecast_that_is_gone_for_a_moment_does_not_end_the_early_run(plugin, monkeypatch):
    monkeypatch.setattr(coordinator, "_DOUBT_S", 1000)
    assert [plugin.foresee(plugin.task("A b")), plugin.foresee()] == [1, 1]
    monkeypatch.setattr(coordinator, "_DOUBT_S", -1)
    assert plugin.foresee() == 0


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("samtools merge \\\n  -o all.bam {}", "by the catalogue's profile of samtools"),
        ("cat {} > $PWD/all", "depends on where its directory is"),
    ],
)
def test_a_reducer_that_cannot_gain_gets_no_job(plugin, script, reason):
    assert plugin.foresee(plugin.task("A b", script)) == 0
    assert reason in plugin.end(plugin.task("A B", script))


@pytest.mark.parametrize(
    ("option", "jobs"), [("#$ -m e", 0), ("#PBS -m abe", 0), ("#BSUB -N", 0), ("#PBS -m n", 1)]
)
def test_an_early_run_sends_no_mail(plugin, option, jobs):
    plugin.header = f"\n{option}"
    assert plugin.foresee(plugin.task("A b")) == jobs


def test_split_overrides_the_catalogue(tmp_path):
    plugin = Plugin(tmp_path, split=["R"])
    assert plugin.foresee(plugin.task("A b", "sort -m {}")) == 1


def test_a_collection_that_goes_to_many_tasks_gets_no_job(plugin):
    assert plugin.foresee(*(plugin.task("A b", f"cat {{}} > {n}") for n in "xy")) == 0


def test_a_reducer_of_another_executor_is_never_run_on_the_head_node(tmp_path):
    plugin = Plugin(tmp_path, "k8s")
    plugin.foresee(plugin.task("A b"))
    assert not plugin.coordinator.is_busy()
    assert "neither local nor a batch system" in plugin.end(plugin.task("A B"))


def test_a_process_whose_result_held_its_path_is_not_started_early_again(plugin, tmp_path):
    reason = 'the path of its directory is in its output "out"'
    plugin.foresee(plugin.task("A b"))
    [spool] = tmp_path.glob("wf/run.*/*/spool")
    Spool(spool).close(Outcome(False, None, reason, 0))
    assert plugin.end(plugin.task("A B")) == reason
    later = Plugin(tmp_path)
    assert later.foresee(later.task("C d")) == 0
    assert later.foresee(later.task("E f", code="mended")) == 1


def adopted(plugin, usage):
    """Ends the early run that is under way."""
    [home] = plugin.root.glob("wf/run.*/*")
    EarlyDirectory(str(home.parent), home.name).take(str(plugin.root))
    Spool(home / "spool").close(Outcome(True, "ptrace", "", 0, usage))
    return plugin.end(plugin.task("A B", directory=str(plugin.root))) == ""


@pytest.mark.parametrize(("in_container", "paying_bytes"), [(False, 2400), (True, 4000)])
def test_a_quick_tool_starts_early_again_only_on_enough_data(tmp_path, in_container, paying_bytes):
    """Half of its 0.05 s for 200 bytes overlaps. A split costs 0.56 s, and 0.95 s in containers."""
    plugin = Plugin(tmp_path, uses_containers=in_container)
    plugin.foresee(plugin.task("A b", "tool {}"))
    later = [plugin.task("C d", "tool {}"), plugin.task("E f", "tool {}")]
    for letter, size in {"a": 100, "b": 100, "c": 0.8 * paying_bytes, "e": paying_bytes}.items():
        (plugin.producer(letter) / f"{letter}.txt").write_bytes(bytes(int(size)))
    assert adopted(plugin, EarlyUsage(0, 0.05, 0.01, 1, ()))
    assert [plugin.foresee(task) for task in later] == [0, 1]
    assert "could overlap its producers" in plugin.end(plugin.task("C D"))


@pytest.mark.parametrize(("runtime_s", "jobs"), [(0.01, 0), (5, 1)])
def test_the_time_of_a_task_that_ran_plainly_counts_in_the_next_run(tmp_path, runtime_s, jobs):
    first = Plugin(tmp_path)
    first.end(first.task("A B", "tool {}", runtime_s=runtime_s))
    second = Plugin(tmp_path)
    assert second.foresee(second.task("C d", "tool {}")) == jobs


@pytest.mark.parametrize(
    ("wait", "ends", "jobs"),
    [((1, 20), (0, 19), 0), ((9, 28), (0, 27), 1), ((1, 20), (19, 0), 1), ((1, 20), (0, 25), 1)],
    ids=["works last", "works first", "given in reverse", "lags behind"],
)
def test_a_tool_that_needs_all_its_files_first_is_not_started_early_again(plugin, wait, ends, jobs):
    plugin.foresee(plugin.task("A b", "tool {}"))
    for letter, moment in zip("ab", ends, strict=True):
        (plugin.producer(letter) / ".exitcode").touch()
        os.utime(plugin.producer(letter) / ".exitcode", (moment, moment))
    assert adopted(plugin, EarlyUsage(0, 29, 10, 1, (wait,)))
    assert plugin.foresee(plugin.task("C d", "tool {}")) == jobs


@pytest.mark.parametrize(("producer_s", "lead_s"), [(10, 30), (800, 1030)])
def test_the_tools_clock_leads_by_the_time_that_the_other_producers_should_need(
    tmp_path, producer_s, lead_s
):
    plugin, began = Plugin(tmp_path, "local"), time.time()
    task = plugin.task("A b", "date +%s >now; cat {}")
    for name, moment in (".command.begin", 0), (".exitcode", producer_s):
        (plugin.producer("a") / name).touch()
        os.utime(plugin.producer("a") / name, (moment, moment))

    def printed():
        return "".join(path.read_text() for path in (tmp_path / "wf").rglob("now"))

    try:
        plugin.foresee(task)
        eventually(printed, "the tool's date")
        assert int(printed()) - time.time() - 2 <= lead_s <= int(printed()) - began + 2
    finally:
        plugin.coordinator.close()
    assert not list((tmp_path / "wf").iterdir())
