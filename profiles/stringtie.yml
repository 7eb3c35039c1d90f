version: 1
name: stringtie
tool: stringtie
tool_version: stringtie 2.2.1
flags: []
syntax:
  deciding: [--merge]
  processes: [STRINGTIE_STRINGTIE]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.013
read_order: {rule: arguments}
costs: {startup_s: 0.004305, reading_s_per_byte: 0.0, closing_s_per_byte: 6.453e-08, mean_input_bytes: 5202430.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.014, 0.014, 0.014, 0.015, 0.015, 0.015, 0.015, 0.016, 0.016, 0.016, 0.017]
  writing: [0.995, 0.996, 0.996, 0.996, 0.997, 0.997, 0.998, 0.998, 0.999, 0.999, 0.999]
usage: {runtime_s: 0.34, cpu_s: 0.34, peak_memory_bytes: 57712640, read_bytes: 5260727, written_bytes: 70857}
reads:
- {file: genes.gtf, first_touch_s: 0.004299, last_use_s: 0.006283, size_bytes: 7306, read_bytes: 7306}
- {file: 0.bam, first_touch_s: 0.004305, last_use_s: 0.1653, size_bytes: 5202430, read_bytes: 5206554}
writes: []
