version: 1
name: samtools view
tool: samtools
tool_version: samtools 1.16.1
flags: [view]
syntax:
  valued_letters: o@TO
  deciding: [-M]
  processes: [SAMTOOLS_VIEW*]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.009
read_order: {rule: arguments}
costs: {startup_s: 0.005859, reading_s_per_byte: 0.0, closing_s_per_byte: 1.181e-07, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 98% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.009, 0.116, 0.232, 0.347, 0.459, 0.52, 0.612, 0.72, 0.817, 0.907, 0.998]
  writing: [0.012, 0.118, 0.235, 0.349, 0.461, 0.522, 0.614, 0.722, 0.82, 0.908, 1.0]
usage: {runtime_s: 0.62, cpu_s: 0.62, peak_memory_bytes: 4308992, read_bytes: 5218023, written_bytes: 4203483}
reads:
- {file: 0.bam, first_touch_s: 0.005859, last_use_s: 0.6192, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.005859, last_use_s: 0.6192, size_bytes: 5202430, read_bytes: 5206554}
writes: []
