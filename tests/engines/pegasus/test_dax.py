from xml.etree import ElementTree

import pytest

from tests.support import ROOT
from wfxform.formats.records import read_record
from wfxform.model.errors import BadInput
from wfxform.model.workflow import Executable, FileUse

TILES = ROOT / "tests/samples/tiles.dax"


@pytest.fixture
def read(tmp_path):
    def read(body, version="2.1"):
        (tmp_path / "w.dax").write_text(f'<adag version="{version}">\n{body}\n</adag>')
        return read_record(tmp_path / "w.dax")

    return read


def test_jobs_keep_their_order_and_each_mention_its_own_size():
    workflow = read_record(TILES).workflow
    assert list(workflow.tasks) == ["b", "a", "all"]
    assert workflow.parents == {"b": (), "a": (), "all": ("a", "b")}
    assert workflow.tasks["a"].outputs == (FileUse("a.tile", 100),)
    assert workflow.tasks["all"].inputs[0] == FileUse("a.tile", 111)
    assert workflow.tasks["a"].inputs == (FileUse("raw", 700),)
    assert workflow.replicas == {"raw": "/data/raw"}


def test_a_job_has_its_command_and_the_resources_of_its_profiles():
    task = read_record(TILES).workflow.tasks["all"]
    assert task.executable == Executable("/usr/bin/cat")
    assert task.arguments == ("-u", "a.tile", "b.tile", "'two words'", "1e3")
    assert (task.runtime_s, task.cores, task.memory_bytes) == (3, 4, 2**31)
    assert (task.stdout, task.environment, task.line) == ("whole", (("LANG", "C"),), 19)


def test_impossible_values_are_unknown_and_counted(read):
    record = read(
        '<job id="a" name="x" runtime="-1"><uses file="f" link="output" size="-5"/></job>'
        '<job id="b" name="x" runtime="nan"><uses file="g" link="none"/></job>'
        '<child ref="b"><parent ref="a"/><parent ref="a"/><parent ref="b"/></child>'
    )
    assert [task.runtime_s for task in record.workflow.tasks.values()] == [None, None]
    assert record.workflow.tasks["a"].outputs[0].size_bytes is None
    assert (record.workflow.edge_count, record.makespan_s) == (1, None)
    assert record.skipped == {
        "negative runtime": 1,
        "unreadable runtime": 1,
        "negative file size": 1,
        "file that is neither input nor output": 1,
        "repeated edge": 1,
        "edge from a task to itself": 1,
    }


def test_an_edge_is_inferred_only_from_a_file_with_one_producer(read):
    record = read(
        '<job id="a" name="x"><uses file="own" link="output"/></job>'
        '<job id="b" name="x"><uses file="log" link="output"/></job>'
        '<job id="c" name="x"><uses file="log" link="output"/></job>'
        '<job id="d" name="y"><uses file="own" link="input"/><uses file="log" link="input"/></job>'
    )
    assert record.workflow.parents["d"] == ("a",)
    assert "inferred" in record.notes[0]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<job id="a" name="x"/>\n<job id="a" name="y"/>', r":3: two tasks have the id 'a'"),
        ('<job name="x"/>', r":2: <job> has no id"),
        ('<job id="a" name="x"/>\n<child ref="a"><parent ref="z"/></child>', r":3: .*'z'"),
        ('<job id="a" name="x">', r":3: is not well-formed XML"),
        ("", "no jobs"),
        (
            '<job id="a" name="x"/><job id="b" name="x"/>'
            '<child ref="a"><parent ref="b"/></child><child ref="b"><parent ref="a"/></child>',
            "cycle: a -> b -> a",
        ),
    ],
)
def test_a_broken_dax_is_refused_with_its_line(read, body, message):
    with pytest.raises(BadInput, match=message):
        read(body)


def test_a_newer_version_is_refused(read):
    with pytest.raises(BadInput, match=r"version '4\.0' is not known"):
        read('<job id="a" name="x"/>', version="4.0")


def test_corpus_counts_agree_with_a_plain_xml_parse(shared):
    paths = [*shared.glob("corpus/dax/*.xml"), *shared.glob("corpus/dax/pegasus/*")]
    assert len(paths) > 20
    for path in paths:
        root = ElementTree.parse(path).getroot()
        edges = {(p.get("ref"), c.get("ref")) for c in root.findall("{*}child") for p in c}
        workflow = read_record(path).workflow
        assert set(workflow.tasks) == {job.get("id") for job in root.findall("{*}job")}
        ours = {(p, child) for child, parents in workflow.parents.items() for p in parents}
        assert ours == {(parent, child) for parent, child in edges if parent != child}


def test_elements_that_are_not_read_are_counted_by_name(tmp_path):
    (tmp_path / "w.dax").write_text(
        '<adag version="3.6"><transformation name="t"/>'
        '<job id="a" name="t"><invoke when="at_end">true</invoke></job></adag>'
    )
    skipped = read_record(tmp_path / "w.dax").skipped
    assert skipped == {"<transformation> element": 1, "<invoke> element": 1}
