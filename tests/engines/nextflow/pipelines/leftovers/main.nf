// Each process leaves something else on disk than a plain task does.
params.store = 'store'
params.fail = false

process STORED {
    storeDir params.store
    input: val x
    output: path "${x == 1 ? 'part1.txt' : x == 2 ? 'part2.{txt,csv}' : '*3.txt'}"
    script: "sleep 0.2; echo $x > part${x}.txt"
    stub: "touch part${x}.txt"
}

process GATHER {
    input: path parts
    output: path 'all'
    script: "cat $parts > all"
}

process MOVED {
    scratch true
    stageInMode 'copy'
    publishDir 'published', mode: 'move'
    input: path all
    output: path 'moved'
    script: "cp $all moved"
}

process GROOVY {
    output: path 'made'
    exec: task.workDir.resolve('made').text = 'made'
}

process PRINTS {
    stageInMode 'rellink'
    input: path made
    output: stdout
    script: "cat $made"
}

process TAKES_VALUE {
    tag 'two words'
    input: val text
    script: "echo $text"
}

process RETRIED {
    errorStrategy 'retry'
    output: path 'second'
    script: "[ ${task.attempt} = 2 ] && touch second"
}

process COLLECTED {
    input: path joined
    script: "cat $joined"
}

process LACKS_OUTPUT {
    errorStrategy 'ignore'
    output: path 'absent'
    script: 'true'
}

process FAILS {
    input: path all
    script: 'exit 3'
}

process KILLED {
    script: 'sleep 100'
}

workflow {
    all = GATHER(STORED(Channel.of(1, 2, 3)).collect())
    if (params.fail) {
        KILLED()
        FAILS(all)
    } else {
        MOVED(all)
        TAKES_VALUE(PRINTS(GROOVY()))
        COLLECTED(RETRIED().collectFile(name: 'joined'))
        LACKS_OUTPUT()
    }
}
