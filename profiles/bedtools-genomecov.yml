version: 1
name: bedtools genomecov
tool: bedtools
tool_version: bedtools 2.30.0
flags: [genomecov]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_GENOMECOV*']
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.011
read_order: {rule: arguments}
costs: {startup_s: 0.004679, reading_s_per_byte: 0.0, closing_s_per_byte: 8.046e-08, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 56% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.011, 0.069, 0.126, 0.182, 0.238, 0.294, 0.35, 0.406, 0.462, 0.517, 0.575]
  writing: [0.572, 0.621, 0.665, 0.709, 0.753, 0.796, 0.837, 0.877, 0.918, 0.958, 1.0]
usage: {runtime_s: 0.4233, cpu_s: 0.425, peak_memory_bytes: 6832128, read_bytes: 5215527, written_bytes: 3314068}
reads:
- {file: 0.bam, first_touch_s: 0.00468, last_use_s: 0.2432, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.00468, last_use_s: 0.2432, size_bytes: 5202430, read_bytes: 5206554}
writes: []
