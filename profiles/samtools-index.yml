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
reason: needs its only late input in its first 12%
early_share: 0.119
read_order: {rule: arguments}
costs: {startup_s: 0.004746, reading_s_per_byte: 0.0, closing_s_per_byte: 6.777e-09, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 87% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.119, 0.197, 0.284, 0.361, 0.447, 0.514, 0.595, 0.694, 0.786, 0.906, 0.989]
  writing: [0.991, 0.991, 0.991, 0.991, 0.991, 0.991, 0.991, 0.991, 0.992, 0.992, 0.992]
usage: {runtime_s: 0.04, cpu_s: 0.04, peak_memory_bytes: 3526656, read_bytes: 5218023, written_bytes: 697}
reads:
- {file: 0.bam, first_touch_s: 0.004746, last_use_s: 0.03963, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.004746, last_use_s: 0.03963, size_bytes: 5202430, read_bytes: 5206554}
writes: []
