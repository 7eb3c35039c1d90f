version: 1
name: bwa mem
tool: bwa
tool_version: bwa 0.7.17
flags: [mem]
syntax:
  deciding: []
  processes: [BWA_MEM, BWAMEM1_MEM]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.012
read_order: {rule: arguments}
costs: {startup_s: 0.00949, reading_s_per_byte: 0.0, closing_s_per_byte: 3.874e-07, mean_input_bytes: 1963605.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 92% of its runtime, and does not ask for the size
  reading: [0.012, 0.061, 0.148, 0.276, 0.369, 0.483, 0.568, 0.674, 0.756, 0.868, 0.936]
  writing: [0.055, 0.145, 0.273, 0.365, 0.478, 0.564, 0.669, 0.75, 0.861, 0.926, 1.0]
usage: {runtime_s: 0.77, cpu_s: 0.77, peak_memory_bytes: 4894720, read_bytes: 2323725, written_bytes: 6714972}
reads:
- {file: genome.fa.bwt, first_touch_s: 0.003784, last_use_s: 0.005805, size_bytes: 200072, read_bytes: 203536}
- {file: reads.fq.gz, first_touch_s: 0.00949, last_use_s: 0.7397, size_bytes: 1963605, read_bytes: 1963605}
writes: []
