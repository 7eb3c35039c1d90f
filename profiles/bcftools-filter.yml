version: 1
name: bcftools filter
tool: bcftools
tool_version: bcftools 1.16
flags: [filter]
syntax:
  synonyms: {--regions: -r, --regions-file: -R}
  valued_letters: oOfiem
  deciding: [-r, -R]
  processes: [BCFTOOLS_FILTER*]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.014
read_order: {rule: arguments}
costs: {startup_s: 0.002745, reading_s_per_byte: 0.0, closing_s_per_byte: 7.645e-09, mean_input_bytes: 25801952.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 98% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.014, 0.115, 0.216, 0.301, 0.394, 0.507, 0.631, 0.717, 0.804, 0.891, 0.996]
  writing: [0.018, 0.116, 0.217, 0.303, 0.395, 0.509, 0.632, 0.718, 0.805, 0.892, 0.989]
usage: {runtime_s: 0.2, cpu_s: 0.2, peak_memory_bytes: 3952640, read_bytes: 25815881, written_bytes: 25789701}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.002745, last_use_s: 0.1981, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.002745, last_use_s: 0.1981, size_bytes: 25801952, read_bytes: 25806076}
writes: []
