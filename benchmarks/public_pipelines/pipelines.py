"""For each pipeline: make its samples in `data`, and give the arguments of `nextflow run`."""

import random
import shutil
import subprocess
from pathlib import Path

from samples import sample_names, sorted_sam, write_pairs, write_reference

from wfxform_workflows.nextflow import generate

HERE = Path(__file__).parent


def taxprofiler(checkout: Path, data: Path, rng: random.Random) -> list[str]:
    """The whole pipeline, with no classifier: fastp, FastQC, run merging and MultiQC."""
    reference = write_reference(rng, data / "reference.fasta", 1, 100_000)
    rows = ["sample,run_accession,instrument_platform,fastq_1,fastq_2,fasta"]
    for name in sample_names(rng, 1):
        for run in range(3):
            first, second = write_pairs(rng, reference, data / f"{name}_run{run}", 10_000)
            rows.append(f"{name},run{run},ILLUMINA,{first},{second},")
    (data / "samples.csv").write_text("\n".join(rows) + "\n")
    (data / "databases.csv").write_text(f"tool,db_name,db_params,db_path\nkraken2,none,,{data}\n")
    return [
        *(str(checkout), "-profile", "apptainer"),
        *(f"--input={data}/samples.csv", f"--databases={data}/databases.csv"),
        *("--skip_preprocessing_qc", "--perform_shortread_qc"),
        *("--perform_runmerging", "--save_runmerged_reads"),
    ]


def sarek(checkout: Path, data: Path, rng: random.Random) -> list[str]:
    """The subworkflow BAM_VARIANT_CALLING_MPILEUP, on two samples and four intervals."""
    reference = write_reference(rng, data / "reference.fasta", 4, 500_000)
    for name, text in reference.items():
        (data / f"{name}.bed").write_text(f"{name}\t0\t{len(text)}\n")
    for name in sample_names(rng, 2):
        sam = sorted_sam(rng, reference, 60_000).encode()
        subprocess.run(["samtools", "view", "-1o", data / f"{name}.bam"], input=sam, check=True)
    (data / "checkout").symlink_to(checkout)
    shutil.copy(HERE / "sarek.nf", data / "main.nf")
    shutil.copy(HERE / "sarek.config", data / "nextflow.config")
    return [str(data / "main.nf"), f"--samples={data}"]


def rnaseq_nf(checkout: Path, data: Path, rng: random.Random) -> list[str]:
    """The whole pipeline: Salmon, FastQC and MultiQC."""
    reference = write_reference(rng, data / "transcripts.fasta", 50, 2_000)
    for name in sample_names(rng, 2):
        write_pairs(rng, reference, data / name, 10_000)
    reads, transcripts = f"{data}/*_{{1,2}}.fastq.gz", data / "transcripts.fasta"
    return [str(checkout), f"--reads={reads}", f"--transcriptome={transcripts}"]


def animation(data: Path, rng: random.Random) -> list[str]:
    """Our own example, with a number of frames that the seed chooses."""
    main = generate(data / "pipeline", "animation")
    return [str(main), f"--frames={rng.randint(22, 26)}", "--pixels=400"]


PUBLIC = {"taxprofiler": taxprofiler, "sarek": sarek, "rnaseq-nf": rnaseq_nf}
