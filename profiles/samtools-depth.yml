version: 1
name: samtools depth
tool: samtools
tool_version: samtools 1.16.1
flags: [depth]
syntax:
  valued_letters: o@TO
  deciding: [-r]
  processes: [SAMTOOLS_DEPTH]
eligible: false
reason: needs its only late input in its first 11%
early_share: 0.101
read_order: {rule: arguments}
costs: {startup_s: 0.006143, reading_s_per_byte: 0.0, closing_s_per_byte: 1.054e-08, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 89% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.101, 0.172, 0.24, 0.308, 0.376, 0.443, 0.51, 0.588, 0.722, 0.894, 0.993]
  writing: [0.095, 0.179, 0.25, 0.319, 0.387, 0.455, 0.522, 0.603, 0.739, 0.9, 0.996]
usage: {runtime_s: 0.061, cpu_s: 0.061, peak_memory_bytes: 3829760, read_bytes: 5218023, written_bytes: 3088718}
reads:
- {file: 0.bam, first_touch_s: 0.00614, last_use_s: 0.0606, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.00614, last_use_s: 0.0606, size_bytes: 5202430, read_bytes: 5206554}
writes: []
