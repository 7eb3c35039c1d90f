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
early_share: 0.023
read_order: {rule: arguments}
costs: {startup_s: 0.004835, reading_s_per_byte: 0.0, closing_s_per_byte: 7.796e-09, mean_input_bytes: 25801952}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.023, 0.124, 0.221, 0.319, 0.415, 0.511, 0.61, 0.705, 0.802, 0.898, 0.999]
  writing: [0.027, 0.13, 0.232, 0.334, 0.422, 0.523, 0.624, 0.713, 0.814, 0.903, 0.999]
usage: {runtime_s: 0.206, cpu_s: 0.206, peak_memory_bytes: 4169728, read_bytes: 25815881, written_bytes: 289016}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.004835, last_use_s: 0.2059, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.004835, last_use_s: 0.2059, size_bytes: 25801952, read_bytes: 25806076}
writes: []
