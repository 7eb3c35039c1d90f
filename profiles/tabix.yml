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
reason: needs its only late input in its first 13%
early_share: 0.124
read_order: {rule: arguments}
costs: {startup_s: 0.003725, reading_s_per_byte: 0.0, closing_s_per_byte: 1.018e-09, mean_input_bytes: 25801952.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 87% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.124, 0.231, 0.326, 0.421, 0.484, 0.543, 0.619, 0.699, 0.78, 0.874, 0.998]
  writing: [0.999, 0.999, 0.999, 0.999, 0.999, 0.999, 0.999, 1.0, 1.0, 1.0, 1.0]
usage: {runtime_s: 0.03, cpu_s: 0.03, peak_memory_bytes: 2957312, read_bytes: 25810925, written_bytes: 162}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.003725, last_use_s: 0.02996, size_bytes: 25801952, read_bytes: 25801952}
- {file: part0000.vcf.gz, first_touch_s: 0.003725, last_use_s: 0.02996, size_bytes: 25801952, read_bytes: 25801952}
writes: []
