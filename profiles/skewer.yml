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
early_share: 0.006
read_order: {rule: arguments}
costs: {startup_s: 0.004334, reading_s_per_byte: 0.0, closing_s_per_byte: 5.728e-08, mean_input_bytes: 11793696.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.006, 0.126, 0.2, 0.302, 0.402, 0.511, 0.598, 0.696, 0.772, 0.869, 0.981]
  writing: [0.042, 0.135, 0.217, 0.313, 0.422, 0.524, 0.616, 0.702, 0.795, 0.902, 1.0]
usage: {runtime_s: 0.68, cpu_s: 0.68, peak_memory_bytes: 6897664, read_bytes: 43935873, written_bytes: 63690450}
reads:
- {file: reads.fq.gz, first_touch_s: 0.004334, last_use_s: 0.6741, size_bytes: 11793696, read_bytes: 12057152}
- {file: reads.fq.gz, first_touch_s: 0.004334, last_use_s: 0.6741, size_bytes: 11793696, read_bytes: 12057152}
writes: []
