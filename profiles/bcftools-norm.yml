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
early_share: 0.013
read_order: {rule: arguments}
costs: {startup_s: 0.003099, reading_s_per_byte: 0.0, closing_s_per_byte: 9.029e-09, mean_input_bytes: 25801952}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 98% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.013, 0.106, 0.202, 0.301, 0.402, 0.499, 0.598, 0.697, 0.794, 0.893, 0.997]
  writing: [0.015, 0.123, 0.221, 0.319, 0.419, 0.517, 0.615, 0.714, 0.812, 0.911, 0.998]
usage: {runtime_s: 0.2361, cpu_s: 0.237, peak_memory_bytes: 4587520, read_bytes: 25815881, written_bytes: 25789752}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.0031, last_use_s: 0.2359, size_bytes: 25801952, read_bytes: 25806076}
- {file: part0000.vcf.gz, first_touch_s: 0.0031, last_use_s: 0.2359, size_bytes: 25801952, read_bytes: 25806076}
writes: []
