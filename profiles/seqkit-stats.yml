version: 1
name: seqkit stats
tool: seqkit
tool_version: seqkit 2.3.1
flags: [stats]
syntax:
  deciding: []
  processes: [SEQKIT_STATS]
eligible: false
reason: needs its only late input in its first 15%
early_share: 0.146
read_order: {rule: arguments}
costs: {startup_s: 0.03933, reading_s_per_byte: 0.0, closing_s_per_byte: 1.956e-08, mean_input_bytes: 11793696.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 82% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.15, 0.273, 0.357, 0.434, 0.515, 0.607, 0.674, 0.74, 0.804, 0.883, 0.974]
  writing: [0.959, 0.961, 0.963, 0.964, 0.966, 0.967, 0.969, 0.97, 0.972, 0.973, 0.975]
usage: {runtime_s: 0.27, cpu_s: 0.27, peak_memory_bytes: 20152320, read_bytes: 11808203, written_bytes: 218}
reads:
- {file: reads.fq.gz, first_touch_s: 0.03933, last_use_s: 0.2629, size_bytes: 11793696, read_bytes: 11793696}
- {file: reads.fq.gz, first_touch_s: 0.03933, last_use_s: 0.2629, size_bytes: 11793696, read_bytes: 11793696}
writes: []
