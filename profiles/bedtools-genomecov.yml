version: 1
name: bedtools genomecov
tool: bedtools
tool_version: bedtools 2.30.0
flags: [genomecov]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_GENOMECOV*']
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.025
read_order: {rule: arguments}
costs: {startup_s: 0.01218, reading_s_per_byte: 0.0, closing_s_per_byte: 9.185e-08, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 57% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.025, 0.089, 0.157, 0.232, 0.29, 0.339, 0.393, 0.448, 0.491, 0.535, 0.596]
  writing: [0.587, 0.643, 0.684, 0.725, 0.763, 0.8, 0.834, 0.878, 0.925, 0.965, 1.0]
usage: {runtime_s: 0.49, cpu_s: 0.49, peak_memory_bytes: 6795264, read_bytes: 5215527, written_bytes: 3314068}
reads:
- {file: 0.bam, first_touch_s: 0.01218, last_use_s: 0.2921, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.01218, last_use_s: 0.2921, size_bytes: 5202430, read_bytes: 5206554}
writes: []
