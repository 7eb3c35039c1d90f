process PART {
    tag "${name}"
    input: val name
    output: tuple val(name), path("${name}.*")
    script:
    def is_raw = task.process == 'HELD_PART' && name == 'b' && params.round > 1
    """
    turn ${task.process} ${name}  # Round ${params.round}
    echo ${name} > ${name}.txt
    if ${is_raw}; then mv ${name}.txt ${name}.raw; fi
    """
    stub: "touch ${name}.txt"
}

process JOIN {
    afterScript "(find in -type f | wc -l; find in -lname '..*' | wc -l) >> ${task.process}.txt"
    input: path parts, stageAs: 'in/*'
    output: path "${task.process}.txt"
    script: "cat in/* > ${task.process}.txt"
    stub: "touch ${task.process}.txt"
}

process GROUP {
    input: tuple val(meta), path(parts, stageAs: '?/*')
    output: tuple val(meta), path("${task.process}.txt")
    script: "sort ${parts} > ${task.process}.txt"
    stub: "touch ${task.process}.txt"
}
