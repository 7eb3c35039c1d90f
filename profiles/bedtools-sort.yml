version: 1
name: bedtools sort
tool: bedtools
tool_version: bedtools 2.30.0
flags: [sort]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_SORT*']
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.007
read_order: {rule: arguments}
costs: {startup_s: 0.004318, reading_s_per_byte: 0.0, closing_s_per_byte: 5.546e-08, mean_input_bytes: 10511160}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 82% of its runtime, and does not ask for the size
  reading: [0.007, 0.1, 0.166, 0.254, 0.318, 0.432, 0.495, 0.555, 0.613, 0.772, 0.831]
  writing: [0.905, 0.93, 0.938, 0.946, 0.954, 0.962, 0.97, 0.978, 0.985, 0.993, 1]
usage: {runtime_s: 0.5873, cpu_s: 0.59, peak_memory_bytes: 281772032, read_bytes: 10520133, written_bytes: 10511161}
reads:
- {file: peaks.bed, first_touch_s: 0.00432, last_use_s: 0.488, size_bytes: 10511160, read_bytes: 10511160}
- {file: peaks.bed, first_touch_s: 0.00432, last_use_s: 0.488, size_bytes: 10511160, read_bytes: 10511160}
writes: []
