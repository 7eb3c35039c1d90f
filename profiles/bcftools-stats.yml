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
reason: needs its only late input in its first 18%
early_share: 0.175
read_order: {rule: arguments}
costs: {startup_s: 0.005238, reading_s_per_byte: 0.0, closing_s_per_byte: 9.597e-10, mean_input_bytes: 25801952.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 82% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.175, 0.318, 0.383, 0.443, 0.537, 0.602, 0.672, 0.754, 0.849, 0.919, 0.999]
  writing: [0.999, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
usage: {runtime_s: 0.03, cpu_s: 0.03, peak_memory_bytes: 3969024, read_bytes: 25815881, written_bytes: 2714}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.005238, last_use_s: 0.02997, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.005238, last_use_s: 0.02997, size_bytes: 25801952, read_bytes: 25806076}
writes: []
