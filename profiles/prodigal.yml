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
early_share: 0.003
read_order: {rule: arguments}
costs: {startup_s: 0.002091, reading_s_per_byte: 0.0, closing_s_per_byte: 9.923e-07, mean_input_bytes: 760890}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.003, 0.004, 0.005, 0.007, 0.008, 0.009, 0.01, 0.012, 0.016, 0.019, 0.023]
  writing: [0.824, 0.853, 0.869, 0.885, 0.901, 0.917, 0.933, 0.949, 0.966, 0.982, 1.0]
usage: {runtime_s: 0.7571, cpu_s: 0.76, peak_memory_bytes: 19394560, read_bytes: 1526593, written_bytes: 764305}
reads:
- {file: contigs.fa, first_touch_s: 0.00209, last_use_s: 0.757, size_bytes: 760890, read_bytes: 1521780}
- {file: contigs.fa, first_touch_s: 0.00209, last_use_s: 0.757, size_bytes: 760890, read_bytes: 1521780}
writes: []
