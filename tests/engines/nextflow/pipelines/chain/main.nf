// WRITE ends only once its first line has come through the early runs of both other processes.

process WRITE {
    output:
    path 'a.txt'

    script:
    """
    echo one > a.txt
    for turn in \$(seq 1500); do
        seq 2000 >> a.txt
        if grep -qs ONE ../../wf/run.*/*/spool/run.0/work/c.txt; then break; fi
        sleep 0.1
    done
    [ \$turn != 1500 ]
    echo two >> a.txt
    """
}

process UPPER {
    input:
    path text

    output:
    path 'b.txt'

    script:
    """
    tr a-z A-Z < ${text} > b.txt
    """
}

process WORDS {
    publishDir 'output', mode: 'copy'

    input:
    path text

    output:
    path 'c.txt'

    script:
    """
    cut -c 1-3 ${text} > c.txt
    """
}

workflow {
    WORDS(UPPER(WRITE()))
}
