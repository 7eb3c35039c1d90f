// One gather for each situation, so that one start of Nextflow tries them all.

include { PART as SORTED_PART } from './part'
include { PART as ARRIVAL_PART } from './part'
include { PART as NUMBERED_PART } from './part'
include { PART as RETRIED_PART } from './part'
include { PART as SCRATCH_PART } from './part'
include { PART as RELATIVE_PART } from './part'
include { PART as COPIED_PART } from './part'
include { PART as PYTHON_PART } from './part'
include { PART as LEAK_PART } from './part'
include { PART as WRITER_PART } from './part'
include { PART as REWORDED_PART } from './part'
include { PART as VARIABLE_PART } from './part'
include { PART as COUNTED_PART } from './part'
include { PART as CHAINED_PART } from './part'
include { PART as NOTED_PART } from './part'
include { PART as GROUPED_PART } from './part'
include { PART as SHORT_PART } from './part'

process SORTED {
    beforeScript { "export GREETING=hello${task.attempt}" }
    afterScript "echo after >> '${launchDir}/after-scripts'"
    input: path parts
    output:
    path 'sorted.txt'
    eval 'echo evaluated'
    stdout
    script:
    """
    cat ${parts} > sorted.txt; echo \$GREETING >> sorted.txt; echo said; echo warned >&2
    """
}

process ARRIVAL {
    input: path parts, stageAs: 'in*/*'
    output: path 'arrival.txt'
    script: "cat ${parts} > arrival.txt"
}

process NUMBERED {
    input: path 'part?.txt'
    output: path 'numbered.txt'
    script: "cat part1.txt part2.txt part3.txt > numbered.txt"
}

process RETRIED {
    errorStrategy 'retry'
    input: path parts
    output: path 'retried.txt'
    script: "cat ${parts} > retried.txt; test ${task.attempt} = 2"
}

process SCRATCH {
    scratch true
    input: path parts
    output: path 'scratch.txt'
    script: "cat ?.txt > scratch.txt"
}

process RELATIVE {
    stageInMode 'rellink'
    input: path parts, stageAs: 'in/*'
    output: path 'relative.txt'
    script: "cat in/* > relative.txt"
}

process COPIED {
    stageInMode 'copy'
    input: path parts
    output: path 'copied.txt'
    script: "find ?.txt -type f > copied.txt"
}

process PYTHON {
    input: path parts
    output:
    path 'python.txt'
    script:
    """
    #!/usr/bin/python3 -I
    open('python.txt', 'w').write(''.join(open(f'{n}.txt').read() for n in 'abc'))
    """
}

process LEAK {
    input: path parts
    output: path 'leak.txt'
    script: "cat ?.txt > /dev/null; (head -c 2M /dev/zero; whereabouts) | gzip > leak.txt"
}

process WRITER {
    input: path parts
    output: path 'writer.txt'
    script: "echo more >> ./a.txt; cat ?.txt > writer.txt"
}

process REWORDED {
    input: path parts
    output: path 'reworded.txt'
    script: "cat ?.txt > reworded.txt; echo ${params.word} >> reworded.txt"
}

process VARIABLE {
    beforeScript "export WORD=${params.word}"
    input: path parts
    output: path 'variable.txt'
    script: "cat ?.txt > variable.txt; echo \$WORD >> variable.txt"
}

process COUNTED {
    beforeScript "echo before >> '${launchDir}/before-scripts'"
    input: path parts
    output: path 'counted.txt'
    script: "cat ?.txt > counted.txt"
}

process TRIM {
    input: tuple val(meta), val(text)
    output: tuple val(meta), path('*.trimmed')
    script: "turn TRIM ${meta.id}; echo ${text} > ${meta.id}.trimmed"
}

// As nf-core writes a module: no file's name is in its outputs, and this one is not in its script.
process ALIGN {
    input: tuple val(meta), path(reads)
    output:
    tuple val(meta), path('*.bam'), emit: bam
    tuple val(meta), path('*.bai'), emit: bai
    tuple val(meta), path('*.crai'), emit: crai, optional: true
    script:
    def prefix = task.ext.prefix ?: meta.id
    if (!task.memory) log.warn 'no memory is given'
    """
    for kind in bam bai; do cat ${reads} > ${prefix}.\$kind; done
    """
}

process LANES {
    tag "${meta.id}"
    input: tuple val(meta), path(bams), path(indexes)
    output: path "lanes-${meta.id}.txt"
    script: "cat ${listed(bams)} ${listed(indexes)} > lanes-${meta.id}.txt"
}

process CHAINED {
    input: tuple val(label), val(count), path(parts, stageAs: '?/*')
    output: path 'chained.txt'
    script: "echo ${label} ${count} | cat ${parts} - > chained.txt"
}

process TALLIED {
    input: path parts
    output: path 'tallied.txt'
    script: "cat ?.txt > tallied.txt"
}

process NOTED {
    input: path parts
    output: path 'noted.txt'
    script:
    file("${launchDir}/notes") << 'once\n'
    "cat ?.txt > noted.txt"
}

def listed(files) {
    files.collect { file -> file.name }.sort().join(' ')
}

process GROUPED {
    tag "${meta.id}"
    input: tuple val(meta), path(parts, stageAs: '?/*')
    output: tuple val(meta), path("grouped-*.txt")
    script: "sort ${parts} > grouped-${meta.id}.txt"
}

process SHORT {
    tag "${meta.id}"
    input: tuple val(meta), path(parts, stageAs: '?/*')
    output: tuple val(meta), path("short-*.txt")
    script: "sort ${parts} > short-${meta.id}.txt"
}

workflow {
    def names = channel.of('a', 'b', 'c')
    parts = names  // A global variable, which the processes' inputs of that name hide.
    SORTED(SORTED_PART(names).map { _name, part -> part }.toSortedList { part -> part.name })
    ARRIVAL(ARRIVAL_PART(names).map { _name, part -> part }.collect())
    NUMBERED(NUMBERED_PART(names).map { _name, part -> part }.collect())
    RETRIED(RETRIED_PART(names).map { _name, part -> part }.toSortedList { part -> part.name })
    SCRATCH(SCRATCH_PART(names).map { _name, part -> part }.collect())
    RELATIVE(RELATIVE_PART(names).map { _name, part -> part }.collect())
    COPIED(COPIED_PART(names).map { _name, part -> part }.collect())
    PYTHON(PYTHON_PART(names).map { _name, part -> part }.collect())
    LEAK(LEAK_PART(names).map { _name, part -> part }.collect())
    WRITER(WRITER_PART(names).map { _name, part -> part }.collect())
    REWORDED(REWORDED_PART(names).map { _name, part -> part }.collect())
    VARIABLE(VARIABLE_PART(names).map { _name, part -> part }.collect())
    COUNTED(COUNTED_PART(names).map { _name, part -> part }.collect())
    NOTED(NOTED_PART(names).map { _name, part -> part }.collect())
    def tally = 0
    TALLIED(NOTED_PART.out.map { name, part -> ++tally ? part : name }.collect())
    TALLIED.out.view { _file -> "emitted ${tally} names" }
    SORTED.out[1].view { text -> "emitted ${text}" }
    SORTED.out[2].view { text -> "emitted ${text.trim()}" }

    def forks = CHAINED_PART(names).multiMap { name, part ->
        twice: [name, [part, part]]
        once: part
    }
    def chain = forks.twice
        .transpose()
        .unique { name, _part -> name }
        .combine(channel.of(['a', 1], ['b', 0], ['c', 1]), by: 0)
        .filter { _name, _part, isWanted -> isWanted }
        .flatMap { _name, part, _isWanted -> [[part]] }
        .concat(forks.once.collate(2))
        .flatten()
        .ifEmpty([])
        .collect(sort: { part -> part.name })
        .map { parts -> [parts] }
    CHAINED(channel.of('x', 'y').first().combine(forks.once.count()).combine(chain))

    def lanes = channel.of('s_L1', 's_L2', 's_L10', 'solo_L1')
    ALIGN(TRIM(lanes.map { id -> [[id: id, lanes: id.startsWith('solo') ? 1 : 3], id] }))
    def samples = ALIGN.out.bam
        .join(ALIGN.out.bai.mix(ALIGN.out.crai))
        .map { meta, bam, bai -> [groupKey([id: meta.id - ~/_L\d+$/], meta.lanes), bam, bai] }
        .groupTuple()
        .branch { key, bams, bais ->
            single: bams.size() == 1
            several: true
                return [key.getGroupTarget(), bams, bais]
        }
    LANES(samples.several)

    GROUPED_PART(channel.of('x1', 'x2', 'y1', 'y2'))
        | map { name, part -> [groupKey([id: name[0]], 2), part] }
        | groupTuple
        | GROUPED
    GROUPED.out
        .join(channel.of('x', 'y').map { id -> [groupKey([id: id], 2), id.toUpperCase()] })
        .view { key, file, mark -> "emitted ${key} ${key.getClass().name} ${file.name} ${mark}" }

    SHORT_PART(channel.of('a', 'b', 'c', 'd'))
        | map { _name, part -> [groupKey([id: 'all'], 4), part] }
        | groupTuple
        | SHORT
}
