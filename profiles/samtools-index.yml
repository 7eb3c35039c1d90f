version: 1
name: samtools index
tool: samtools
tool_version: samtools 1.16.1
flags: [index]
syntax:
  valued_letters: o@TO
  deciding: []
  processes: [SAMTOOLS_INDEX*, INDEX_CRAM, INDEX_MARKDUPLICATES]
eligible: false
reason: needs its only late input in its first 16%
early_share: 0.15
read_order: {rule: arguments}
costs: {startup_s: 0.006621, reading_s_per_byte: 0.0, closing_s_per_byte: 7.185e-09, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 84% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.15, 0.24, 0.322, 0.404, 0.485, 0.568, 0.65, 0.732, 0.814, 0.902, 0.993]
  writing: [0.993, 0.993, 0.993, 0.994, 0.994, 0.994, 0.994, 0.994, 0.994, 0.994, 0.995]
usage: {runtime_s: 0.044, cpu_s: 0.044, peak_memory_bytes: 3510272, read_bytes: 5218023, written_bytes: 697}
reads:
- {file: 0.bam, first_touch_s: 0.006621, last_use_s: 0.04335, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.006621, last_use_s: 0.04335, size_bytes: 5202430, read_bytes: 5206554}
writes: []
