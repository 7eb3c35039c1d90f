import pytest

from tests.engines.pegasus.samples import gather, save
from tests.support import wfxform


@pytest.mark.parametrize(
    "command",
    [
        "transform w.yml",
        "convert w.yml --to pegasus",
        "workload w.yml",
        "report w.yml",
        "train stages",
        "zipapp",
        "benchmark",
    ],
)
def test_a_directory_is_not_taken_for_the_file_to_write(command, tmp_path):
    source = save(tmp_path / "w.yml", gather())
    done = wfxform(*command.split(), "-o", "early/", cwd=tmp_path)
    assert (done.returncode, "early/ names a directory" in done.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == [source]
