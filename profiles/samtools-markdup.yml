version: 1
name: samtools markdup
tool: samtools
tool_version: samtools 1.16.1
flags: [markdup]
syntax:
  valued_letters: o@TO
  deciding: []
  processes: [SAMTOOLS_MARKDUP]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.006
read_order: {rule: arguments}
costs: {startup_s: 0.003553, reading_s_per_byte: 0.0, closing_s_per_byte: 1.165e-07, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 99% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.006, 0.105, 0.204, 0.304, 0.402, 0.501, 0.6, 0.699, 0.798, 0.897, 0.999]
  writing: [0.006, 0.108, 0.208, 0.307, 0.405, 0.505, 0.604, 0.702, 0.801, 0.9, 1.0]
usage: {runtime_s: 0.6097, cpu_s: 0.611, peak_memory_bytes: 4747264, read_bytes: 5218023, written_bytes: 4446302}
reads:
- {file: 0.bam, first_touch_s: 0.00355, last_use_s: 0.6091, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.00355, last_use_s: 0.6091, size_bytes: 5202430, read_bytes: 5206554}
writes: []
