process PART {
    input:
    val name

    output:
    path "${name}.txt"

    script:
    "turn PART $name; echo $name > ${name}.txt"
}

process MERGE {
    container params.image

    input:
    path parts

    output:
    path 'out'

    script:
    'cat /etc/edition a.txt b.txt > out; echo $GREETING; echo note >&2'
}

workflow {
    MERGE(PART(Channel.of('a', 'b')).collect())
}
