version: 1
name: diamond blastx
tool: diamond
tool_version: diamond-aligner 2.1.3
flags: [blastx]
syntax:
  deciding: []
  processes: [DIAMOND_BLASTX]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.016
read_order: {rule: arguments}
costs: {startup_s: 0.005404, reading_s_per_byte: 0.0, closing_s_per_byte: 4.266e-07, mean_input_bytes: 760890.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.016, 0.017, 0.017, 0.017, 0.017, 0.018, 0.018, 0.018, 0.018, 0.018, 0.019]
  writing: [0.978, 0.979, 0.981, 0.982, 0.984, 0.986, 0.987, 0.989, 0.99, 0.992, 0.993]
usage: {runtime_s: 0.33, cpu_s: 0.33, peak_memory_bytes: 16003072, read_bytes: 1720494, written_bytes: 76034}
reads:
- {file: index.dmnd, first_touch_s: 0.004, last_use_s: 0.06518, size_bytes: 55587, read_bytes: 166761}
- {file: contigs.fa, first_touch_s: 0.005404, last_use_s: 0.006452, size_bytes: 760890, read_bytes: 1521780}
writes: []
