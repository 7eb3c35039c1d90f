import subprocess

from tests.support import require, unavailable
from wfxform.api.demo import demo
from wfxform_workflows import alignment


def test_the_aligner_streams_with_no_flag_and_the_result_holds_every_read(tmp_path):
    require("bzip2", "minimap2", "samtools")
    if not (alignment.EXAMPLES / alignment.REFERENCE).exists():
        unavailable("not installed: bowtie2-examples")
    result = demo(tmp_path / "my reads", "stream", size=12, slots=3)
    as_pipes = {split.reducer: split.as_pipes for split in result.plan.splits if split.streams}
    assert as_pipes == {"minimap2": False, "samtools-view": True}
    assert result.transformed.adopted == ["minimap2", "samtools-view"]
    assert result.outputs == {"reads.bam": True}
    count = [
        "samtools",
        "view",
        "-c",
        "-F",
        "0x900",
        tmp_path / "my reads/transformed/output/reads.bam",
    ]
    assert int(subprocess.check_output(count, timeout=30)) == 120_000
