"""What the catalogue measures: one entry for each tool and each set of flags that matters.

An option is neutral only if it changes neither the order of the inputs nor when they are read.
"""

from catalogue import inputs, montage, sequencing
from catalogue.entry import Entry
from wfxform.model.profile import Syntax


def _syntax(neutral: str = "", synonyms: str = "", valued: str = "", bare: bool = False) -> Syntax:
    pairs = (pair.split("=") for pair in synonyms.split())
    return Syntax(tuple(neutral.split()), dict(pairs), valued, bare)


_TAR = _syntax(
    "-f --file -v --verbose -C --directory -h --dereference -p --mtime --owner --group "
    "--numeric-owner --format --sort",
    "--create=-c --gzip=-z --files-from=-T",
    valued="fCT",
    bare=True,
)
_SORT = _syntax(
    "-o --output -k --key -t --field-separator -n --numeric-sort -g -h -V -r --reverse -u "
    "--unique -s --stable -f -S --buffer-size -T --temporary-directory --parallel",
    "--merge=-m",
    valued="oktST",
)
_GZIP = _syntax("-f -n -q", "--stdout=-c --decompress=-d")
_SUM = _syntax("-b --binary --tag")
_SAMTOOLS_CAT = _syntax("-o -h --no-PG -@ --threads", valued="ohb@")
_SAMTOOLS_MERGE = _syntax(
    "-o -f -n -r -c -p -u -1 -l -h -b -O --output-fmt --no-PG --write-index -@ --threads",
    valued="olhbO@",
)
_BCFTOOLS = "-o --output -O --output-type --no-version --threads"
_CONCAT = _syntax(_BCFTOOLS, "-n=--naive --file-list=-f", valued="oOf")
_MERGE = _syntax(f"{_BCFTOOLS} --no-index -m --merge -l --file-list --force-samples", valued="oOml")
_NCO = _syntax("-O --overwrite -o --output -h --history -H", valued="o")
_SEQKIT = _syntax("-o --out-file -j --threads -w --line-width --quiet", valued="ojw")
_PANDAS = (
    "import sys, pandas; pandas.concat(map(pandas.read_csv, sys.argv[2:])).to_pickle(sys.argv[1])"
)

ENTRIES = [
    Entry("cat", "cat FILES > out", inputs.large_text, "coreutils", _syntax("-u"),
          processes="CAT_FASTQ CAT_CAT"),
    Entry("cut", "cut -d , -f 2 FILES > out", inputs.sorted_text, "coreutils",
          _syntax("-d --delimiter -f --fields -c -b -s --complement", valued="dfcb")),
    Entry("md5sum", "md5sum FILES > out", inputs.large_text, "coreutils", _SUM),
    Entry("sha256sum", "sha256sum FILES > out", inputs.large_text, "coreutils", _SUM),
    Entry("paste", "paste FILES > out", inputs.large_text, "coreutils",
          _syntax("-d --delimiters", valued="d")),
    Entry("sort", "sort -o out FILES", inputs.sorted_text, "coreutils", _SORT),
    Entry("sort -m", "sort -m -o out FILES", inputs.sorted_text, "coreutils", _SORT),
    Entry("wc", "wc FILES > out", inputs.large_text, "coreutils", _syntax("-w --words")),
    Entry("grep", "grep -c 77.*99 FILES > out", inputs.large_text, "grep",
          _syntax("-c -e -h -H -i -n -v -w -E -F", valued="e")),
    Entry("gzip -c", "gzip -c FILES > out", inputs.sorted_text, "gzip", _GZIP),
    Entry("gzip -c -d", "gzip -c -d FILES > out", inputs.gzipped_text, "gzip", _GZIP,
          processes="GUNZIP GUNZIP_*"),
    Entry("zcat", "zcat FILES > out", inputs.gzipped_text, "gzip", _syntax("-f")),
    Entry("tar -c", "tar -cf out FILES", inputs.large_text, "tar", _TAR),
    Entry("tar -c -z", "tar -czf out FILES", inputs.sorted_text, "tar", _TAR),
    Entry("tar -T -c", "tar -cf out -T list.txt", inputs.large_text, "tar", _TAR,
          tables=("list.txt",)),
    Entry("zip", "zip -q out.zip FILES", inputs.sorted_text, "zip",
          _syntax("-q -r -j -X -D -0 -1 -6 -9")),
    Entry("mAdd", "mAdd -p tiles images.tbl region.hdr out.fits", inputs.sky_tiles, "montage",
          _syntax("-p -a -e -n -s", valued="pas"),
          tables=("images.tbl", "region.hdr"), sidecar=(".fits", "_area.fits")),
    Entry("mConcatFit", "mConcatFit pairs.tbl out fits", inputs.plane_fits, "montage-gridtools",
          _syntax("-s", valued="s"), tables=("pairs.tbl",)),
    Entry("mImgtbl -t", "mImgtbl -t tiles.tbl tiles out", inputs.sky_tiles, "montage",
          _syntax("-c -s", valued="ts"), tables=("tiles.tbl",)),
    Entry("mImgtbl", "mImgtbl tiles out", inputs.sky_tiles, "montage",
          _syntax("-c -s", valued="ts")),
    Entry("samtools cat", "samtools cat -o out FILES", inputs.large_bams, "samtools",
          _SAMTOOLS_CAT, verbs=1, processes="SAMTOOLS_CAT"),
    Entry("samtools cat -b", "samtools cat -o out -b list.txt", inputs.large_bams, "samtools",
          _SAMTOOLS_CAT, verbs=1, tables=("list.txt",)),
    Entry("samtools merge", "samtools merge -o out.bam FILES", inputs.sorted_bams, "samtools",
          _SAMTOOLS_MERGE, verbs=1, processes="SAMTOOLS_MERGE* MERGE_BAM MERGE_CRAM"),
    Entry("bcftools concat", "bcftools concat --no-version -o out FILES",
          inputs.vcf_regions, "bcftools",
          _CONCAT, verbs=1),
    Entry("bcftools concat --naive", "bcftools concat --naive -o out FILES",
          inputs.large_vcf_regions, "bcftools", _CONCAT, verbs=1),
    Entry("bcftools concat --naive-force", "bcftools concat --naive-force -o out FILES",
          inputs.large_vcf_regions, "bcftools", _CONCAT, verbs=1),
    Entry("bcftools merge", "bcftools merge --no-index --no-version -o out FILES",
          inputs.vcf_samples,
          "bcftools", _MERGE, verbs=1, processes="BCFTOOLS_MERGE*"),
    Entry("ncrcat", "ncrcat -O FILES out.nc", inputs.netcdf_records, "nco", _NCO),
    Entry("ncra", "ncra -O FILES out.nc", inputs.netcdf_records, "nco", _NCO),
    Entry("seqkit seq", "seqkit seq -o out FILES", inputs.fastq_reads, "seqkit", _SEQKIT, verbs=1),
    Entry("pandas concat", f"python3 -c '{_PANDAS}' out FILES",
          inputs.csv_tables, "pypi:pandas", None),
    # Its index would hold the path of the directory, and hide the reason that matters.
    Entry("picard MergeVcfs",
          "PicardCommandLine MergeVcfs I=FILES O=out.vcf CREATE_INDEX=false TMP_DIR=tmp "
          "QUIET=true VERBOSITY=ERROR",
          inputs.plain_vcf_regions, "picard-tools",
          _syntax("-I --INPUT -O --OUTPUT --QUIET --VERBOSITY --TMP_DIR --CREATE_INDEX"), verbs=1,
          processes="PICARD_MERGEVCFS"),
    Entry("maq mapmerge", "maq mapmerge out FILES", inputs.maq_maps, "maq", _syntax(), verbs=1),
    # Without that option it asks its makers' server for the newest version.
    Entry("multiqc", "multiqc -q -f -o out --cl-config 'no_version_check: true' reports",
          inputs.qc_reports, "pypi:multiqc",
          _syntax("-q --quiet -f --force -o --outdir -n --filename -i --title --cl-config",
                  valued="oni"), processes="MULTIQC"),
    *montage.ENTRIES,
    *sequencing.ENTRIES,
]  # fmt: skip
