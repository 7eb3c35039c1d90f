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
reason: needs its only late input in its first 3%
early_share: 0.026
read_order: {rule: arguments}
costs: {startup_s: 0.004701, reading_s_per_byte: 0.0, closing_s_per_byte: 6.91e-09, mean_input_bytes: 25801952}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.026, 0.126, 0.222, 0.318, 0.414, 0.51, 0.609, 0.706, 0.803, 0.9, 0.999]
  writing: [0.03, 0.127, 0.222, 0.319, 0.415, 0.512, 0.609, 0.707, 0.804, 0.9, 0.998]
usage: {runtime_s: 0.183, cpu_s: 0.183, peak_memory_bytes: 3936256, read_bytes: 25815881, written_bytes: 25789701}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.004698, last_use_s: 0.1829, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.004698, last_use_s: 0.1829, size_bytes: 25801952, read_bytes: 25806076}
writes: []
