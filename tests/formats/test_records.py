"""What holds for every reader."""

import gzip
import random

import pytest

from tests.support import ROOT
from wfxform.api.convert import convert
from wfxform.api.inspect import inspect
from wfxform.formats import source
from wfxform.formats.records import read_record
from wfxform.model.errors import BadInput

SAMPLES = ROOT / "tests/samples"
NAMES = "tiles.dax flat.json sections.json kickstart.out kickstart.xml"
EVERY_SAMPLE = [*(SAMPLES / name for name in NAMES.split()), *sorted(SAMPLES.glob("nextflow/*"))]
each_sample = pytest.mark.parametrize("sample", EVERY_SAMPLE, ids=lambda path: path.name)


@each_sample
@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\n\n" + data + b"\n\n",
    ],
    ids=["gzip", "windows", "cr", "blank lines"],
)
def test_the_content_decides_and_the_way_of_saving_does_not(tmp_path, sample, save):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain" / "f").write_bytes(sample.read_bytes())
    (tmp_path / "f").write_bytes(save(sample.read_bytes()))
    assert inspect(tmp_path / "f") == inspect(tmp_path / "plain" / "f")


@each_sample
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, sample):
    data, chance = sample.read_bytes(), random.Random(4)
    pieces = [b"", b"-", b"\0", b"\xff", b"\n", b'"', b"9" * 400, b"1e999", b"null", b"[]", b"\t"]
    refusals = []
    for _ in range(200):
        at = chance.randrange(len(data))
        damaged = data[:at] + chance.choice(pieces) + data[at + chance.choice([0, 1, 4, 9999]) :]
        (tmp_path / "f").write_bytes(damaged)
        try:
            inspect(tmp_path / "f")
            convert(tmp_path / "f", tmp_path / "out.json")
            convert(tmp_path / "f", tmp_path / "out.yml")
        except BadInput as error:
            refusals.append(str(error))
    assert refusals
    assert all(line.startswith(f"{tmp_path}/f") and "\n" not in line for line in refusals)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'<!DOCTYPE adag [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><adag name="&b;"/>', "entities"),
        (b'<!DOCTYPE adag [<!ENTITY a SYSTEM "other.txt">]><adag>&a;</adag>', "entities"),
        (b"<adag>" + b"<job>" * 100_000, "nests deeper than the limit of 100"),
        (b'{"workflow":' + b"[" * 1_000_000, "nests deeper than the limit"),
        (b"jobs: " + b"[" * 200 + b"]" * 200, "nested more than 100"),
        (gzip.compress(b" " * 2**20) * 3000, "limit of 200 times its size"),
        (gzip.compress(b"<adag/>" * 99)[:-9], "damaged gzip"),
        (b"digraph {" + b"".join(b"n%d;" % n for n in range(5001)), "limit of 5,000 nodes"),
        (b"JOB a a.sub\nPARENT " + b"a " * 4000 + b"CHILD " + b"a " * 4000, "10,000,000 edges"),
        (b" \n", "is empty"),
        (b"name,size\na,1\n", "not a workflow or a trace"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a workflow or a trace"),
        (b'{"a": 1}\n{"a": 2}\n', "one JSON object a line"),
        (b"<html><body>report</body></html>", "HTML page without a DAG"),
        (b"name\trealtime\ncaf\xe9\t1s\n", ":2: is not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(BadInput, match=message):
        inspect(tmp_path / "f")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "f").open("wb") as sparse:
        sparse.truncate(source.MAX_BYTES + 1)
    with pytest.raises(BadInput, match="limit of 2 GiB"):
        read_record(tmp_path / "f")


def test_an_option_that_would_be_ignored_is_refused():
    with pytest.raises(BadInput, match="takes no --dag"):
        read_record(SAMPLES / "tiles.dax", dag=SAMPLES / "nextflow/dag.dot")
    with pytest.raises(BadInput, match="Give the trace, and this file as --dag"):
        read_record(SAMPLES / "nextflow/dag.dot")
