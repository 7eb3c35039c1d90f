"""The tools of sequencing pipelines, each on one thread."""

from catalogue import inputs
from catalogue import sequencing_inputs as data
from catalogue.entry import Entry, only

_STAR = "STAR --runMode genomeGenerate --genomeSAindexNbases 7 --genomeDir index --genomeFastaFiles"
_STAR_INDEX = f"{_STAR} genome.fa; rm -f Log.out index/Log.out"
_STAR_ALIGN = "STAR --genomeDir index --readFilesIn FILES --limitIObufferSize 1000000 5000000"
_STAR_MODES = only("--genomeFastaFiles --readFilesCommand")
_KRAKEN2_INDEX = r"""
mkdir index
printf '1\t|\t1\t|\tno rank\t|\n2\t|\t1\t|\tspecies\t|\n' > nodes.dmp
printf '%s\t|\tx\t|\t\t|\tscientific name\t|\n' 1 2 > names.dmp
printf 'chr1\t2\n' > map
/usr/lib/kraken2/build_db -k 35 -l 31 -c 200000 -n . -m map \
    -H index/hash.k2d -t index/taxo.k2d -o index/opts.k2d < genome.fa
"""
_PICARD = "TMP_DIR=tmp QUIET=true VERBOSITY=ERROR"
_ADAPTER = "AGATCGGAAGAGC"


def _samtools(verb: str, rest: str, processes: str, deciding: str = "") -> Entry:
    return Entry(f"samtools {verb}", f"samtools {verb} {rest}", data.alignments, "samtools",
                 only(deciding, valued="o@TO"), verbs=1, processes=processes)  # fmt: skip


def _bcftools(verb: str, rest: str) -> Entry:
    # A region makes it jump through an index.
    syntax = only("-r -R", "--regions=-r --regions-file=-R", valued="oOfiem")
    return Entry(f"bcftools {verb}", f"bcftools {verb} {rest}", inputs.one_vcf, "bcftools",
                 syntax, verbs=1, processes=f"BCFTOOLS_{verb.upper()}*")  # fmt: skip


def _bedtools(verb: str, rest: str, make_inputs: inputs.Maker = data.intervals) -> Entry:
    return Entry(f"bedtools {verb}", f"bedtools {verb} {rest} > out", make_inputs, "bedtools",
                 only(), verbs=1, processes=f"*BEDTOOLS_{verb.upper()}*")  # fmt: skip


ENTRIES = [
    # Trimming and quality control
    Entry("fastp", "fastp -w 1 -i FILES -o out.fq.gz -j /dev/null -h /dev/null", data.many_reads,
          "fastp", only(), processes="FASTP FASTP_*"),
    Entry("cutadapt", f"cutadapt --quiet -a {_ADAPTER} -o out.fq FILES", data.many_reads,
          "cutadapt", only(), processes="CUTADAPT*"),
    Entry("trim_galore", "trim_galore --gzip FILES", data.reads, "trim-galore", only(),
          processes="TRIMGALORE"),
    Entry("skewer", f"skewer --quiet -x {_ADAPTER} -o out FILES", data.many_reads, "skewer",
          only(), processes="SKEWER"),
    Entry("fastqc", "fastqc -q FILES", data.reads, "fastqc", only(), processes="FASTQC FASTQC_*",
          # Its first start writes a cache of fonts to the home directory.
          prepare="zcat reads.fq.gz | head -4 > first.fq; fastqc first.fq"),
    Entry("bbduk.sh", "bbduk.sh -Xmx500m threads=1 in=FILES out=out.fq entropy=0.3",
          data.many_reads, "bbmap", only(), processes="BBMAP_BBDUK"),
    Entry("seqtk seq", "seqtk seq -A FILES > out", data.many_reads, "seqtk", only(), verbs=1,
          processes="SEQTK_SEQ"),
    Entry("seqkit stats", "seqkit stats -j 1 FILES > out", data.many_reads, "seqkit", only(),
          verbs=1, processes="SEQKIT_STATS"),
    # Indexes
    Entry("bwa index", "bwa index -p index FILES", data.genome, "bwa", only(), verbs=1,
          processes="BWA_INDEX BWAMEM1_INDEX"),
    Entry("bowtie-build", "bowtie-build -q FILES index", data.genome, "bowtie", only(),
          processes="BOWTIE_BUILD"),
    Entry("bowtie2-build", "bowtie2-build -q FILES index", data.genome, "bowtie2", only(),
          processes="BOWTIE2_BUILD"),
    Entry("hisat2-build", "hisat2-build -q FILES index", data.genome, "hisat2", only(),
          processes="HISAT2_BUILD"),
    Entry("STAR --genomeFastaFiles", f"{_STAR} FILES", data.genome, "rna-star",
          _STAR_MODES, processes="STAR_GENOMEGENERATE*"),
    Entry("makeblastdb", "makeblastdb -dbtype nucl -in FILES -out index", data.genome,
          "ncbi-blast+", only(), processes="BLAST_MAKEBLASTDB"),
    # Aligners. With `-K` a small input takes several batches, as a real one does.
    Entry("bwa mem", "bwa mem -v 1 -K 100000 genome.fa FILES > out", data.reads, "bwa", only(),
          verbs=1, prepare="bwa index genome.fa", processes="BWA_MEM BWAMEM1_MEM"),
    Entry("minimap2", "minimap2 -ax sr -t 1 -K 100k genome.fa FILES > out", data.reads,
          "minimap2", only("-d", valued="xtKo"), processes="MINIMAP2_ALIGN*"),
    Entry("bowtie", "bowtie -S -x index FILES > out", data.reads, "bowtie", only(),
          prepare="bowtie-build genome.fa index", processes="BOWTIE_ALIGN* BOWTIE_MAP_*"),
    Entry("bowtie2", "bowtie2 -x index -U FILES > out", data.reads, "bowtie2", only(),
          prepare="bowtie2-build genome.fa index", processes="BOWTIE2_*ALIGN*"),
    Entry("hisat2", "hisat2 -x index -U FILES > out", data.plain_reads, "hisat2", only(),
          prepare="hisat2-build genome.fa index", processes="HISAT2_ALIGN"),
    Entry("STAR", _STAR_ALIGN, data.plain_reads, "rna-star", _STAR_MODES,
          prepare=_STAR_INDEX),
    Entry("STAR --readFilesCommand", f"{_STAR_ALIGN} --readFilesCommand zcat", data.reads,
          "rna-star", _STAR_MODES, prepare=_STAR_INDEX, processes="STAR_ALIGN*"),
    Entry("salmon quant", "salmon quant --no-version-check -q -p 1 -l U -i index -r FILES -o out",
          data.many_reads, "salmon", only("-a", "--alignments=-a"), verbs=1,
          prepare="salmon --no-version-check index -p 1 -t genome.fa -i index",
          processes="SALMON_QUANT"),
    Entry("kallisto quant", "kallisto quant --single -l 200 -s 20 -i index -o out FILES",
          data.many_reads, "kallisto", only(), verbs=1,
          prepare="kallisto index -i index genome.fa", processes="KALLISTO_QUANT"),
    Entry("blastn", "blastn -db genome.fa -outfmt 6 -query FILES -out out", data.contigs,
          "ncbi-blast+", only(), prepare="makeblastdb -dbtype nucl -in genome.fa",
          processes="BLAST_BLASTN"),
    Entry("diamond blastx", "diamond blastx --quiet -p 1 -d index -q FILES -o out", data.contigs,
          "diamond-aligner", only(), verbs=1, processes="DIAMOND_BLASTX",
          prepare="prodigal -i genome.fa -a genes.faa; diamond makedb --in genes.faa -d index"),
    Entry("kraken2", "kraken2 --db index --output out FILES", data.plain_reads, "kraken2",
          only(), processes="KRAKEN2_KRAKEN2", prepare=_KRAKEN2_INDEX),
    Entry("prodigal", "prodigal -q -i FILES -o out", data.contigs, "prodigal", only(),
          processes="PRODIGAL"),
    # Alignments
    _samtools("sort", "-o out.bam FILES", "SAMTOOLS_SORT*"),
    _samtools("view", "-b -q 10 -o out.bam FILES", "SAMTOOLS_VIEW*", "-M"),
    _samtools("index", "FILES out.bai", "SAMTOOLS_INDEX* INDEX_CRAM INDEX_MARKDUPLICATES"),
    _samtools("flagstat", "FILES > out", "SAMTOOLS_FLAGSTAT*"),
    _samtools("stats", "FILES > out", "SAMTOOLS_STATS*"),
    _samtools("fastq", "FILES > out", "SAMTOOLS_FASTQ SAMTOOLS_BAM2FQ"),
    _samtools("depth", "FILES > out", "SAMTOOLS_DEPTH", "-r"),
    _samtools("markdup", "FILES out.bam", "SAMTOOLS_MARKDUP"),
    Entry("picard MarkDuplicates",
          f"PicardCommandLine MarkDuplicates I=FILES O=out.bam M=out.txt {_PICARD}",
          data.few_alignments, "picard-tools", only(), verbs=1, known_as="picard",
          processes="*PICARD_MARKDUPLICATES*"),
    Entry("picard MergeSamFiles", f"PicardCommandLine MergeSamFiles I=FILES O=out.bam {_PICARD}",
          data.alignment_parts, "picard-tools", only(), verbs=1, known_as="picard",
          processes="*PICARD_MERGESAMFILES*"),
    Entry("featureCounts", "featureCounts -a genes.gtf -o out FILES", data.alignment_parts,
          "subread", only(), processes="SUBREAD_FEATURECOUNTS*"),
    Entry("stringtie", "stringtie -G genes.gtf -o out.gtf FILES", data.alignments, "stringtie",
          only("--merge"), processes="STRINGTIE_STRINGTIE"),
    Entry("macs2 callpeak", "macs2 callpeak --nomodel -g 200000 -n out -t FILES",
          data.few_alignments, "macs", only(), verbs=1, processes="MACS2_CALLPEAK*"),
    Entry("computeMatrix scale-regions",
          "computeMatrix scale-regions -p 1 -R genes.bed -S FILES -o out.gz", data.coverage,
          "pypi:deeptools", only(), verbs=1, processes="*DEEPTOOLS_COMPUTEMATRIX*"),
    _bedtools("genomecov", "-bg -ibam FILES", data.alignments),
    _bedtools("bamtobed", "-i FILES", data.alignments),
    _bedtools("sort", "-i FILES"),
    _bedtools("merge", "-i FILES"),
    _bedtools("intersect", "-a FILES -b genes.bed"),
    # Variants
    Entry("bcftools mpileup", "bcftools mpileup -f genome.fa -Ou -o out FILES",
          data.few_alignments, "bcftools", only("-r -R", "--regions=-r --regions-file=-R", "oOf"),
          verbs=1, processes="BCFTOOLS_MPILEUP"),
    Entry("freebayes", "freebayes -f genome.fa FILES > out", data.few_alignments, "freebayes",
          only("-r -t", "--region=-r --targets=-t"), processes="FREEBAYES"),
    _bcftools("view", "--no-version -Oz -o out FILES"),
    _bcftools("filter", "--no-version -i QUAL>10 -o out FILES"),
    _bcftools("norm", "--no-version -m -any -o out FILES"),
    _bcftools("query", "-f '%POS[ %GT]\\n' -o out FILES"),
    _bcftools("sort", "-T tmp -o out FILES"),
    _bcftools("stats", "FILES > out"),
    Entry("vcftools", "vcftools --gzvcf FILES --TsTv-by-count --out out", inputs.one_vcf,
          "vcftools", only(), processes="VCFTOOLS*"),
    Entry("bgzip", "bgzip -c FILES > out", data.intervals, "tabix",
          only("-d", "--decompress=-d"), processes="TABIX_BGZIP"),
    Entry("tabix", "tabix -p vcf FILES", inputs.one_vcf, "tabix", only("-R", valued="p"),
          processes="TABIX_TABIX"),
]  # fmt: skip
