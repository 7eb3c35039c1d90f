version: 1
name: bbduk.sh
tool: bbduk.sh
tool_version: bbmap 39.01
flags: []
syntax:
  deciding: []
  processes: [BBMAP_BBDUK]
eligible: false
reason: needs its only late input in its first 24%
early_share: 0.238
read_order: {rule: arguments}
costs: {startup_s: 0.4235, reading_s_per_byte: 0.0, closing_s_per_byte: 1.15e-07, mean_input_bytes: 11793696.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 74% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.243, 0.507, 0.586, 0.662, 0.724, 0.785, 0.82, 0.869, 0.914, 0.947, 0.985]
  writing: [0.356, 0.518, 0.595, 0.67, 0.73, 0.791, 0.827, 0.877, 0.918, 0.951, 0.986]
usage: {runtime_s: 1.78, cpu_s: 1.78, peak_memory_bytes: 119685120, read_bytes: 13212145, written_bytes: 31839931}
reads:
- {file: reads.fq.gz, first_touch_s: 0.4235, last_use_s: 1.754, size_bytes: 11793696, read_bytes: 11810090}
- {file: reads.fq.gz, first_touch_s: 0.4235, last_use_s: 1.754, size_bytes: 11793696, read_bytes: 11810090}
writes: []
