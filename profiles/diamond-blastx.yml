version: 1
name: diamond blastx
tool: diamond
tool_version: diamond-aligner 2.1.3
flags: [blastx]
syntax:
  deciding: []
  processes: [DIAMOND_BLASTX]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.025
read_order: {rule: arguments}
costs: {startup_s: 0.00704, reading_s_per_byte: 0.0, closing_s_per_byte: 3.614e-07, mean_input_bytes: 760890}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.025, 0.028, 0.03, 0.033, 0.035, 0.038, 0.04, 0.043, 0.045, 0.048, 0.05]
  writing: [0.991, 0.992, 0.993, 0.993, 0.994, 0.994, 0.995, 0.995, 0.996, 0.997, 0.997]
usage: {runtime_s: 0.282, cpu_s: 0.282, peak_memory_bytes: 15912960, read_bytes: 1720494, written_bytes: 76034}
reads:
- {file: index.dmnd, first_touch_s: 0.005419, last_use_s: 0.07714, size_bytes: 55587, read_bytes: 166761}
- {file: contigs.fa, first_touch_s: 0.00704, last_use_s: 0.008532, size_bytes: 760890, read_bytes: 1521780}
writes: []
