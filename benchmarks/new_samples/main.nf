// Four kinds of reducer, in nf-core's style. Each row of the sheet has a sample, a lane and seconds.

include { JOIN; JOIN as IN_ORDER_OF_ENDING } from './join'

process ALIGN {
    tag "${meta.id}"

    input:
    tuple val(meta), val(seconds)

    output:
    tuple val(meta), path('*.aln'), emit: aligned
    path '*.log', emit: log

    script:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    sleep ${seconds}
    echo ${meta.id} > ${prefix}.aln
    echo done > ${prefix}.log
    """
}

process MERGE {
    tag "${meta.id}"

    input:
    tuple val(meta), path(parts, stageAs: '?/*')

    output:
    path '*.merged'

    script:
    "for part in ${parts}; do cat \$part; sleep 0.3; done > ${meta.id}.merged"
}

process SCAN {
    input:
    path 'logs/*'

    output:
    path 'report.txt'

    script:
    'for log in logs/*; do cat $log; sleep 0.2; done > report.txt'
}

workflow {
    def rows = file(params.input).splitCsv(header: true)
    def lanes = rows.countBy { row -> row.sample }
    ALIGN(channel.fromList(rows).map { row -> [[id: "${row.sample}_${row.lane}", sample: row.sample], row.seconds] })
    MERGE(
        ALIGN.out.aligned
            .map { meta, part -> [groupKey([id: meta.sample], lanes[meta.sample]), part] }
            .groupTuple(sort: { part -> part.name })
    )
    JOIN(ALIGN.out.aligned.map { _meta, part -> part }.toSortedList { part -> part.name })
    IN_ORDER_OF_ENDING(ALIGN.out.aligned.map { _meta, part -> part }.collect())
    SCAN(ALIGN.out.log.collect())
}
