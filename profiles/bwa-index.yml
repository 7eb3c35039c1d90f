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
early_share: 0.007
read_order: {rule: arguments}
costs: {startup_s: 0.005187, reading_s_per_byte: 0.0, closing_s_per_byte: 4.766e-07, mean_input_bytes: 1500007.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.009, 0.009, 0.01, 0.01, 0.011, 0.011, 0.011, 0.012, 0.012, 0.013, 0.013]
  writing: []
usage: {runtime_s: 0.72, cpu_s: 0.72, peak_memory_bytes: 18350080, read_bytes: 6007647, written_bytes: 4125663}
reads:
- {file: genome.fa, first_touch_s: 0.005187, last_use_s: 0.3942, size_bytes: 1500007, read_bytes: 3000014}
- {file: genome.fa, first_touch_s: 0.005187, last_use_s: 0.3942, size_bytes: 1500007, read_bytes: 3000014}
writes: []
