// Samples of four lanes. They keep two cores busy to the end, so no reducer can gain.

params.samples = 12

process PART {
    input:
    tuple val(sample), val(lane)

    output:
    tuple val(sample), path("${sample}_${lane}.txt")

    script:
    "seq ${lane} 4 8000000 | gzip -1 | gzip -d > ${sample}_${lane}.txt"
}

process PACK {
    publishDir 'output', mode: 'copy'

    input:
    tuple val(sample), path(parts)

    output:
    path "${sample}.gz"

    script:
    "gzip -n -c ${parts} > ${sample}.gz"
}

workflow {
    PART(channel.of(1..(params.samples as int)).combine(channel.of(1..4)))
    PACK(PART.out.map { sample, part -> [groupKey(sample, 4), part] }.groupTuple(sort: { part -> part.name }))
}
