version: 1
name: hisat2-build
tool: hisat2-build
tool_version: hisat2 2.2.1
flags: []
syntax:
  deciding: []
  processes: [HISAT2_BUILD]
eligible: false
reason: needs its only late input in its first 9%
early_share: 0.086
read_order: {rule: arguments}
costs: {startup_s: 0.05734, reading_s_per_byte: 0.0, closing_s_per_byte: 4.084e-07, mean_input_bytes: 1500007.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.092, 0.093, 0.094, 0.095, 0.096, 0.097, 0.097, 0.098, 0.099, 0.1, 0.1]
  writing: []
usage: {runtime_s: 0.67, cpu_s: 0.67, peak_memory_bytes: 98897920, read_bytes: 4134173, written_bytes: 6487501}
reads:
- {file: genome.fa, first_touch_s: 0.05733, last_use_s: 0.07219, size_bytes: 1500007, read_bytes: 3000014, sequential: false}
- {file: genome.fa, first_touch_s: 0.05733, last_use_s: 0.07219, size_bytes: 1500007, read_bytes: 3000014, sequential: false}
writes: []
