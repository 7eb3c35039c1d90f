version: 1
name: tabix
tool: tabix
tool_version: tabix 1.16
flags: []
syntax:
  valued_letters: p
  deciding: [-R]
  processes: [TABIX_TABIX]
eligible: false
reason: needs its only late input in its first 8%
early_share: 0.077
read_order: {rule: arguments}
costs: {startup_s: 0.002645, reading_s_per_byte: 0.0, closing_s_per_byte: 1.232e-09, mean_input_bytes: 25801952}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 90% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.077, 0.166, 0.256, 0.346, 0.436, 0.526, 0.616, 0.707, 0.798, 0.889, 0.984]
  writing: [0.987, 0.988, 0.989, 0.99, 0.991, 0.992, 0.993, 0.994, 0.995, 0.996, 0.997]
usage: {runtime_s: 0.03442, cpu_s: 0.036, peak_memory_bytes: 2928640, read_bytes: 25810925, written_bytes: 162}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.00264, last_use_s: 0.03386, size_bytes: 25801952, read_bytes: 25801952}
- {file: part0000.vcf.gz, first_touch_s: 0.00264, last_use_s: 0.03386, size_bytes: 25801952, read_bytes: 25801952}
writes: []
