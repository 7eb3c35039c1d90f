// Only parsed, never run.
include { INNER; INNER as AGAIN } from './inner'
include { MAKE as INDEX; MERGE; USE; USE as SHARED; COUNT; NATIVE } from './modules/tools'
include { TAKE as SORTED; TAKE as RAW; TAKE as UNDONE; TAKE as FILED } from './modules/tools.nf'
include { TAKE as EITHER; TAKE as COMMENTED } from './modules/tools'
include { BROKEN } from './modules/broken'
include { ABSENT } from './modules/absent'
include { validate } from 'plugin/nf-schema'

workflow {
    samples = Channel.fromPath(params.sheet).splitCsv()
    INNER(samples)
    AGAIN(samples)
    SORTED(INNER.out.made.toSortedList())
    MERGE(INNER.out.made.groupTuple())
    RAW(INNER.out.untouched.groupTuple())
    UNDONE(INNER.out.made.groupTuple().transpose())
    FILED(INNER.out.made.collectFile(name: 'all'))
    USE(samples, INDEX(Channel.fromPath(params.fasta)).out.collect())
    SHARED(samples, INNER.out.made.collect())
    COUNT(INNER.out.made.collect())
    NATIVE(INNER.out.made.collect())
    either = Channel.empty()
    if (params.join) {
        either = INNER.out.made.groupTuple(sort: true)
    }
    EITHER(either)
    COMMENTED(INNER.out.made /* .collect() */.map { "$it.groupTuple()" })
}
