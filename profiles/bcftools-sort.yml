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
early_share: 0.019
read_order: {rule: arguments}
costs: {startup_s: 0.00442, reading_s_per_byte: 0.0, closing_s_per_byte: 8.82e-09, mean_input_bytes: 25801952}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 60% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.019, 0.078, 0.136, 0.194, 0.252, 0.31, 0.369, 0.43, 0.492, 0.552, 0.625]
  writing: [0.687, 0.717, 0.747, 0.777, 0.806, 0.835, 0.865, 0.894, 0.923, 0.952, 0.982]
usage: {runtime_s: 0.232, cpu_s: 0.232, peak_memory_bytes: 30855168, read_bytes: 40332591, written_bytes: 40310596}
reads:
- {file: part0000.vcf.gz, first_touch_s: 0.004425, last_use_s: 0.1491, size_bytes: 25801952, read_bytes: 25801952}
- {file: part0000.vcf.gz, first_touch_s: 0.004425, last_use_s: 0.1491, size_bytes: 25801952, read_bytes: 25801952}
writes: []
