version: 1
name: samtools stats
tool: samtools
tool_version: samtools 1.16.1
flags: [stats]
syntax:
  valued_letters: o@TO
  deciding: []
  processes: [SAMTOOLS_STATS*]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.026
read_order: {rule: arguments}
costs: {startup_s: 0.008143, reading_s_per_byte: 0.0, closing_s_per_byte: 5.803e-08, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.026, 0.159, 0.221, 0.301, 0.368, 0.469, 0.581, 0.686, 0.812, 0.909, 1.0]
  writing: [0.987, 0.988, 0.99, 0.991, 0.992, 0.994, 0.995, 0.996, 0.997, 0.999, 1.0]
usage: {runtime_s: 0.31, cpu_s: 0.31, peak_memory_bytes: 4366336, read_bytes: 5218023, written_bytes: 30911}
reads:
- {file: 0.bam, first_touch_s: 0.008143, last_use_s: 0.3099, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.008143, last_use_s: 0.3099, size_bytes: 5202430, read_bytes: 5206554}
writes: []
