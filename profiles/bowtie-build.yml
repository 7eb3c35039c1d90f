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
early_share: 0.102
read_order: {rule: arguments}
costs: {startup_s: 0.1018, reading_s_per_byte: 0.0, closing_s_per_byte: 5.988e-07, mean_input_bytes: 1500007.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.109, 0.111, 0.112, 0.113, 0.113, 0.114, 0.115, 0.116, 0.116, 0.117, 0.118]
  writing: [0.114, 0.619, 0.629, 0.635, 0.639, 0.643, 0.965, 0.977, 0.986, 0.99, 0.995]
usage: {runtime_s: 1.0, cpu_s: 1.0, peak_memory_bytes: 98635776, read_bytes: 7146875, written_bytes: 9996318}
reads:
- {file: genome.fa, first_touch_s: 0.1018, last_use_s: 0.6518, size_bytes: 1500007, read_bytes: 6000032}
- {file: genome.fa, first_touch_s: 0.1018, last_use_s: 0.6518, size_bytes: 1500007, read_bytes: 6000032}
writes: []
