"""A chain with no reducer: reads are decompressed, aligned, and compressed again.

    bzip2 -dc -> reads.fq -> minimap2 -> reads.sam -> samtools view -> reads.bam

minimap2 never asks for its input's size, so it streams as it is. samtools does ask, and needs
`--stream samtools-view`.
"""

import bz2
import lzma
from collections.abc import Callable, Sequence
from pathlib import Path

from wfxform_workflows.alignment import EXAMPLES, MATES, REFERENCE, unpack
from wfxform_workflows.builder import Builder, check_size, find_programs
from wfxform_workflows.command import run_generator

_PACKERS: dict[str, tuple[str, Callable[[bytes], bytes]]] = {
    "bzip2": ("bz2", bz2.compress),
    "xz": ("xz", lzma.compress),
}


def generate(
    directory: Path,
    *,
    copies: int = 40,
    stages: int = 3,
    examples: Path = EXAMPLES,
    packer: str = "bzip2",
    mapping: Sequence[str] = ("-a", "-K", "500k"),
) -> Path:
    """Write a chain that aligns bowtie2's example reads to the lambda phage genome."""
    check_size("the number of copies", copies, range(1, 2001))
    check_size("the number of stages", stages, range(2, 4))
    found = find_programs({name: [name] for name in (packer, "minimap2", "samtools")[:stages]})
    reference, reads = (unpack(examples / name) for name in (REFERENCE, MATES[0]))
    builder = Builder("stream", directory, found | {"samtools-view": found.get("samtools", "")})
    builder.new_input("lambda.fa").write_bytes(reference)
    suffix, compress = _PACKERS[packer]
    with builder.new_input(archive := f"reads.fq.{suffix}").open("wb") as packed:
        packed.writelines([compress(reads)] * copies)
    builder.add_job(
        packer, ["-dc", archive], reads=[archive], writes=["reads.fq"], stdout="reads.fq"
    )
    # By default minimap2 reads 50 million bases before it aligns any, which here is all of them.
    builder.add_job(
        "minimap2",
        [*mapping, "-x", "sr", "-t", "1", "lambda.fa", "reads.fq"],
        reads=["lambda.fa", "reads.fq"],
        writes=["reads.sam"] if stages > 2 else [],
        stdout="reads.sam" if "-a" in mapping else "reads.paf",
    )
    if stages > 2:
        arguments = ["view", "--no-PG", "-b", "-o", "reads.bam", "reads.sam"]
        builder.add_job("samtools-view", arguments, reads=["reads.sam"], results=["reads.bam"])
    return builder.write()


if __name__ == "__main__":
    run_generator(
        generate,
        copies="Copies of the 10,000 example reads.",
        stages="2 to end with the aligner, or 3.",
        examples="The examples directory of bowtie2.",
    )
