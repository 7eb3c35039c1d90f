version: 1
name: bwa index
tool: bwa
tool_version: bwa 0.7.17
flags: [index]
syntax:
  deciding: []
  processes: [BWA_INDEX, BWAMEM1_INDEX]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.005
read_order: {rule: arguments}
costs: {startup_s: 0.00177, reading_s_per_byte: 0.0, closing_s_per_byte: 2.195e-07, mean_input_bytes: 1500007}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.005, 0.079, 0.152, 0.225, 0.298, 0.371, 0.445, 0.518, 0.591, 0.664, 0.737]
  writing: []
usage: {runtime_s: 0.331, cpu_s: 0.332, peak_memory_bytes: 18509824, read_bytes: 6007647, written_bytes: 4125663}
reads:
- {file: genome.fa, first_touch_s: 0.00177, last_use_s: 0.2441, size_bytes: 1500007, read_bytes: 3000014}
- {file: genome.fa, first_touch_s: 0.00177, last_use_s: 0.2441, size_bytes: 1500007, read_bytes: 3000014}
writes: []
