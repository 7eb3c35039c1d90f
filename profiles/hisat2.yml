version: 1
name: hisat2
tool: hisat2
tool_version: hisat2 2.2.1
flags: []
syntax:
  deciding: []
  processes: [HISAT2_ALIGN]
eligible: false
reason: needs its only late input in its first 13%
early_share: 0.121
read_order: {rule: arguments}
costs: {startup_s: 0.06558, reading_s_per_byte: 0.0, closing_s_per_byte: 3.733e-08, mean_input_bytes: 12708890.0}
lists_directory: true
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.169, 0.248, 0.352, 0.443, 0.538, 0.638, 0.727, 0.82, 0.911, 0.953, 0.99]
  writing: [0.169, 0.264, 0.362, 0.464, 0.544, 0.643, 0.736, 0.839, 0.914, 0.958, 0.996]
usage: {runtime_s: 0.54, cpu_s: 0.54, peak_memory_bytes: 24211456, read_bytes: 17538973, written_bytes: 18301223}
reads:
- {file: reads.fq, first_touch_s: 0.06559, last_use_s: 0.5348, size_bytes: 12708890, read_bytes: 12708890}
- {file: index.3.ht2, first_touch_s: 0.06566, last_use_s: 0.085, size_bytes: 17, read_bytes: 17}
writes: []
