version: 1
name: skewer
tool: skewer
tool_version: skewer 0.2.2
flags: []
syntax:
  deciding: []
  processes: [SKEWER]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.009
read_order: {rule: arguments}
costs: {startup_s: 0.004061, reading_s_per_byte: 0.0, closing_s_per_byte: 3.741e-08, mean_input_bytes: 11793696}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.009, 0.117, 0.217, 0.331, 0.44, 0.547, 0.658, 0.742, 0.819, 0.905, 0.996]
  writing: [0.039, 0.126, 0.232, 0.349, 0.456, 0.563, 0.664, 0.751, 0.839, 0.918, 0.997]
usage: {runtime_s: 0.4453, cpu_s: 0.646, peak_memory_bytes: 6930432, read_bytes: 43935873, written_bytes: 63690450}
reads:
- {file: reads.fq.gz, first_touch_s: 0.00406, last_use_s: 0.4437, size_bytes: 11793696, read_bytes: 12057152}
- {file: reads.fq.gz, first_touch_s: 0.00406, last_use_s: 0.4437, size_bytes: 11793696, read_bytes: 12057152}
writes: []
