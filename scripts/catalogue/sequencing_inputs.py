"""Seeded reads, alignments and variants on a random genome, which is always in `genome.fa`."""

import gzip
import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from catalogue.inputs import TIME_LIMIT_S, Maker

_LENGTH, _READ = 200_000, 100
_GENES = range(1000, _LENGTH - 2000, 2000)


def _genome(directory: Path, length: int = _LENGTH) -> str:
    genome = "".join(random.Random(0).choices("ACGT", k=length))
    (directory / "genome.fa").write_text(f">chr1\n{genome}\n")
    (directory / "genes.bed").write_text("".join(f"chr1\t{at}\t{at + 1000}\n" for at in _GENES))
    exons = (
        f'chr1\tx\texon\t{at}\t{at + 1000}\t.\t+\t.\tgene_id "g{at}"; transcript_id "t{at}";\n'
        for at in _GENES
    )
    (directory / "genes.gtf").write_text("".join(exons))
    return genome


def _reads(genome: str, count: int) -> Iterator[tuple[int, str, str]]:
    """Place, bases and qualities, in the order of the genome. One base of each may be wrong."""
    chance = random.Random(1)
    qualities = "".join(chance.choices("5?DI", k=len(genome)))
    for at in sorted(chance.choices(range(len(genome) - _READ), k=count)):
        wrong = at + chance.randrange(_READ)
        bases = f"{genome[at:wrong]}A{genome[wrong + 1 : at + _READ]}"
        yield at, bases, qualities[wrong // 2 : wrong // 2 + _READ]


def _fastq(count: int, name: str = "reads.fq.gz") -> Maker:
    def make(directory: Path) -> list[str]:
        reads = list(_reads(_genome(directory), count))
        random.Random(2).shuffle(reads)
        text = "".join(f"@r{n}\n{b}\n+\n{q}\n" for n, (_, b, q) in enumerate(reads)).encode()
        (directory / name).write_bytes(gzip.compress(text, 1) if name.endswith(".gz") else text)
        return [name]

    return make


def _bam(count: int, copies: int = 1) -> Maker:
    def make(directory: Path) -> list[str]:
        rows = (
            f"r{n}\t0\tchr1\t{at + 1}\t60\t{_READ}M\t*\t0\t0\t{bases}\t{qualities}\tRG:Z:a\n"
            for n, (at, bases, qualities) in enumerate(_reads(_genome(directory), count))
        )
        header = f"@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:chr1\tLN:{_LENGTH}\n@RG\tID:a\tSM:a\n"
        (directory / "reads.sam").write_text(header + "".join(rows))
        script = "samtools faidx genome.fa; samtools view -1 -o 0.bam reads.sam; rm reads.sam"
        subprocess.run(["sh", "-ec", script], cwd=directory, check=True, timeout=TIME_LIMIT_S)
        names = [f"{number}.bam" for number in range(copies)]
        for name in names[1:]:
            (directory / name).write_bytes((directory / names[0]).read_bytes())
        return names

    return make


reads, many_reads = _fastq(25_000), _fastq(150_000)
plain_reads = _fastq(60_000, "reads.fq")
few_alignments, alignments = _bam(20_000), _bam(300_000)
alignment_parts = _bam(15_000, copies=12)


def genome(directory: Path) -> list[str]:
    _genome(directory, 1_500_000)
    return ["genome.fa"]


def contigs(directory: Path) -> list[str]:
    bases = _genome(directory)
    starts = random.Random(3).choices(range(_LENGTH - 500), k=1500)
    (directory / "contigs.fa").write_text(
        "".join(f">c{n}\n{bases[at : at + 500]}\n" for n, at in enumerate(starts))
    )
    return ["contigs.fa"]


def intervals(directory: Path) -> list[str]:
    _genome(directory)
    rows = (f"chr1\t{n // 4}\t{n // 4 + n % 3 + 1}\n" for n in range(600_000))
    (directory / "peaks.bed").write_text("".join(rows))
    return ["peaks.bed"]


def coverage(directory: Path) -> list[str]:
    few_alignments(directory)
    program = Path(sys.executable).with_name("bamCoverage")
    for command in (["samtools", "index"], [str(program), "-o", "coverage.bw", "-b"]):
        subprocess.run([*command, "0.bam"], cwd=directory, check=True, timeout=TIME_LIMIT_S)
    return ["coverage.bw"]
