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
early_share: 0.011
read_order: {rule: arguments}
costs: {startup_s: 0.006514, reading_s_per_byte: 0.0, closing_s_per_byte: 3.013e-07, mean_input_bytes: 1963605}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 92% of its runtime, and does not ask for the size
  reading: [0.011, 0.042, 0.147, 0.27, 0.376, 0.47, 0.567, 0.664, 0.758, 0.855, 0.934]
  writing: [0.031, 0.141, 0.26, 0.364, 0.46, 0.561, 0.658, 0.752, 0.847, 0.921, 1.0]
usage: {runtime_s: 0.598, cpu_s: 0.598, peak_memory_bytes: 4935680, read_bytes: 2323725, written_bytes: 6714972}
reads:
- {file: genome.fa.bwt, first_touch_s: 0.003824, last_use_s: 0.005033, size_bytes: 200072, read_bytes: 203536}
- {file: reads.fq.gz, first_touch_s: 0.006511, last_use_s: 0.575, size_bytes: 1963605, read_bytes: 1963605}
writes: []
