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
reason: needs its only late input in its first 2%
early_share: 0.013
read_order: {rule: arguments}
costs: {startup_s: 0.006593, reading_s_per_byte: 0.0, closing_s_per_byte: 9.965e-08, mean_input_bytes: 5202430}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 98% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.013, 0.115, 0.214, 0.312, 0.41, 0.509, 0.607, 0.704, 0.802, 0.899, 0.999]
  writing: [0.013, 0.118, 0.217, 0.314, 0.412, 0.511, 0.609, 0.706, 0.804, 0.901, 1.0]
usage: {runtime_s: 0.525, cpu_s: 0.525, peak_memory_bytes: 4075520, read_bytes: 5218023, written_bytes: 4203483}
reads:
- {file: 0.bam, first_touch_s: 0.00659, last_use_s: 0.5244, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.00659, last_use_s: 0.5244, size_bytes: 5202430, read_bytes: 5206554}
writes: []
