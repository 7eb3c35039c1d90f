import errno
import os
import stat
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wfxform.formats.file_scope import file_scope, note_inputs
from wfxform.formats.outputs import write_output, write_outputs
from wfxform.model.errors import BadInput


def unsupported(*_):
    raise OSError(errno.ENOTSUP, "Operation not supported")


@pytest.mark.parametrize("has_attributes", [True, False])
@given(steps=st.lists(st.tuples(st.booleans(), st.sampled_from([b"a", b"b", b"cc"])), max_size=8))
def test_a_file_is_replaced_just_if_wfxform_wrote_what_it_holds(
    tmp_path_factory, has_attributes, steps
):
    path, written = tmp_path_factory.mktemp("outputs") / "out", None
    with pytest.MonkeyPatch.context() as patch:
        for call in () if has_attributes else ("getxattr", "setxattr"):
            patch.setattr(os, call, unsupported)
        for is_users, content in steps:
            held = path.read_bytes() if path.exists() else None
            if is_users:
                path.write_bytes(content)
                continue
            with suppress(BadInput):
                write_output(path, content)
            is_allowed = held in (None, written, content)
            assert path.read_bytes() == (content if is_allowed else held)
            written = content if is_allowed else written


@given(modes=st.lists(st.sampled_from([0o400, 0o600, 0o640, 0o644, 0o755]), min_size=1, max_size=3))
def test_whoever_cannot_read_an_input_cannot_read_the_output(tmp_path_factory, modes):
    folder, expected = tmp_path_factory.mktemp("outputs"), 0o644
    umask = os.umask(0o022)
    with file_scope():
        for number, mode in enumerate(modes):
            (folder / str(number)).touch(mode)
            note_inputs(folder, folder / str(number))
            expected &= mode | 0o200
        write_output(folder / "out", b"x")
    os.umask(umask)
    assert stat.S_IMODE((folder / "out").stat().st_mode) == expected


def test_an_output_that_was_made_private_stays_so(tmp_path):
    write_output(tmp_path / "out", b"one")
    (tmp_path / "out").chmod(0o600)
    write_output(tmp_path / "out", b"two")
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600


def test_no_file_is_written_if_one_cannot_be(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadInput, match="cannot be written"):
        write_outputs([(tmp_path / "first", b"x"), (tmp_path / "file/second", b"x")])
    assert os.listdir(tmp_path) == ["file"]
