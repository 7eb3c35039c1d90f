// The situations that a queue can change, in few enough tasks for the test cluster's slots.

include { SHARD; GATHER } from '../shards/main'
include { PART as GROUPED_PART; PART as SHORT_PART; PART as HELD_PART } from './steps'
include { JOIN as RELATIVE; JOIN as COPIED; JOIN as STEADY; JOIN as HELD } from './steps'
include { GROUP as GROUPED; GROUP as SHORT } from './steps'

process REPAIR {
    input: path raw
    output: path "${raw.baseName}.txt"
    script: "cp ${raw} ${raw.baseName}.txt"
}

workflow {
    def shards = SHARD(channel.fromList(files("${launchDir}/?.in").sort()))
    GATHER(shards.collect())
    RELATIVE(shards.collect())
    COPIED(shards.collect())
    STEADY(shards.filter { shard -> shard.baseName != 'b' }.collect())

    GROUPED_PART(channel.of('a', 'b'))
        | map { _name, part -> [groupKey([id: 'x'], 2), part] }
        | groupTuple
        | GROUPED
    GROUPED.out
        .join(channel.of([groupKey([id: 'x'], 2), 'X']))
        .view { key, file, mark -> "emitted ${key} ${key.getClass().name} ${file.name} ${mark}" }

    SHORT_PART(channel.of('a', 'b', 'c', 'd'))
        | map { _name, part -> [groupKey([id: 'all'], 4), part] }
        | groupTuple
        | SHORT

    def held = HELD_PART(channel.of('a', 'b')).map { _name, part -> part }
    def repaired = REPAIR(held.filter { part -> part.extension == 'raw' })
    HELD(held.filter { part -> part.extension == 'txt' }.mix(repaired).collect())
}
