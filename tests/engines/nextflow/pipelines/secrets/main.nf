include { SHARD } from '../shards/main'

process GATHER {
    secret 'BY_DIRECTIVE'
    beforeScript "export BEFORE=${secrets.IN_SET_UP}; . /usr/share/modules/init/bash"
    module 'tool'
    conda "${launchDir}/environment"
    publishDir 'output', mode: 'copy'
    input: path shards
    output: path 'all.txt'
    script:
    """
    cat ?.upper > all.txt
    echo ${secrets.IN_SCRIPT} ${System.getenv('API_TOKEN')} \$BY_DIRECTIVE \$BEFORE >> all.txt
    echo \$STORED \$LICENCE \$BY_MODULE \$BY_CONDA >> all.txt
    """
}

workflow {
    channel.fromList(files("${launchDir}/?.in").sort()) | SHARD | collect | GATHER
}
