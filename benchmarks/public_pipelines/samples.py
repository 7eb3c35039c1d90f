"""Seeded references, reads and sample names."""

import gzip
import random
from collections.abc import Iterator, Mapping
from pathlib import Path

READ, FRAGMENT = 100, 300
_COMPLEMENT = str.maketrans("ACGT", "TGCA")


def sample_names(rng: random.Random, count: int) -> list[str]:
    return [f"S{number}" for number in rng.sample(range(10_000, 100_000), count)]


def write_reference(rng: random.Random, path: Path, contigs: int, bases: int) -> dict[str, str]:
    reference = {f"chr{n + 1}": "".join(rng.choices("ACGT", k=bases)) for n in range(contigs)}
    path.write_text("".join(f">{name}\n{text}\n" for name, text in reference.items()))
    return reference


def write_pairs(
    rng: random.Random, reference: Mapping[str, str], stem: Path, pairs: int
) -> list[Path]:
    fragments = [text for _, _, text in _fragments(rng, reference, pairs)]
    paths = [stem.with_name(f"{stem.name}_{mate}.fastq.gz") for mate in (1, 2)]
    mates = (fragments, [text.translate(_COMPLEMENT)[::-1] for text in fragments])
    for path, texts in zip(paths, mates, strict=True):
        rows = (f"@r{n}\n{text[:READ]}\n+\n{_qualities(rng)}\n" for n, text in enumerate(texts))
        path.write_bytes(gzip.compress("".join(rows).encode(), 1, mtime=0))
    return paths


def sorted_sam(rng: random.Random, reference: Mapping[str, str], reads: int) -> str:
    header = (f"@SQ\tSN:{name}\tLN:{len(text)}\n" for name, text in reference.items())
    rows = (
        f"r{n}\t0\t{name}\t{at + 1}\t60\t{READ}M\t*\t0\t0\t{text[:READ]}\t{_qualities(rng)}\n"
        for n, (name, at, text) in enumerate(_fragments(rng, reference, reads))
    )
    return "".join(("@HD\tVN:1.6\tSO:coordinate\n", *header, *rows))


def _fragments(
    rng: random.Random, reference: Mapping[str, str], count: int
) -> Iterator[tuple[str, int, str]]:
    """In the order of the reference."""
    for name, text in reference.items():
        for at in sorted(rng.choices(range(len(text) - FRAGMENT), k=count // len(reference))):
            yield name, at, text[at : at + FRAGMENT]


def _qualities(rng: random.Random) -> str:
    return "".join(rng.choices("5?DFI", k=READ))
