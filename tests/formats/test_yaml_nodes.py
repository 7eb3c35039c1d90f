import string
import tracemalloc
from pathlib import Path

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.yaml_memory import LAYOUTS, write_workflow
from wfxform.formats import yaml_nodes
from wfxform.formats.records import read_record
from wfxform.formats.yaml_nodes import compose_yaml, convert_yaml, serialize_yaml
from wfxform.model.errors import BadInput


class Machine(msgspec.Struct):
    speed: float
    bought: str = ""
    shared: bool = False


@pytest.fixture
def file(tmp_path):
    return tmp_path / "file.yml"


def bomb(use):
    levels = (f"a{n}: &a{n} {use(', '.join([f'*a{n - 1}'] * 9))}" for n in range(1, 30))
    return "a0: &a0 {k: v}\n" + "\n".join(levels)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("a: 1\nb: [1, 2\nc: 3\n", r":3: broken YAML: .* from line 2"),
        ("a: 1\n\tb: 2\n", ":2: broken YAML.* Line 2 is indented with a tab"),
        ("a:\xc2\xa01\nb: 2\n", ":2: broken YAML.* Line 1 has a no-break space"),
        ("- speed: 1\n  shared: no\n  speed: 2\n", ":3: has the key 'speed' twice"),
        ("a: *nowhere\n", ":1: broken YAML"),
        ("a: 1\n---\nb: 2\n", ":2: broken YAML"),
        ("# nothing\n", "is empty"),
        ("a: 1\nb: caf\xe9 noir\n", ":2: is not text .* UTF-8"),
        ("[" * 1_000_000, ":1: .*nest"),
        ("- " * 100_000 + "x", ":1: is nested more than 100"),
        ("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(5000)), "nested"),
        (bomb("[{}]".format), r":\d+: its aliases expand"),
        (bomb("{{<<: [{}]}}".format), r":\d+: its aliases expand"),
        ("a: &a " + "x" * 100_000 + "\nb: [" + "*a, " * 1000 + "]", ":2: its aliases expand"),
        ("a: &a [1, *a]\n", ":1: an alias refers to its own parent"),
        ("- !!python/object/apply:os.getpid []\n", ":1: broken YAML: the tag"),
        ("- speed: 1\n- speed: fast\n", r":2: Expected `float`"),
        ("- speed: !!float fast\n", "cannot be read"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_yaml_is_refused_in_one_line_that_names_the_place(file, content, complaint):
    file.write_bytes(content.encode("latin-1"))
    with pytest.raises(BadInput, match=complaint) as refusal:
        convert_yaml(compose_yaml(file), list[Machine], file)
    assert str(refusal.value).startswith(str(file))
    assert "\n" not in str(refusal.value)


def test_file_past_the_size_limit_is_refused(file):
    with file.open("wb") as stream:
        stream.truncate(yaml_nodes.MAX_BYTES + 1)
    with pytest.raises(BadInput, match="larger than 128 MiB"):
        compose_yaml(file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_load_alike_from_windows_and_after_pegasus_api_is_imported(file, encoding):
    import Pegasus.api  # noqa: F401

    file.write_bytes("speed: 1e-9\r\nbought: 2020-01-02\r\nshared: yes\r\n".encode(encoding))
    assert convert_yaml(compose_yaml(file), Machine, file) == Machine(1e-9, "2020-01-02", True)


def test_scalars_keep_their_spelling(file):
    file.write_text("a: [1.10, 010, no, '1', \"x\", ~, 1e3, 0x1F, 1_000, é]\nb: 12:30\nc:\n")
    assert serialize_yaml(compose_yaml(file)) == file.read_bytes()


def test_the_limit_also_holds_for_content_that_was_unzipped(file):
    with pytest.raises(BadInput, match="larger than 128 MiB"):
        compose_yaml(file, bytes(yaml_nodes.MAX_BYTES + 1))


def test_a_flood_of_tiny_values_is_refused(file, monkeypatch):
    monkeypatch.setattr(yaml_nodes, "MAX_VALUES", 100)
    with pytest.raises(BadInput, match=":1: has more than 100 values"):
        compose_yaml(file, b"[" + b"[]," * 100 + b"]")


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(string.printable),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(string.printable), inner),
    max_leaves=12,
)


@given(VALUES, st.sampled_from([None, False, True]))
def test_any_document_reads_and_is_written_back_as_pyyaml_has_it(value, flow_style):
    document = [value, {"again": value}]  # PyYAML writes the second as an alias.
    root = compose_yaml(Path("x"), yaml.safe_dump(document, default_flow_style=flow_style).encode())
    assert convert_yaml(root, object, Path("x")) == document
    assert yaml.safe_load(serialize_yaml(root)) == document


def test_merged_keys_yield_to_stated_ones_and_to_earlier_merges(file):
    file.write_text(
        "- &a {speed: 1, bought: a}\n- &b {speed: 2, bought: b}\n- {speed: 3, <<: [*a, *b]}"
    )
    assert convert_yaml(compose_yaml(file), list[Machine], file)[2] == Machine(3, "a")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_workflow_is_read_in_25_times_its_size(file, layout):
    write_workflow(file, layout, 200_000)
    tracemalloc.start()
    try:
        read_record(file)
        assert tracemalloc.get_traced_memory()[1] < 25 * 200_000
    finally:
        tracemalloc.stop()
