import subprocess
from itertools import pairwise

import pytest

from tests.support import require, unavailable
from wfxform.api.demo import demo
from wfxform.model.errors import BadInput
from wfxform_workflows import alignment


@pytest.fixture(scope="module", autouse=True)
def _tools():
    require("bowtie2", "samtools")
    if not (alignment.EXAMPLES / alignment.REFERENCE).exists():
        unavailable("not installed: bowtie2-examples")


def count(bam, *filters):
    return int(subprocess.check_output(["samtools", "view", "-c", *filters, bam], timeout=30))


def reads_in_turn(found):
    """For each input but the last: whether the tool is done with it when it touches the next."""
    return [one.last_use_s <= other.first_touch_s for one, other in pairwise(found.reads)]


def test_only_cat_reads_in_turn_it_starts_early_and_both_hold_every_read(tmp_path):
    """Their verdicts are shares of a few milliseconds here, which one slow fsync overturns."""
    root = tmp_path / "my reads"
    result = demo(root, "alignment", size=4)
    in_turn = {found.name: reads_in_turn(found) for found in result.profiles}
    assert (in_turn["samtools-cat"], in_turn["samtools-merge"]) == ([True] * 3, [False] * 3)
    assert "samtools-cat" in result.transformed.adopted
    assert result.outputs == {"all.bam": True, "sorted.bam": True}
    for name in result.outputs:
        assert count(root / "transformed/output" / name) == 20_000
        assert count(root / "transformed/output" / name, "--exclude-flags", "UNMAP") > 18_000


def test_missing_reads_are_named_with_their_package(tmp_path):
    with pytest.raises(BadInput, match="apt install bowtie2-examples"):
        alignment.generate(tmp_path / "out", examples=tmp_path)
    assert not (tmp_path / "out").exists()
