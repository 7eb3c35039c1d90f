version: 1
name: bcftools stats
tool: bcftools
tool_version: bcftools 1.16
flags: [stats]
syntax:
  synonyms: {--regions: -r, --regions-file: -R}
  valued_letters: oOfiem
  deciding: [-r, -R]
  processes: [BCFTOOLS_STATS*]
eligible: false
reason: needs its only late input in its first 11%
early_share: 0.103
read_order: {rule: arguments}
costs: {startup_s: 0.003043, reading_s_per_byte: 0.0, closing_s_per_byte: 1.028e-09, mean_input_bytes: 25801952}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 89% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.103, 0.199, 0.289, 0.376, 0.463, 0.55, 0.637, 0.725, 0.812, 0.901, 0.994]
  writing: [0.922, 0.93, 0.937, 0.945, 0.953, 0.961, 0.969, 0.977, 0.984, 0.992, 1.0]
usage: {runtime_s: 0.02957, cpu_s: 0.031, peak_memory_bytes: 4124672, read_bytes: 25815881, written_bytes: 2714}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00304, last_use_s: 0.0294, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.00304, last_use_s: 0.0294, size_bytes: 25801952, read_bytes: 25806076}
writes: []
