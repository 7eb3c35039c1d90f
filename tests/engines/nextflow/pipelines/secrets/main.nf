include { SHARD } from '../shards/main'

process GATHER {
    secret 'BY_DIRECTIVE'
    beforeScript "export BEFORE=${secrets.IN_SET_UP}"
    publishDir 'output', mode: 'copy'
    input: path shards
    output: path 'all.txt'
    script:
    """
    cat ?.upper > all.txt
    echo ${secrets.IN_SCRIPT} ${System.getenv('API_TOKEN')} \$BY_DIRECTIVE \$BEFORE >> all.txt
    echo \$STORED \$LICENCE >> all.txt
    """
}

workflow {
    channel.fromList(files("${launchDir}/?.in").sort()) | SHARD | collect | GATHER
}
