version: 1
name: samtools flagstat
tool: samtools
tool_version: samtools 1.16.1
flags: [flagstat]
syntax:
  valued_letters: o@TO
  deciding: []
  processes: [SAMTOOLS_FLAGSTAT*]
eligible: false
reason: needs its only late input in its first 9%
early_share: 0.087
read_order: {rule: arguments}
costs: {startup_s: 0.003344, reading_s_per_byte: 0.0, closing_s_per_byte: 6.704e-09, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 90% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.087, 0.177, 0.267, 0.357, 0.447, 0.538, 0.628, 0.718, 0.808, 0.9, 0.996]
  writing: [0.861, 0.875, 0.889, 0.903, 0.917, 0.931, 0.945, 0.958, 0.972, 0.986, 1.0]
usage: {runtime_s: 0.03822, cpu_s: 0.04, peak_memory_bytes: 3903488, read_bytes: 5218023, written_bytes: 472}
reads:
- {file: 0.bam, first_touch_s: 0.00334, last_use_s: 0.03807, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.00334, last_use_s: 0.03807, size_bytes: 5202430, read_bytes: 5206554}
writes: []
