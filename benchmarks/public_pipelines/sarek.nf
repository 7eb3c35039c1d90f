// Calls sarek's subworkflow under the name that sarek's own config expects.

include { BAM_VARIANT_CALLING_MPILEUP } from './checkout/subworkflows/local/bam_variant_calling_mpileup/main'

workflow BAM_VARIANT_CALLING_GERMLINE_ALL {
    def beds = files("${params.samples}/*.bed").sort()
    BAM_VARIANT_CALLING_MPILEUP(
        channel.fromPath("${params.samples}/*.bam").map { bam -> [[id: bam.baseName], bam, []] },
        channel.value([[id: 'dict'], []]),
        channel.value([[id: 'fasta'], file("${params.samples}/reference.fasta")]),
        channel.fromList(beds).map { bed -> [bed, beds.size()] },
    )
}

workflow SAREK {
    BAM_VARIANT_CALLING_GERMLINE_ALL()
}

workflow NFCORE_SAREK {
    SAREK()
}

workflow {
    NFCORE_SAREK()
}
