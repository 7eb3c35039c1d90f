version: 1
name: fastp
tool: fastp
tool_version: fastp 0.23.2
flags: []
syntax:
  deciding: []
  processes: [FASTP, FASTP_*]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.001
read_order: {rule: arguments}
costs: {startup_s: 0.004584, reading_s_per_byte: 0.0, closing_s_per_byte: 3.998e-07, mean_input_bytes: 11793696.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.002, 0.002, 0.002, 0.003, 0.02, 0.02, 0.02, 0.02, 0.03, 0.03, 0.031]
  writing: [0.863, 0.877, 0.892, 0.907, 0.922, 0.937, 0.952, 0.96, 0.965, 0.97, 0.975]
usage: {runtime_s: 4.72, cpu_s: 4.72, peak_memory_bytes: 1246482432, read_bytes: 31984315, written_bytes: 10552555}
reads:
- {file: reads.fq.gz, first_touch_s: 0.004584, last_use_s: 4.133, size_bytes: 11793696, read_bytes: 31976000}
- {file: reads.fq.gz, first_touch_s: 0.004584, last_use_s: 4.133, size_bytes: 11793696, read_bytes: 31976000}
writes: []
