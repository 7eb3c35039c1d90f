version: 1
name: hisat2
tool: hisat2
tool_version: hisat2 2.2.1
flags: []
syntax:
  deciding: []
  processes: [HISAT2_ALIGN]
eligible: false
reason: needs its only late input in its first 11%
early_share: 0.108
read_order: {rule: arguments}
costs: {startup_s: 0.04182, reading_s_per_byte: 0.0, closing_s_per_byte: 2.716e-08, mean_input_bytes: 12708890}
lists_directory: true
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.136, 0.219, 0.312, 0.398, 0.476, 0.555, 0.648, 0.736, 0.819, 0.891, 0.982]
  writing: [0.136, 0.235, 0.319, 0.403, 0.487, 0.57, 0.654, 0.738, 0.82, 0.903, 0.989]
usage: {runtime_s: 0.387, cpu_s: 0.387, peak_memory_bytes: 23949312, read_bytes: 17538973, written_bytes: 18301223}
reads:
- {file: reads.fq, first_touch_s: 0.04182, last_use_s: 0.3819, size_bytes: 12708890, read_bytes: 12708890}
- {file: index.3.ht2, first_touch_s: 0.04277, last_use_s: 0.05464, size_bytes: 17, read_bytes: 17}
writes: []
