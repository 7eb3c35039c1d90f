"""Guessing a reducer's command, without Nextflow."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wfxform_wrapper.engines.nextflow.forecast import (
    Producer,
    TaskForecast,
    read_forecasts,
    write_forecast,
)
from wfxform_wrapper.engines.nextflow.log import Event, parse_event
from wfxform_wrapper.engines.nextflow.producers import ProducerWatch, recognise
from wfxform_wrapper.engines.nextflow.task_files import TaskFiles


def paired_reads(order, name="CAT (s)", producer="TRIM ({})"):
    """As Nextflow would stage two mates from each producer into numbered folders."""
    producers = tuple(
        Producer(
            producer.format(n),
            tuple((f"{n}_{m}.fq", f"in{2 * place + m}/{n}_{m}.fq") for m in (1, 2)),
        )
        for place, n in enumerate(order)
    )
    lines = (f"cat {' '.join(p.files[m][1] for p in producers)} >{m}.fq" for m in (0, 1))
    return TaskForecast(TaskFiles(name, "", "\n".join(lines), ()), producers, "symlink")


@given(st.permutations(range(12)), st.permutations(range(12)))
def test_the_guess_for_another_order_is_the_command_of_that_order(before, now):
    guess = paired_reads(before).guess([before.index(n) for n in now])
    assert guess.script == paired_reads(now).task.script
    assert guess.names() == paired_reads(now).guess().names()


@pytest.mark.parametrize("template", ["cat {} {} > out", "tool --first={} I={}"])
@pytest.mark.parametrize(
    ("name", "spelt"), [("a b{}", r"a\ b{}"), ("k={}", "k={}"), ("it's({})", r"it\'s\({}\)")]
)
def test_a_name_that_nextflow_escapes_or_that_looks_like_an_option_moves_whole(
    template, name, spelt
):
    producers = tuple(Producer(f"P ({n})", ((name.format(n),) * 2,)) for n in (0, 1))
    script = template.format(spelt.format(0), spelt.format(1))
    guess = TaskForecast(TaskFiles("G", "", script, ()), producers, "symlink").guess([1])
    assert guess.script == template.format(spelt.format(1), spelt.format(0))


def test_an_unsure_order_waits_until_every_missing_producer_runs():
    watch = ProducerWatch(paired_reads("abc"), by_completion=True)
    assert not watch.is_due()
    watch.arrive(0, "somewhere")
    assert watch.is_due()
    assert watch.awaits_slots()
    assert not watch.all_have_slots(["TRIM (b)", "TRIM (z)"])
    assert watch.all_have_slots(["TRIM (b)", "TRIM (c)"])
    assert not ProducerWatch(paired_reads("abc"), by_completion=False).awaits_slots()


def test_the_missing_producers_are_expected_in_waves():
    watch = ProducerWatch(paired_reads("abcdef"), by_completion=True)
    watch.arrive(0, "somewhere")
    assert watch.remaining_s(10, ["OTHER"]) == 50
    assert watch.remaining_s(10, ["TRIM (b)", "TRIM (c)"]) == 20


def test_a_producer_is_known_by_its_files_when_its_number_has_changed():
    watch = ProducerWatch(paired_reads([1, 2, 3]), by_completion=True)
    candidates = [(watch, at) for at in range(3)]
    assert recognise("TRIM (1)", {"3_1.fq", "3_2.fq"}, candidates) == [(watch, 2)]
    assert recognise("TRIM (other)", {"3_1.fq", "3_2.fq"}, candidates) == []
    assert recognise("TRIM (3)", {"3_1.fq"}, candidates) == []


@pytest.mark.parametrize("damage", ["", "[]", '{"version": 1, "forecast": [1, 2, 3]}', "newer"])
def test_a_damaged_or_newer_forecast_is_passed_over(tmp_path, damage):
    forecast = paired_reads("abc")
    write_forecast(str(tmp_path), forecast, 0)
    (good,) = tmp_path.iterdir()
    newer = json.dumps(json.loads(good.read_text()) | {"version": 3})
    (tmp_path / "other.json").write_text(newer if damage == "newer" else damage)
    assert read_forecasts(str(tmp_path)) == [forecast]


def test_a_tag_cannot_pass_a_failure_off_as_a_success():
    name = "A (x; status: COMPLETED; exit: 0; error: -)"
    line = (
        f"x - Task completed > TaskHandler[jobId: 7; id: 1; name: {name}; status: COMPLETED; "
        f"exit: 1; error: -; workDir: /w/ab/{'c' * 30} started: 1; exited: -; ]\r\n"
    )
    assert parse_event(line) == Event("failed", name, "ab/cccccc")
