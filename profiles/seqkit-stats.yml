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
early_share: 0.145
read_order: {rule: arguments}
costs: {startup_s: 0.03153, reading_s_per_byte: 0.0, closing_s_per_byte: 1.581e-08, mean_input_bytes: 11793696}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 85% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.146, 0.236, 0.326, 0.41, 0.492, 0.574, 0.657, 0.74, 0.823, 0.908, 0.998]
  writing: [0.975, 0.977, 0.98, 0.982, 0.984, 0.987, 0.989, 0.992, 0.994, 0.997, 0.999]
usage: {runtime_s: 0.218, cpu_s: 0.218, peak_memory_bytes: 22949888, read_bytes: 11808203, written_bytes: 218}
reads:
- {file: reads.fq.gz, first_touch_s: 0.03153, last_use_s: 0.2175, size_bytes: 11793696, read_bytes: 11793696}
- {file: reads.fq.gz, first_touch_s: 0.03153, last_use_s: 0.2175, size_bytes: 11793696, read_bytes: 11793696}
writes: []
