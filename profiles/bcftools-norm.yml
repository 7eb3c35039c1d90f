version: 1
name: bcftools norm
tool: bcftools
tool_version: bcftools 1.16
flags: [norm]
syntax:
  synonyms: {--regions: -r, --regions-file: -R}
  valued_letters: oOfiem
  deciding: [-r, -R]
  processes: [BCFTOOLS_NORM*]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.015
read_order: {rule: arguments}
costs: {startup_s: 0.004006, reading_s_per_byte: 0.0, closing_s_per_byte: 1.031e-08, mean_input_bytes: 25801952.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.015, 0.139, 0.248, 0.346, 0.444, 0.534, 0.642, 0.718, 0.813, 0.894, 0.99]
  writing: [0.031, 0.169, 0.265, 0.359, 0.459, 0.554, 0.651, 0.744, 0.827, 0.905, 1.0]
usage: {runtime_s: 0.27, cpu_s: 0.27, peak_memory_bytes: 4665344, read_bytes: 25815881, written_bytes: 25789752}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.004006, last_use_s: 0.27, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.004006, last_use_s: 0.27, size_bytes: 25801952, read_bytes: 25806076}
writes: []
