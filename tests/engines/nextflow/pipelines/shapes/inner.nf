include { MAKE; TAKE as GROUPED } from "${projectDir}/modules/tools"

workflow INNER {
    take:
    samples

    main:
    MAKE(samples)
    MAKE.out.out.groupTuple().branch { many: it[1].size() > 1; one: true }.set { groups }
    GROUPED(groups.many)

    emit:
    made = MAKE.out.out
    untouched = samples
}
