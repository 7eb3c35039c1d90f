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
early_share: 0.008
read_order: {rule: arguments}
costs: {startup_s: 0.006574, reading_s_per_byte: 0.0, closing_s_per_byte: 1.583e-07, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 99% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.008, 0.128, 0.23, 0.319, 0.426, 0.513, 0.609, 0.704, 0.788, 0.898, 1.0]
  writing: [0.011, 0.131, 0.232, 0.324, 0.428, 0.515, 0.612, 0.707, 0.79, 0.902, 1.0]
usage: {runtime_s: 0.83, cpu_s: 0.83, peak_memory_bytes: 4538368, read_bytes: 5218023, written_bytes: 4446302}
reads:
- {file: 0.bam, first_touch_s: 0.006574, last_use_s: 0.8299, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.006574, last_use_s: 0.8299, size_bytes: 5202430, read_bytes: 5206554}
writes: []
