// Reads aligned in shards, and combined in two ways. The layout is that of nf-core's pipelines.

include { ALIGNMENT } from './workflows/alignment'

workflow {
    def shards = files("${params.input}/shard-*_1.fq").sort().collect { first ->
        [first.name - '_1.fq', [first, first.resolveSibling(first.name.replace('_1.fq', '_2.fq'))]]
    }
    def reads = channel.fromList(shards).map { shard, mates ->
        [[id: shard, sample: 'lambda', shards: shards.size()], mates]
    }
    ALIGNMENT(reads, channel.value([[id: 'lambda'], file("${params.input}/lambda.fa")]))
}
