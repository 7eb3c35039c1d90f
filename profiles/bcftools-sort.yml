version: 1
name: bcftools sort
tool: bcftools
tool_version: bcftools 1.16
flags: [sort]
syntax:
  synonyms: {--regions: -r, --regions-file: -R}
  valued_letters: oOfiem
  deciding: [-r, -R]
  processes: [BCFTOOLS_SORT*]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.017
read_order: {rule: arguments}
costs: {startup_s: 0.005922, reading_s_per_byte: 0.0, closing_s_per_byte: 1.334e-08, mean_input_bytes: 25801952.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 50% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.017, 0.083, 0.136, 0.186, 0.233, 0.278, 0.326, 0.381, 0.428, 0.47, 0.519]
  writing: [0.642, 0.685, 0.728, 0.774, 0.819, 0.854, 0.89, 0.927, 0.946, 0.965, 0.986]
usage: {runtime_s: 0.35, cpu_s: 0.35, peak_memory_bytes: 30781440, read_bytes: 40332591, written_bytes: 40310596}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.005922, last_use_s: 0.1845, size_bytes: 25801952, read_bytes: 25801952}
- {file: part0000.vcf.gz, first_touch_s: 0.005922, last_use_s: 0.1845, size_bytes: 25801952, read_bytes: 25801952}
writes: []
