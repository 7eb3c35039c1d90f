// PACK holds 60 MB, and works for 0.3 s before it reads. STAMP differs in every run.

process PART {
    tag "${text.baseName}"
    maxForks 1
    storeDir "${params.precious}/store"
    input: path text
    output: path "${text.baseName}.part"
    script:
    """
    if [[ ${text} == c.in && -d ${launchDir}/.nextflow/wfxform ]]; then
        until ((SECONDS > 100)) || compgen -G '${workDir}/wf/run.*/*/spool/run.0/work/busy' >/dev/null; do
            sleep 0.1
        done
    fi
    cat ${text} ${launchDir}/footer.txt > ${text.baseName}.part
    """
}

process PACK {
    publishDir params.precious, mode: 'copy'
    input: path parts
    output: path 'all.txt'
    script:
    """
    pack.py ${parts} > all.txt
    """
}

process STAMP {
    input: path all
    output: path 'stamp.txt'
    script: 'date +%s%N > stamp.txt'
}

workflow {
    PART(channel.fromList(files(params.texts).sort()))
    PACK(PART.out.toSortedList { part -> part.name }) | STAMP
    PACK.out.collectFile(name: 'copy.txt', storeDir: params.outdir)
}
