import pytest
from msgspec.structs import replace

from tests.report.traces import early, original
from wfxform.model.trace import Span
from wfxform.model.wording import duration, short_names
from wfxform.report.comparison import compare
from wfxform.report.reducers import reducers
from wfxform.report.runs import Run


def compared(**traces):
    return compare([Run(label, trace) for label, trace in traces.items()])


def test_the_original_is_found_in_either_order():
    for result in (compared(a=original(), b=early()), compared(b=early(), a=original())):
        assert result.headline == "With early start, the workflow finished 18.2% sooner"
        assert result.cautions == []
    assert compared(b=early(), a=original()).shown == [1, 0]


def test_a_loss_is_called_a_loss():
    assert compared(a=original(), b=early(reason="stale")).headline.endswith("31.8% later")


@pytest.mark.parametrize(
    ("other", "caution"),
    [
        (early(failed=("plot",)), "b did not complete: plot failed."),
        (early(part="z"), "These runs do not all have the same tasks."),
        (early(simulated=True), ""),
    ],
)
def test_no_gain_is_claimed_from_a_failure_another_workflow_or_a_simulation(other, caution):
    result = compared(a=original(), b=other)
    assert [case.gain for case in result.cases if case.gain is not None] == []
    assert "%" not in result.headline
    assert caution in " ".join(result.cautions)


def test_other_slots_are_named_beside_the_gain():
    result = compared(a=original(), b=early(machines={"local": 8}))
    assert "different machines or slots" in result.cautions[0]


def test_each_strategy_is_paired_with_its_own_original_and_the_fastest_leads():
    heft, fifo = ({"simulated": True, "strategy": name} for name in ("heft", "fifo"))
    result = compared(
        a=original(**fifo), b=early(**heft), c=original(**heft), d=early(reason="late", **fifo)
    )
    assert [(case.label, case.runs) for case in result.cases] == [
        ("heft", [2, 1]),
        ("fifo", [0, 3]),
    ]
    assert result.headline == "heft would be fastest, at 9.00 s; early start saves 18.2%"


def test_two_plain_runs_are_compared_without_a_word_of_early_start():
    slow = original(spans=(*original().spans[:3], Span("plot", "plot", 10, 22)))
    assert compared(a=slow, b=original()).headline == "b took 11.00 s, 50.0% less than a"


def test_a_reducers_early_share_counts_only_work_that_was_adopted():
    (kept,) = reducers(Run("b", early()), Run("a", original()))
    assert (kept.early_share, kept.tail_s, kept.original_tail_s) == (2.5 / 6, 4, 6)
    (lost,) = reducers(Run("b", early(reason="an input changed")))
    assert (lost.outcome, lost.reason, lost.early_share) == ("not adopted", "an input changed", 0)


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0, "0 s"), (0.0042, "4.2 ms"), (0.0999, "0.10 s"), (99.999, "100.0 s"), (7199, "2 h 00 min")],
)
def test_durations_round_into_the_next_unit(seconds, words):
    assert duration(seconds) == words


def test_runs_whose_tasks_are_only_numbered_differently_are_compared():
    one, other = (original(spans=(Span(f"t{n}", "t", 0, n),), parents={}) for n in (4, 5))
    assert compared(a=one, b=other).headline == "a took 4.00 s, 20.0% less than b"


def test_nextflows_types_keep_just_what_tells_them_apart():
    assert short_names(["NF:RNA:QC", "NF:RNA:STAR:SORT", "NF:RNA:DEDUP:SORT", "a: b"]) == {
        "NF:RNA:QC": "QC",
        "NF:RNA:STAR:SORT": "SORT (STAR)",
        "NF:RNA:DEDUP:SORT": "SORT (DEDUP)",
    }


def test_repeated_runs_are_compared_by_their_medians_and_not_by_the_fastest():
    def taking(trace, makespan_s):
        return replace(trace, spans=(*trace.spans[:-1], replace(trace.spans[-1], end_s=makespan_s)))

    plain = {f"p{s}": taking(original(), s) for s in (11, 20, 21)}
    split = {f"e{s}": taking(early(), s) for s in (9, 18, 19)}
    comparison = compared(**plain, **split)
    assert comparison.headline == "With early start, the median run finished 10.0% sooner"
    assert comparison.cases[0].label == "e18"
    for order in (plain | split, split | plain, dict(reversed((plain | split).items()))):
        gains = {case.label: case.gain for case in compared(**order).cases if case.label in split}
        assert gains == pytest.approx({"e9": 0.55, "e18": 0.1, "e19": 0.05})
    assert "20.00 s (11.00 s to 21.00 s in 3 runs)" in comparison.cautions[0]
    assert "overlap" in comparison.cautions[1]
    other = replace(original(), spans=[replace(span, name="x") for span in original().spans])
    assert compared(**plain, **split, other=other).repeats == comparison.repeats
    assert not compared(a=original(), b=original(machines={"local": 4})).repeats
