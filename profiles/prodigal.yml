version: 1
name: prodigal
tool: prodigal
tool_version: prodigal 2.6.3
flags: []
syntax:
  deciding: []
  processes: [PRODIGAL]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.004
read_order: {rule: arguments}
costs: {startup_s: 0.003661, reading_s_per_byte: 0.0, closing_s_per_byte: 1.191e-06, mean_input_bytes: 760890.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.006, 0.008, 0.01, 0.012, 0.013, 0.015, 0.017, 0.018, 0.018, 0.019, 0.025]
  writing: [0.826, 0.854, 0.871, 0.885, 0.9, 0.917, 0.935, 0.957, 0.969, 0.979, 0.999]
usage: {runtime_s: 0.91, cpu_s: 0.91, peak_memory_bytes: 19730432, read_bytes: 1526593, written_bytes: 764305}
reads:
- {file: contigs.fa, first_touch_s: 0.003661, last_use_s: 0.91, size_bytes: 760890, read_bytes: 1521780}
- {file: contigs.fa, first_touch_s: 0.003661, last_use_s: 0.91, size_bytes: 760890, read_bytes: 1521780}
writes: []
