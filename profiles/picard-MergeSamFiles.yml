version: 1
name: picard MergeSamFiles
tool: picard
tool_version: picard-tools 2.27.5
flags: [MergeSamFiles]
syntax:
  deciding: []
  processes: ['*PICARD_MERGESAMFILES*']
eligible: true
reason: spends 63% of its runtime starting up, then opens all 12 inputs at once
early_share: 0.661
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 2.359, reading_s_per_byte: 2.359e-08, closing_s_per_byte: 2.416e-07, mean_input_bytes: 433861.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 36% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.634, 0.77, 0.796, 0.827, 0.855, 0.874, 0.893, 0.916, 0.941, 0.963, 0.994]
  writing: [0.78, 0.793, 0.831, 0.845, 0.882, 0.894, 0.908, 0.923, 0.964, 0.979, 0.995]
usage: {runtime_s: 3.74, cpu_s: 3.74, peak_memory_bytes: 264351744, read_bytes: 15162509, written_bytes: 731576}
reads:
- {file: 0.bam, first_touch_s: 2.359, last_use_s: 3.714, size_bytes: 433861, read_bytes: 564933}
- {file: 11.bam, first_touch_s: 2.472, last_use_s: 3.718, size_bytes: 433861, read_bytes: 564933}
writes: []
