"""Reads aligned in shards with bowtie2, and combined in two ways with samtools.

    bowtie2-build -> bowtie2 -> samtools sort -+-> samtools cat      one shard after another
                     a shard      a shard      +-> samtools merge    all shards at once

Only the first reducer has work to do before its last shard exists.
"""

import gzip
from itertools import cycle, islice
from pathlib import Path

from wfxform.model.errors import BadInput
from wfxform_workflows.builder import Builder, check_size, find_programs, numbered
from wfxform_workflows.command import run_generator

EXAMPLES = Path("/usr/share/doc/bowtie2/examples")
REFERENCE = "reference/lambda_virus.fa.gz"
MATES = ("reads/reads_1.fq.gz", "reads/reads_2.fq.gz")
INDEX = [f"lambda.{part}.bt2" for part in ("1", "2", "3", "4", "rev.1", "rev.2")]


def generate(
    directory: Path, *, shards: int = 8, reads: int = 2500, examples: Path = EXAMPLES
) -> Path:
    """Write a workflow that aligns bowtie2's example reads to the lambda phage genome."""
    check_size("the number of shards", shards, range(2, 501))
    check_size("the number of read pairs in a shard", reads, range(1, 20_000_000 // shards + 1))
    found = find_programs({"bowtie2": ["bowtie2", "bowtie2-build"], "samtools": ["samtools"]})
    reference, *mates = (unpack(examples / name) for name in (REFERENCE, *MATES))
    verbs = {f"samtools-{verb}": found["samtools"] for verb in ("sort", "cat", "merge")}
    builder = Builder("alignment", directory, found | verbs)
    builder.new_input("lambda.fa").write_bytes(reference)
    builder.add_job("bowtie2-build", ["lambda.fa", "lambda"], reads=["lambda.fa"], writes=INDEX)
    # The package has 10,000 pairs; a larger workflow goes through them again.
    lines = [cycle(mate.splitlines(keepends=True)) for mate in mates]
    bams = []
    for label in numbered(shards):
        fastqs = [f"shard-{label}_{mate}.fq" for mate in (1, 2)]
        for name, source in zip(fastqs, lines, strict=True):
            with builder.new_input(name).open("wb") as fastq:
                fastq.writelines(islice(source, 4 * reads))
        bams.append(_align(builder, label, fastqs))
    for verb, flags, output in (("cat", [], "all.bam"), ("merge", ["-p"], "sorted.bam")):
        arguments = [verb, "--no-PG", *flags, "-o", output, *bams]
        builder.add_job(f"samtools-{verb}", arguments, reads=bams, results=[output])
    return builder.write()


def unpack(path: Path) -> bytes:
    if not path.is_file():
        raise BadInput(
            "there is no such file. On Debian or Ubuntu: apt install bowtie2-examples", path
        )
    try:
        return gzip.decompress(path.read_bytes())
    except (gzip.BadGzipFile, EOFError) as error:
        raise BadInput("this is not a whole gzip file. Install it again.", path) from error


def _align(builder: Builder, label: str, fastqs: list[str]) -> str:
    sam, bam = f"shard-{label}.sam", f"shard-{label}.bam"
    builder.add_job(
        "bowtie2",
        ["-x", "lambda", "-1", fastqs[0], "-2", fastqs[1], "-S", sam],
        label=label,
        reads=[*INDEX, *fastqs],
        writes=[sam],
    )
    builder.add_job(
        "samtools-sort", ["sort", "--no-PG", "-o", bam, sam], label=label, reads=[sam], writes=[bam]
    )
    return bam


if __name__ == "__main__":
    run_generator(
        generate,
        shards="Shards to align.",
        reads="Read pairs in a shard.",
        examples="The examples directory of bowtie2.",
    )
