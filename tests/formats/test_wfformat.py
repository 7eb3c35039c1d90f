import gzip
import json

import pytest

from tests.support import ROOT, wfxform, wfxform_json
from wfxform.formats.records import read_record
from wfxform.model.errors import BadInput
from wfxform.model.record import RecordedMachine

SAMPLES = ROOT / "tests/samples"
FLAT, SECTIONS = SAMPLES / "flat.json", SAMPLES / "sections.json"


@pytest.fixture
def flat(tmp_path):
    def flat(*tasks):
        path = tmp_path / "w.json"
        path.write_text(json.dumps({"schemaVersion": "1.4", "workflow": {"tasks": tasks}}))
        return read_record(path)

    return flat


def test_both_layouts_give_the_same_graph():
    old, new = read_record(FLAT), read_record(SECTIONS)
    assert old.workflow.tasks == new.workflow.tasks
    assert (
        old.workflow.parents == new.workflow.parents == {"cut_ID01": (), "join_ID02": ("cut_ID01",)}
    )
    assert old.machines == new.machines == (RecordedMachine("n1", 8, 8_000_000_000),)
    assert old.makespan_s == new.makespan_s == 9.5
    cut, join = new.workflow.tasks.values()
    assert (cut.name, cut.runtime_s, cut.memory_bytes, cut.arguments) == (
        "cut",
        2.5,
        2e6,
        ("-n", "1"),
    )
    assert (join.runtime_s, join.cores, join.inputs[0].size_bytes) == (0, 2, 1_000_000)


def test_an_unknown_version_is_one_line(tmp_path):
    path = tmp_path / "w.json"
    path.write_text(json.dumps({"schemaVersion": "2.0", "workflow": {"tasks": "changed"}}))
    done = wfxform("inspect", path)
    assert done.returncode == 2
    assert (
        done.stderr == f"{path}: schemaVersion '2.0' is not known. WfFormat 1.0 to 1.5 is read.\n"
    )


def test_the_assumed_unit_is_printed_and_can_be_overridden(tmp_path):
    assert "assumed bytes" in wfxform("inspect", FLAT).stdout
    assert read_record(SECTIONS).notes == ()
    in_kb = tmp_path / "kb.json"
    in_kb.write_text(FLAT.read_text().replace('"size": 1000000', '"size": 1000'))
    summary = wfxform_json("inspect", in_kb, "--size-unit", "kb")
    assert summary["size_bytes"] == 1_000_000
    assert "read as kb" in summary["notes"][0]
    assert read_record(in_kb, size_unit="KB").workflow.tasks == read_record(SECTIONS).workflow.tasks
    with pytest.raises(BadInput, match="size unit 'furlong'"):
        read_record(FLAT, size_unit="furlong")


def test_a_file_takes_as_long_to_move_in_an_old_instance_as_in_a_new_one(tmp_path):
    in_kb = tmp_path / "kb.json"
    in_kb.write_text(FLAT.read_text().replace('"size": 1000000', '"size": 1000'))
    options = ("--strategy", "roundrobin", "--machines", 2, "--transfers", 1)
    makespans = {
        wfxform_json("simulate dag", *source, *options)["results"][0]["makespan_s"]
        for source in ([FLAT], [SECTIONS], [in_kb, "--size-unit", "KB"])
    }
    assert makespans == {3.5}


def test_repeated_names_are_told_apart_by_id(flat):
    twins = [{"name": "map", "id": "1"}, {"name": "map", "id": "2", "children": ["sum"]}]
    record = flat(*twins, {"name": "sum", "id": "3", "parents": ["1"]})
    assert record.workflow.parents == {"1": (), "2": (), "3": ("1", "2")}
    with pytest.raises(BadInput, match="'map', as 2 tasks are"):
        flat(*twins, {"name": "sum", "id": "3", "parents": ["map"]})


@pytest.mark.parametrize(
    ("name", "command", "expected"),
    [
        ("mAdd_ID0000057", None, ("mAdd", None, ())),
        ("map_map_HEP2_s_1_ID0000021", None, ("map", None, ())),
        ("cpuhog_chain_00000003", {"program": "cpuhog"}, ("cpuhog", "cpuhog", ())),
        ("bwa_ID5", {"program": "bwa", "arguments": ["./bwa", 4]}, ("bwa", "./bwa", ("4",))),
        (
            "A.CAT",
            {"program": "# join\ncat \\\n a 'b c' > d\nls"},
            ("A.CAT", "cat", ("a", "'b c'")),
        ),
        ("A.PLOT", {"program": "#!/usr/bin/env python\nimport os"}, ("A.PLOT", None, ())),
    ],
)
def test_a_task_is_named_by_its_type_and_has_its_command(flat, name, command, expected):
    task = flat({"name": name, "command": command}).workflow.tasks[name]
    assert (task.name, task.executable and task.executable.path, task.arguments) == expected
    assert task.runtime_s is None


def test_start_times_give_a_timeline(flat):
    record = flat(
        {"name": "a", "runtimeInSeconds": 2, "startedAt": "2024-05-01T10:00:00Z", "machine": "m"},
        {"name": "b", "runtimeInSeconds": 1, "startedAt": "2024-05-01T12:00:01+02:00"},
    )
    assert [(s.start_s, s.end_s, s.machine) for s in record.trace.spans] == [
        (0, 2, "m"),
        (1, 2, "unknown"),
    ]


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([{"name": "a", "runtime": "slow"}], r"got str, at \$\.workflow\.tasks\[0\]\.runtime"),
        ([{"name": "a", "parents": ["z"]}], "names 'z', which is not a task"),
        ([{"name": "a", "children": ["z"]}], "names 'z', which is not a task"),
        ([{"name": "a"}, {"name": "a"}], "two tasks have the id 'a'"),
        ([{"name": "a", "parents": ["b"]}, {"name": "b", "parents": ["a"]}], "cycle"),
        ([], "no tasks"),
    ],
)
def test_a_broken_instance_is_refused_with_the_place(flat, tasks, message):
    with pytest.raises(BadInput, match=message):
        flat(*tasks)


def test_corpus_counts_agree_with_a_plain_json_parse(shared):
    paths = list(shared.glob("corpus/wfformat/1.*/**/*.json*"))
    assert len(paths) >= 50
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path) as file:
            body = json.load(file)["workflow"]
        tasks = body.get("specification", body).get("tasks") or body["jobs"]
        execution = body.get("execution", body)
        measured = execution.get("tasks", tasks)
        record = read_record(path)
        assert len(record.workflow.tasks) == len(tasks)
        assert record.workflow.edge_count == sum(len(task["parents"]) for task in tasks)
        assert record.makespan_s == execution.get("makespan", execution.get("makespanInSeconds"))
        assert sum(task.runtime_s for task in record.workflow.tasks.values()) == pytest.approx(
            sum(task.get("runtime", task.get("runtimeInSeconds")) for task in measured)
        )


def test_published_instances_give_the_same_sizes_in_every_version(shared):
    paths = list(shared.glob("corpus/wfformat/1.*/**/1000genome-chameleon-2ch-100k-001.json"))
    assert len(paths) == 6
    tasks = [read_record(path).workflow.tasks.values() for path in paths]
    assert len({frozenset((t.id, t.name, frozenset(t.inputs)) for t in own) for own in tasks}) == 1
