version: 1
name: hisat2-build
tool: hisat2-build
tool_version: hisat2 2.2.1
flags: []
syntax:
  deciding: []
  processes: [HISAT2_BUILD]
eligible: false
reason: needs its only late input in its first 8%
early_share: 0.079
read_order: {rule: arguments}
costs: {startup_s: 0.0393, reading_s_per_byte: 0.0, closing_s_per_byte: 3.072e-07, mean_input_bytes: 1500007}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.087, 0.088, 0.089, 0.09, 0.091, 0.092, 0.093, 0.982, 0.982, 0.982, 0.982]
  writing: []
usage: {runtime_s: 0.5, cpu_s: 0.5, peak_memory_bytes: 98856960, read_bytes: 4134173, written_bytes: 6487501}
reads:
- {file: genome.fa, first_touch_s: 0.0393, last_use_s: 0.05236, size_bytes: 1500007, read_bytes: 3000014, sequential: false}
- {file: genome.fa, first_touch_s: 0.0393, last_use_s: 0.05236, size_bytes: 1500007, read_bytes: 3000014, sequential: false}
writes: []
