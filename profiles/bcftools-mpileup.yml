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
reason: needs its only late input in its first 1%
early_share: 0.009
read_order: {rule: arguments}
costs: {startup_s: 0.003854, reading_s_per_byte: 0.0, closing_s_per_byte: 8.3e-07, mean_input_bytes: 529644}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 99% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.009, 0.269, 0.347, 0.424, 0.503, 0.581, 0.669, 0.743, 0.827, 0.908, 0.999]
  writing: [0.186, 0.275, 0.356, 0.434, 0.514, 0.594, 0.672, 0.752, 0.832, 0.911, 0.992]
usage: {runtime_s: 0.4435, cpu_s: 0.445, peak_memory_bytes: 38043648, read_bytes: 747704, written_bytes: 28695846}
reads:
- {file: genome.fa.fai, first_touch_s: 0.00351, last_use_s: 0.00375, size_bytes: 28, read_bytes: 28}
- {file: 0.bam, first_touch_s: 0.00385, last_use_s: 0.4432, size_bytes: 529644, read_bytes: 533768}
writes: []
