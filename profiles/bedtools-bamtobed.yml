version: 1
name: bedtools bamtobed
tool: bedtools
tool_version: bedtools 2.30.0
flags: [bamtobed]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_BAMTOBED*']
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.015
read_order: {rule: arguments}
costs: {startup_s: 0.003676, reading_s_per_byte: 0.0, closing_s_per_byte: 4.647e-08, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 98% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.015, 0.115, 0.212, 0.309, 0.408, 0.505, 0.604, 0.702, 0.801, 0.9, 0.999]
  writing: [0.002, 0.126, 0.228, 0.331, 0.431, 0.529, 0.623, 0.718, 0.811, 0.905, 1.0]
usage: {runtime_s: 0.2454, cpu_s: 0.247, peak_memory_bytes: 5414912, read_bytes: 5215527, written_bytes: 9156261}
reads:
- {file: 0.bam, first_touch_s: 0.00368, last_use_s: 0.2452, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.00368, last_use_s: 0.2452, size_bytes: 5202430, read_bytes: 5206554}
writes: []
