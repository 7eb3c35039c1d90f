// A chain with no reducer. ALIGN streams as it is, and COMPRESS with `--stream COMPRESS`.

params.outdir = 'output'

process DECOMPRESS {
    input:
    path packed

    output:
    path 'reads.fq'

    script:
    """
    bzip2 -dc ${packed} > reads.fq
    """
}

process ALIGN {
    input:
    path reference
    path reads

    output:
    path 'reads.sam'

    script:
    """
    minimap2 -a -x sr -t 1 -K 500k ${reference} ${reads} > reads.sam
    """
}

process COMPRESS {
    publishDir params.outdir, mode: 'copy'

    input:
    path alignments

    output:
    path 'reads.bam'

    script:
    """
    samtools view --no-PG -b -o reads.bam ${alignments}
    """
}

workflow {
    DECOMPRESS(file("${projectDir}/input/reads.fq.bz2"))
    ALIGN(file("${projectDir}/input/lambda.fa"), DECOMPRESS.out)
    COMPRESS(ALIGN.out)
}
