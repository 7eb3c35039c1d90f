process MAKE {
    input: tuple val(meta), path(source)
    output:
    tuple val(meta), path('*.out'), emit: out
    path 'versions.yml', emit: versions
    script: 'true'
}

process TAKE {
    input: tuple val(meta), path(parts, stageAs: '?/*')
    script: "join-them ${parts}"
}

process MERGE {
    input: tuple val(meta), path(bams)
    script:
    def listed = bams.join(' ')
    """
    # samtools cat ${listed} would not sort
    samtools \\
        merge ${task.ext.args} out.bam ${listed}
    """
}

process USE {
    input:
    val sample
    path reference
    script: "use ${reference}"
}

process COUNT {
    input: val values
    script: "echo ${values}"
}

process NATIVE {
    input: path parts
    exec: println parts
}
