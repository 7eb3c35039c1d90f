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
early_share: 0.008
read_order: {rule: arguments}
costs: {startup_s: 0.005843, reading_s_per_byte: 0.0, closing_s_per_byte: 7.269e-08, mean_input_bytes: 10511160.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 82% of its runtime, and does not ask for the size
  reading: [0.008, 0.099, 0.169, 0.258, 0.311, 0.416, 0.477, 0.533, 0.586, 0.774, 0.831]
  writing: [0.911, 0.927, 0.936, 0.943, 0.95, 0.958, 0.968, 0.976, 0.985, 0.996, 1.0]
usage: {runtime_s: 0.77, cpu_s: 0.77, peak_memory_bytes: 281767936, read_bytes: 10520133, written_bytes: 10511161}
reads:
- {file: peaks.bed, first_touch_s: 0.005843, last_use_s: 0.6399, size_bytes: 10511160, read_bytes: 10511160}
- {file: peaks.bed, first_touch_s: 0.005843, last_use_s: 0.6399, size_bytes: 10511160, read_bytes: 10511160}
writes: []
