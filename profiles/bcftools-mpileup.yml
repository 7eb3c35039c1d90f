version: 1
name: bcftools mpileup
tool: bcftools
tool_version: bcftools 1.16
flags: [mpileup]
syntax:
  synonyms: {--regions: -r, --regions-file: -R}
  valued_letters: oOf
  deciding: [-r, -R]
  processes: [BCFTOOLS_MPILEUP]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.026
read_order: {rule: arguments}
costs: {startup_s: 0.0141, reading_s_per_byte: 0.0, closing_s_per_byte: 9.929e-07, mean_input_bytes: 529644.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 96% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.028, 0.282, 0.351, 0.434, 0.505, 0.585, 0.67, 0.747, 0.816, 0.905, 0.992]
  writing: [0.204, 0.29, 0.364, 0.443, 0.52, 0.596, 0.68, 0.753, 0.826, 0.907, 0.992]
usage: {runtime_s: 0.54, cpu_s: 0.54, peak_memory_bytes: 38002688, read_bytes: 747704, written_bytes: 28695846}
reads:
- {file: genome.fa.fai, first_touch_s: 0.01225, last_use_s: 0.01303, size_bytes: 28, read_bytes: 28}
- {file: 0.bam, first_touch_s: 0.0141, last_use_s: 0.54, size_bytes: 529644, read_bytes: 533768}
writes: []
