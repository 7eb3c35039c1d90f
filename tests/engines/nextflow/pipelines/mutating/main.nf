// Groovy that changes objects and files. Were any of it run once more, the results would show it.
params.listed = ['p']
params.indexed = ['i']
params.called = ['f']
params.guarded = ['w']
params.filled = ['t']
params.configured = ['c']
params.word = 'word'
count = 0
total = 0

def grown() { params.called.add('x'); params.called.join(' ') }
def counted() { [1].each { one -> count += one }; count }
def spelt() { params.word.replace('w', 'W') }

process PART {
    input: val meta
    output: tuple val(meta), path("${meta.n}.txt"), val({ meta.emitted.add('x'); meta.emitted.size() })
    script: "turn PART ${meta.n}; echo ${meta.n} > ${meta.n}.txt"
}

process EXT {
    tag "${task.index} in ${workflow.launchDir.name} and ${moduleDir.name}"
    input: path parts
    output: stdout
    script:
    task.ext.options << 'x'
    "echo EXT ${task.ext.options} ${task.ext.made}; cat ${parts}"
}

process PARAMS {
    input: path parts
    output: stdout
    when: params.guarded.add('x')
    script:
    params.listed.replaceAll { word -> word + 'x' }
    params['indexed'].add('x')
    "echo PARAMS ${params.listed} ${params.indexed} ${params.guarded} ${spelt()}; cat ${parts}"
}

process FUNCTION {
    input: path parts
    output: stdout
    script: "echo FUNCTION ${grown()}; cat ${parts}"
}

process COUNTER {
    input: path parts
    output: stdout
    script: "echo COUNTER ${counted()}; cat ${parts}"
}

process THIS {
    input: path parts
    output: stdout
    script:
    this.total += 1
    "echo THIS ${total}; cat ${parts}"
}

process APPEND {
    input:
    path parts
    val notes
    output: stdout
    script:
    notes << 'script\n'
    "echo APPEND; cat ${parts}"
}

process DIRECTIVE {
    input:
    path parts
    val notes
    output: stdout
    when: notes.append('when\n') == null
    script: "echo DIRECTIVE; cat ${parts}"
}

process HANDED_OVER {
    input:
    path parts
    val notes
    output: stdout
    when: (handed = notes) != null
    script:
    handed << 'handed\n'
    "echo HANDED_OVER; cat ${parts}"
}

process TEMPLATE {
    input: path parts
    output: stdout
    script: template 'changing.sh'
}

process WRITING_TEMPLATE {
    input:
    path parts
    val notes
    output: stdout
    script: template 'writing.sh'
}

process ITEMS {
    input: tuple val(key), val(ids), path(parts)
    output: stdout
    script: "echo ITEMS ${ids.join(' ')}; cat ${parts}"
}

workflow {
    def notes = file('notes')
    def seen = []
    PART(channel.of(1..3).map { n -> [n: n, id: "s${n}".toString(), tags: ['t'], emitted: []] })
    parts = PART.out.map { _meta, part, _count -> part }.toSortedList { part -> part.name }
    items = PART.out.map { meta, part, count ->
        meta.replace('id', meta.id + '_')
        meta.tags.replaceAll { tag -> tag + 'x' }
        number = meta.n
        seen.add(number)
        ['all', "${meta.id}${meta.tags[0]}${count}".toString(), part]
    }
    EXT(parts)
        .mix(PARAMS(parts), FUNCTION(parts), APPEND(parts, notes), DIRECTIVE(parts, notes))
        .mix(COUNTER(parts), THIS(parts), HANDED_OVER(parts, notes))
        .mix(TEMPLATE(parts), WRITING_TEMPLATE(parts, notes), ITEMS(items.groupTuple(sort: { one -> one instanceof Path ? one.name : one })))
        .view { text -> "${text.readLines().join(' ')} ${seen.size()}" }
}
