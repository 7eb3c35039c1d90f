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
reason: needs its only late input in its first 15%
early_share: 0.147
read_order: {rule: arguments}
costs: {startup_s: 0.005883, reading_s_per_byte: 0.0, closing_s_per_byte: 6.558e-09, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 85% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.147, 0.229, 0.3, 0.355, 0.394, 0.519, 0.601, 0.691, 0.77, 0.878, 0.999]
  writing: [0.991, 0.992, 0.993, 0.994, 0.995, 0.996, 0.996, 0.997, 0.998, 0.999, 1.0]
usage: {runtime_s: 0.04, cpu_s: 0.04, peak_memory_bytes: 3989504, read_bytes: 5218023, written_bytes: 472}
reads:
- {file: 0.bam, first_touch_s: 0.005883, last_use_s: 0.03997, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.005883, last_use_s: 0.03997, size_bytes: 5202430, read_bytes: 5206554}
writes: []
