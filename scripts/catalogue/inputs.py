"""Seeded inputs, large enough that a tool's start-up is a small part of its run.

Each maker fills an empty directory. It returns the files that a command line would name, and
writes them to `list.txt` too.
"""

import random
import shutil
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

from wfxform_workflows.montage.image import Frame, to_fits
from wfxform_workflows.montage.tools import format_table

PARTS = 12
TIME_LIMIT_S = 600

Maker = Callable[[Path], list[str]]


def _run(directory: Path, command: str) -> bytes:
    done = subprocess.run(
        command.split(), cwd=directory, check=True, capture_output=True, timeout=TIME_LIMIT_S
    )
    return done.stdout


def _write(directory: Path, suffix: str, contents: Iterable[bytes]) -> list[str]:
    names = []
    for number, content in enumerate(contents):
        names.append(f"part{number:04}{suffix}")
        (directory / names[-1]).write_bytes(content)
    (directory / "list.txt").write_text("".join(f"{name}\n" for name in names))
    return names


def _table(rows: int) -> bytes:
    chance = random.Random(0)
    lines = (f"{row:07},{chance.randrange(10**6)},{chance.random():.6f}\n" for row in range(rows))
    return "".join(lines).encode()


def _bases(count: int) -> str:
    return "".join(random.Random(0).choices("ACGT", k=count))


def _fastq(reads: int, length: int, genome: str) -> bytes:
    starts = random.Random(1).choices(range(len(genome) - length), k=reads)
    return "".join(
        f"@r{n}\n{genome[at : at + length]}\n+\n{'I' * length}\n" for n, at in enumerate(starts)
    ).encode()


def sorted_text(directory: Path) -> list[str]:
    return _write(directory, ".txt", [_table(30_000)] * PARTS)


def large_text(directory: Path) -> list[str]:
    return _write(directory, ".txt", [_table(30_000) * 12] * PARTS)


def gzipped_text(directory: Path) -> list[str]:
    (directory / "plain").write_bytes(_table(30_000) * 3)
    return _write(directory, ".gz", [_run(directory, "gzip -1 -c plain")] * PARTS)


def csv_tables(directory: Path) -> list[str]:
    return _write(directory, ".csv", [b"id,count,share\n" + _table(30_000) * 4] * PARTS)


def fastq_reads(directory: Path) -> list[str]:
    return _write(directory, ".fq", [_fastq(5000, 100, _bases(100_000)) * 14] * PARTS)


def _bam(directory: Path, reads: int) -> bytes:
    genome = _bases(reads + 100)
    rows = (
        f"r{n}\t0\tchr1\t{n + 1}\t60\t100M\t*\t0\t0\t{genome[n : n + 100]}\t{'I' * 100}\n"
        for n in range(reads)
    )
    header = f"@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:chr1\tLN:{len(genome)}\n"
    (directory / "reads.sam").write_text(header + "".join(rows))
    return _run(directory, "samtools view --no-PG -u reads.sam")


def sorted_bams(directory: Path) -> list[str]:
    return _write(directory, ".bam", [_bam(directory, 10_000)] * PARTS)


def large_bams(directory: Path) -> list[str]:
    return _write(directory, ".bam", [_bam(directory, 50_000)] * PARTS)


def _vcf(part: int, records: int, samples: int, own_samples: bool = False) -> bytes:
    names = "\t".join(f"s{part if own_samples else 0}_{n}" for n in range(samples))
    header = (
        "##fileformat=VCFv4.2\n##contig=<ID=chr1,length=200000000>\n"
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
        f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{names}\n"
    )
    calls = "\t".join(random.Random(part).choices(["0/0", "0/1", "1/1"], k=samples))
    first = 1 if own_samples else 1 + part * records
    rows = (f"chr1\t{first + n}\t.\tA\tC\t50\tPASS\t.\tGT\t{calls}\n" for n in range(records))
    return (header + "".join(rows)).encode()


def _bgzipped(directory: Path, vcfs: Iterable[bytes]) -> list[str]:
    def packed(vcf: bytes) -> bytes:
        (directory / "plain.vcf").write_bytes(vcf)
        return _run(directory, "bgzip -l 0 -c plain.vcf")

    return _write(directory, ".vcf.gz", map(packed, vcfs))


def vcf_regions(directory: Path) -> list[str]:
    return _bgzipped(directory, (_vcf(part, 6000, 100) for part in range(PARTS)))


def large_vcf_regions(directory: Path) -> list[str]:
    return _bgzipped(directory, (_vcf(part, 25_000, 100) for part in range(PARTS)))


def vcf_samples(directory: Path) -> list[str]:
    return _bgzipped(directory, (_vcf(part, 20_000, 10, True) for part in range(PARTS)))


def plain_vcf_regions(directory: Path) -> list[str]:
    return _write(directory, ".vcf", (_vcf(part, 400_000, 10) for part in range(PARTS)))


def netcdf_records(directory: Path) -> list[str]:
    script = 'defdim("time",20,0);defdim("cell",100000);heat[$time,$cell]=1.5f;'
    _run(directory, f"ncap2 -h -O -s {script} one.nc")
    return _write(directory, ".nc", [(directory / "one.nc").read_bytes()] * PARTS)


def maq_maps(directory: Path) -> list[str]:
    genome = _bases(200_000)
    (directory / "genome.fa").write_text(f">chr1\n{genome}\n")
    (directory / "reads.fq").write_bytes(_fastq(20_000, 36, genome))
    for step in ("fasta2bfa genome.fa genome.bfa", "fastq2bfq reads.fq reads.bfq"):
        _run(directory, f"maq {step}")
    _run(directory, "maq map one.map genome.bfa reads.bfq")
    return _write(directory, ".map", [(directory / "one.map").read_bytes()] * PARTS)


def qc_reports(directory: Path) -> list[str]:
    (directory / "one.bam").write_bytes(_bam(directory, 2000))
    report = _run(directory, "samtools stats one.bam")
    _run(directory, "multiqc --version")  # Its first start writes caches to the home directory.
    (directory / "reports").mkdir()
    names = _write(directory / "reports", ".stats", [report] * 300)
    (directory / "reports/list.txt").unlink()
    return [f"reports/{name}" for name in names]


def sky_tiles(directory: Path, grid: int = 10, pixels: int = 250) -> list[str]:
    """Overlapping tiles and their areas in `tiles/`, with `images.tbl` and `region.hdr`."""
    step = round(0.9 * pixels)
    side = step * (grid - 1) + pixels
    field = Frame(83.8, -5.4, side / 3600, side)
    (directory / "region.hdr").write_text(field.template())
    (directory / "tiles").mkdir()
    row = [random.Random(x).random() for x in range(pixels)]
    data = to_fits(field.window(0, 0, pixels), [row] * pixels)
    names = [f"tiles/tile{number:04}.fits" for number in range(grid * grid)]
    # Some filesystems list files by age, which must not pass for a rule of the tool's.
    for number, name in random.Random(0).sample(list(enumerate(names)), len(names)):
        header = to_fits(field.window(number % grid * step, number // grid * step, pixels), [])
        (directory / name).write_bytes(header + data[len(header) :])
        shutil.copy(directory / name, directory / name.replace(".fits", "_area.fits"))
    listed = format_table({"fname": [Path(name).name for name in names]})
    (directory / "tiles.tbl").write_text(listed)
    _run(directory, "mImgtbl -t tiles.tbl tiles images.tbl")
    return names


def plane_fits(directory: Path) -> list[str]:
    """What mDiffFit says of 40 pairs of images, with `pairs.tbl`."""
    answer = (
        b'[struct stat="OK", a=0.001, b=-0.002, c=0.3, crpix1=10.5, crpix2=20.5, xmin=0, '
        b"xmax=40, ymin=0, ymax=400, xcenter=20.0, ycenter=200.0, npixel=16000, rms=0.01, "
        b"boxx=20.0, boxy=200.0, boxwidth=40.0, boxheight=400.0, boxang=0.0]\n"
    )
    (directory / "fits").mkdir()
    names = _write(directory / "fits", ".txt", [answer] * 40)
    columns = {"cntr1": range(len(names)), "cntr2": range(1, len(names) + 1), "stat": names}
    (directory / "pairs.tbl").write_text(format_table(columns))
    return [f"fits/{name}" for name in names]


def one_vcf(directory: Path) -> list[str]:
    return _bgzipped(directory, [_vcf(0, 60_000, 100)])
