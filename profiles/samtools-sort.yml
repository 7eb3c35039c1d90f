version: 1
name: samtools sort
tool: samtools
tool_version: samtools 1.16.1
flags: [sort]
syntax:
  valued_letters: o@TO
  deciding: []
  processes: [SAMTOOLS_SORT*]
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.008
read_order: {rule: arguments}
costs: {startup_s: 0.005907, reading_s_per_byte: 0.0, closing_s_per_byte: 1.353e-07, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.009, 0.023, 0.038, 0.051, 0.064, 0.077, 0.087, 0.098, 0.113, 0.13, 0.143]
  writing: [0.175, 0.269, 0.35, 0.435, 0.501, 0.579, 0.65, 0.728, 0.806, 0.879, 0.97]
usage: {runtime_s: 0.71, cpu_s: 0.71, peak_memory_bytes: 92442624, read_bytes: 5218023, written_bytes: 4203480}
reads:
- {file: 0.bam, first_touch_s: 0.005907, last_use_s: 0.1242, size_bytes: 5202430, read_bytes: 5206554}
- {file: 0.bam, first_touch_s: 0.005907, last_use_s: 0.1242, size_bytes: 5202430, read_bytes: 5206554}
writes: []
