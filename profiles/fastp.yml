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
costs: {startup_s: 0.005502, reading_s_per_byte: 0.0, closing_s_per_byte: 3.483e-07, mean_input_bytes: 11793696}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.002, 0.002, 0.002, 0.003, 0.017, 0.017, 0.018, 0.018, 0.027, 0.028, 0.028]
  writing: [0.872, 0.886, 0.901, 0.915, 0.928, 0.936, 0.943, 0.956, 0.967, 0.972, 0.977]
usage: {runtime_s: 4.113, cpu_s: 4.44, peak_memory_bytes: 1229606912, read_bytes: 31984315, written_bytes: 10552554}
reads:
- {file: reads.fq.gz, first_touch_s: 0.0055, last_use_s: 3.791, size_bytes: 11793696, read_bytes: 31976000}
- {file: reads.fq.gz, first_touch_s: 0.0055, last_use_s: 3.791, size_bytes: 11793696, read_bytes: 31976000}
writes: []
