version: 1
name: bbduk.sh
tool: bbduk.sh
tool_version: bbmap 39.01
flags: []
syntax:
  deciding: []
  processes: [BBMAP_BBDUK]
eligible: false
reason: needs its only late input in its first 22%
early_share: 0.213
read_order: {rule: arguments}
costs: {startup_s: 0.1933, reading_s_per_byte: 0.0, closing_s_per_byte: 6.039e-08, mean_input_bytes: 11793696}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 76% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.216, 0.47, 0.534, 0.594, 0.65, 0.708, 0.769, 0.824, 0.877, 0.93, 0.982]
  writing: [0.298, 0.478, 0.542, 0.601, 0.657, 0.716, 0.777, 0.832, 0.886, 0.935, 0.983]
usage: {runtime_s: 0.9055, cpu_s: 1.35, peak_memory_bytes: 116129792, read_bytes: 13120049, written_bytes: 31839933}
reads:
- {file: reads.fq.gz, first_touch_s: 0.1933, last_use_s: 0.889, size_bytes: 11793696, read_bytes: 11810090}
- {file: reads.fq.gz, first_touch_s: 0.1933, last_use_s: 0.889, size_bytes: 11793696, read_bytes: 11810090}
writes: []
