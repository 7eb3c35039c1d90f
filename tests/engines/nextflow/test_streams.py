import re
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from tests.engines.nextflow.support import PIPELINES, assert_streamed, nextflow
from tests.planner.test_streams import measured
from tests.support import require
from wfxform.engines.nextflow import overlay
from wfxform.engines.nextflow.forecast import Input, ReducerForecast, Settings
from wfxform.engines.nextflow.overlay import CONFIG, PROFILES, overlay_text
from wfxform.engines.nextflow.planning import ForecastPlanner
from wfxform.engines.nextflow.streams import has_room
from wfxform.formats.profile import read_catalogue
from wfxform.model.flags import verbs_of
from wfxform.model.plan import Kept
from wfxform_wrapper.cli import command_prefix


def place(number):
    return f"/work/00/{number:030}"


def reader(number, producer, cores=1):
    inputs = [Input(name, f"{place(producer)}/{name}", False) for name in ("reads.fq", "index")]
    script = "align --in=reads.fq"
    return ReducerForecast(
        "B", "B", "", script, "local", False, inputs, [], True, cores, place(number)
    )


def planned_streams(root, writer, command, streamed=()):
    settings = Settings(str(root), str(root), "run", "/work", [], 2, 60, [], list(streamed))
    producer = replace(reader(1, producer=0), process="A", script=writer)
    forecast = replace(reader(2, producer=1), script=command, collected=[f"{place(1)}/reads.fq"])
    plan = ForecastPlanner(settings).plan(forecast, {place(1): producer})
    return [] if isinstance(plan, Kept) else list(plan.growing)


@pytest.mark.timeout(400)
def test_three_processes_stream_at_once(tmp_path):
    require("nextflow")
    text = overlay_text(tmp_path, command_prefix(), streamed=["UPPER", "WORDS"])
    (tmp_path / CONFIG).write_text(text)
    nextflow(PIPELINES / "chain", tmp_path, "-c", tmp_path / CONFIG)
    assert_streamed(tmp_path)


@pytest.mark.parametrize(
    ("profiles", "streamed", "expected"),
    [
        ([measured("A"), measured("B")], [], ["reads.fq", "index"]),
        ([measured("B")], [], []),
        ([measured("A"), measured("B", "as-pipe")], [], []),
        ([], ["B"], ["reads.fq"]),
        ([measured("A", writing=())], ["B"], []),
    ],
)
def test_a_stream_needs_both_profiles_or_the_flag(tmp_path, profiles, streamed, expected):
    (tmp_path / PROFILES).write_bytes(msgspec.json.encode(profiles))
    assert planned_streams(tmp_path, "make", "align --in=reads.fq", streamed) == expected


@pytest.mark.parametrize(
    ("writer", "command", "expected"),
    [
        ("zcat in.gz > reads.fq", "minimap2 ref.fa reads.fq", ["reads.fq"]),
        ("unknown > reads.fq", "minimap2 ref.fa reads.fq", []),
        ("zcat in.gz > reads.fq", "unknown reads.fq", []),
    ],
)
def test_the_catalogue_knows_both_ends_by_their_commands(tmp_path, writer, command, expected):
    assert planned_streams(tmp_path, writer, command) == expected


def test_the_plugin_follows_each_command_that_the_catalogue_allows_a_stream():
    source = (Path(overlay.__file__).parent / "plugin/Dataflow.groovy").read_text()
    listed = re.search(r"STREAMING_COMMAND = .*\((.*\|.*)\)", source)[1].split("|")
    safe = (each for each in read_catalogue() if each.can_stream)
    assert set(listed) == {" ".join([each.tool, *verbs_of(each.flags)]) for each in safe}


def test_each_chain_needs_idle_cores_for_its_first_reader():
    under_way = [reader(2, producer=1, cores=2)]
    another, next_in_chain = reader(4, producer=3), reader(5, producer=2)
    assert [has_room(another, idle, under_way) for idle in (2, 3)] == [False, True]
    assert [has_room(next_in_chain, idle, under_way) for idle in (0, 1)] == [False, True]
