import pytest

from tests.engines.nextflow.support import PIPELINES, nextflow, outcomes
from tests.planner.test_streams import measured
from tests.support import require
from wfxform.engines.nextflow.forecast import Input, ReducerForecast
from wfxform.engines.nextflow.overlay import CONFIG, overlay_text
from wfxform.engines.nextflow.streams import EarlyProducer, growing_inputs, has_room
from wfxform.planner.pipeline import ProcessJudge
from wfxform_wrapper.cli import command_prefix
from wfxform_wrapper.engines.nextflow.early_directory import EarlyDirectory


def place(number):
    return f"/work/00/{number:030}"


def reader(number, producer, cores=1):
    inputs = [Input(name, f"{place(producer)}/{name}", False) for name in ("reads", "index")]
    script = "align --in=reads"
    return ReducerForecast(
        "B", "B", "", script, "local", False, inputs, [], True, cores, place(number)
    )


@pytest.mark.timeout(400)
def test_three_processes_stream_at_once(tmp_path):
    require("nextflow")
    text = overlay_text(tmp_path, command_prefix(), streamed=["UPPER", "WORDS"])
    (tmp_path / CONFIG).write_text(text)
    nextflow(PIPELINES / "chain", tmp_path / "launch", "-c", tmp_path / CONFIG)
    assert outcomes(tmp_path) == {"UPPER": True, "WORDS": True}
    assert (tmp_path / "launch/output/c.txt").read_text() == "ONE\nTWO\n"


@pytest.mark.parametrize(
    ("profiles", "streamed", "expected"),
    [
        ([measured("A"), measured("B")], [], ["reads", "index"]),
        ([measured("B")], [], []),
        ([measured("A"), measured("B", "as-pipe")], [], []),
        ([], ["B"], ["reads"]),
        ([measured("A", writing=())], ["B"], []),
    ],
)
def test_a_stream_needs_both_profiles_or_the_flag(profiles, streamed, expected):
    early = {place(1): EarlyProducer("A", EarlyDirectory("/work/wf/run.1", "token"))}
    judge = ProcessJudge(profiles, (), (), streamed)
    assert list(growing_inputs(reader(2, producer=1), judge, early)) == expected


def test_each_chain_needs_idle_cores_for_its_first_reader():
    under_way = [reader(2, producer=1, cores=2)]
    another, next_in_chain = reader(4, producer=3), reader(5, producer=2)
    assert [has_room(another, idle, under_way) for idle in (2, 3)] == [False, True]
    assert [has_room(next_in_chain, idle, under_way) for idle in (0, 1)] == [False, True]
