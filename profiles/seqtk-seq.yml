version: 1
name: seqtk seq
tool: seqtk
tool_version: seqtk 1.3
flags: [seq]
syntax:
  deciding: []
  processes: [SEQTK_SEQ]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.011
read_order: {rule: arguments}
costs: {startup_s: 0.001546, reading_s_per_byte: 0.0, closing_s_per_byte: 1.146e-08, mean_input_bytes: 11793696}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 98% of its runtime, and does not ask for the size
  reading: [0.011, 0.11, 0.209, 0.307, 0.406, 0.505, 0.606, 0.705, 0.802, 0.9, 0.999]
  writing: [0.004, 0.111, 0.211, 0.309, 0.409, 0.508, 0.609, 0.707, 0.804, 0.901, 1.0]
usage: {runtime_s: 0.1367, cpu_s: 0.139, peak_memory_bytes: 2088960, read_bytes: 11799341, written_bytes: 16388891}
reads:
- {file: reads.fq.gz, first_touch_s: 0.00155, last_use_s: 0.1366, size_bytes: 11793696, read_bytes: 11793696}
- {file: reads.fq.gz, first_touch_s: 0.00155, last_use_s: 0.1366, size_bytes: 11793696, read_bytes: 11793696}
writes: []
