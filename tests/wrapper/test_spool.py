import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import unavailable
from wfxform_wrapper.protocol import fingerprint, records
from wfxform_wrapper.protocol.spool import Spool
from wfxform_wrapper.tracer.numbers import numbers

texts = st.binary().map(os.fsdecode)


@given(st.lists(st.tuples(texts, texts)))
def test_record_keeps_any_bytes(tmp_path_factory, pairs):
    path = f"{tmp_path_factory.getbasetemp()}/record"
    records.write(path, pairs)
    assert list(records.pairs(path)) == pairs


def test_record_of_another_version_is_not_trusted(tmp_path):
    (tmp_path / "result").write_text("wfxform-spool\t2\nadopted\tyes\n")
    assert records.read(str(tmp_path / "result")) == {}


def test_releases_at_once_are_all_kept_and_leave_no_gap(tmp_path):
    spool = Spool(tmp_path / "spool")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: spool.release(tmp_path, [f"f{number}"]), range(200)))
    released = [name for n in range(200) for name in records.read(spool.release_record(n))]
    assert sorted(released) == sorted(f"f{number}" for number in range(200))


def test_private_directory_that_was_named_by_mistake_loses_nothing(tmp_path):
    names = {"run.sh", "released-data.csv", "bell.txt", "draft.tex", "lease.pdf", "outcomes"}
    for name in names:
        (tmp_path / name).touch()
    tmp_path.chmod(0o700)
    Spool(tmp_path).reset()
    assert set(os.listdir(tmp_path)) == names


def test_only_one_of_many_takes_a_lease(tmp_path):
    spool = Spool(tmp_path / "spool")
    spool.secure()
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: spool.claim("lease", 0), range(50))) == 1


def test_quick_rewrite_shows_where_times_are_whole_seconds(tmp_path, monkeypatch):
    """As on Lustre: every stamp of the two versions is equal."""
    path = tmp_path / "tile"
    path.write_text("one")
    coarse = os.stat_result(tuple(path.stat()), {"st_mtime_ns": 10**9, "st_ctime_ns": 10**9})
    monkeypatch.setattr(os, "fstat", lambda _: coarse)
    before = fingerprint.of_input(str(path))
    assert fingerprint.of_input(str(path)) == before
    path.write_text("two")
    assert fingerprint.of_input(str(path)) != before


def test_change_deep_in_a_directory_or_behind_a_link_shows(tmp_path):
    (tmp_path / "tree/sub").mkdir(parents=True)
    (tmp_path / "tree/sub/f").write_text("one")
    (tmp_path / "link").symlink_to("tree")
    before = [fingerprint.of_input(str(tmp_path / name)) for name in ("tree", "link")]
    (tmp_path / "tree/sub/f").write_text("other")
    after = [fingerprint.of_input(str(tmp_path / name)) for name in ("tree", "link")]
    assert not set(before) & set(after)


@pytest.mark.parametrize(
    ("machine", "header"),
    [("x86_64", "x86_64-linux-gnu/asm/unistd_64.h"), ("aarch64", "asm-generic/unistd.h")],
)
def test_call_numbers_are_those_of_the_kernels_headers(machine, header):
    path = Path("/usr/include", header)
    if not path.exists():
        unavailable(f"{path} (linux-libc-dev) is not installed")
    defined = dict(re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", path.read_text()))
    defined.setdefault("newfstatat", defined.get("fstatat"))
    # Later calls are newer than some distributions' headers.
    ours = {name: n for name, n in numbers(machine).items() if n <= 450 or name in defined}
    assert ours == {name: int(defined[name]) for name in ours}
