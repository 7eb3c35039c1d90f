process SHARD {
    tag "${text.baseName}"
    input: path text
    output: path '*.upper'
    script:
    """
    turn SHARD ${text.baseName}
    tr a-z A-Z < ${text} > ${text.baseName}.upper
    """
    stub: "touch ${text.baseName}.upper"
}

process GATHER {
    publishDir 'output', mode: 'copy'
    input: path shards
    output: path 'all.txt'
    script: "cat ${shards.toSorted { shard -> shard.name }.join(' ')} > all.txt"
    stub: 'echo stub > all.txt'
}

workflow {
    channel.fromList(files("${launchDir}/?.in").sort()) | SHARD | collect | GATHER
}
