"""Jobs on several nodes stage out to one folder at the same time."""

import shutil

from wfxform.engines.runs import files


def test_a_copy_leaves_alone_one_that_is_under_way(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name).write_text(name)

    def with_another_meanwhile(source, draft):
        monkeypatch.undo()
        shutil.copy2(source, draft)
        files.copy(f"{tmp_path}/b", f"{tmp_path}/output/b")

    monkeypatch.setattr(shutil, "copy2", with_another_meanwhile)
    files.copy(f"{tmp_path}/a", f"{tmp_path}/output/a")
    found = {path.name: path.read_text() for path in (tmp_path / "output").iterdir()}
    assert found == {"a": "a", "b": "b"}
