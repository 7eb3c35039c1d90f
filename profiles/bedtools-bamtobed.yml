version: 1
name: bedtools bamtobed
tool: bedtools
tool_version: bedtools 2.30.0
flags: [bamtobed]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_BAMTOBED*']
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.024
read_order: {rule: arguments}
costs: {startup_s: 0.006862, reading_s_per_byte: 0.0, closing_s_per_byte: 5.443e-08, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.024, 0.116, 0.214, 0.297, 0.399, 0.5, 0.593, 0.693, 0.802, 0.904, 1.0]
  writing: [0.026, 0.126, 0.228, 0.322, 0.423, 0.517, 0.619, 0.714, 0.813, 0.909, 1.0]
usage: {runtime_s: 0.29, cpu_s: 0.29, peak_memory_bytes: 5423104, read_bytes: 5215527, written_bytes: 9156261}
reads:
- {file: 0.bam, first_touch_s: 0.006862, last_use_s: 0.29, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.006862, last_use_s: 0.29, size_bytes: 5202430, read_bytes: 5206554}
writes: []
