version: 1
name: bcftools view
tool: bcftools
tool_version: bcftools 1.16
flags: [view]
syntax:
  synonyms: {--regions: -r, --regions-file: -R}
  valued_letters: oOfiem
  deciding: [-r, -R]
  processes: [BCFTOOLS_VIEW*]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.022
read_order: {rule: arguments}
costs: {startup_s: 0.005352, reading_s_per_byte: 0.0, closing_s_per_byte: 9.094e-09, mean_input_bytes: 25801952.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.022, 0.133, 0.227, 0.317, 0.4, 0.489, 0.575, 0.683, 0.782, 0.899, 1.0]
  writing: [0.031, 0.151, 0.238, 0.331, 0.407, 0.496, 0.585, 0.692, 0.813, 0.908, 0.997]
usage: {runtime_s: 0.24, cpu_s: 0.24, peak_memory_bytes: 4018176, read_bytes: 25815881, written_bytes: 289016}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.005352, last_use_s: 0.24, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.005352, last_use_s: 0.24, size_bytes: 25801952, read_bytes: 25806076}
writes: []
