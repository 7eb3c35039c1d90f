version: 1
name: bowtie-build
tool: bowtie-build
tool_version: bowtie 1.3.1
flags: []
syntax:
  deciding: []
  processes: [BOWTIE_BUILD]
eligible: false
reason: needs its only late input in its first 11%
early_share: 0.105
read_order: {rule: arguments}
costs: {startup_s: 0.07775, reading_s_per_byte: 0.0, closing_s_per_byte: 4.409e-07, mean_input_bytes: 1500007}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.113, 0.114, 0.115, 0.116, 0.117, 0.118, 0.601, 0.997, 0.997, 0.997, 0.997]
  writing: [0.114, 0.583, 0.588, 0.592, 0.597, 0.602, 0.979, 0.984, 0.988, 0.993, 0.999]
usage: {runtime_s: 0.739, cpu_s: 0.739, peak_memory_bytes: 98713600, read_bytes: 7146875, written_bytes: 9996318}
reads:
- {file: genome.fa, first_touch_s: 0.07775, last_use_s: 0.4549, size_bytes: 1500007, read_bytes: 6000032}
- {file: genome.fa, first_touch_s: 0.07775, last_use_s: 0.4549, size_bytes: 1500007, read_bytes: 6000032}
writes: []
