process PART {
    errorStrategy 'retry'
    input: val n
    output: path "${n}.txt"
    script:
    """
    [ $n != 2 ] || [ $task.attempt = 2 ]
    work 0.5
    echo $n > ${n}.txt
    """
}

process JOIN {
    cpus 2
    publishDir 'results', mode: 'copy'
    input: path parts
    output: path 'all.txt'
    script: "sort $parts > all.txt"
}

workflow { JOIN(PART(Channel.of(1, 2, 3, 4)).collect()) }
