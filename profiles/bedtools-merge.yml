version: 1
name: bedtools merge
tool: bedtools
tool_version: bedtools 2.30.0
flags: [merge]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_MERGE*']
eligible: false
reason: needs its only late input in its first 1%
early_share: 0.01
read_order: {rule: arguments}
costs: {startup_s: 0.005403, reading_s_per_byte: 0.0, closing_s_per_byte: 5.094e-08, mean_input_bytes: 10511160}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 89% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.01, 0.039, 0.068, 0.093, 0.184, 0.313, 0.439, 0.556, 0.67, 0.785, 0.907]
  writing: [0.984, 0.986, 0.988, 0.99, 0.992, 0.994, 0.996, 0.998, 1.0, 1, 1]
usage: {runtime_s: 0.5409, cpu_s: 0.541, peak_memory_bytes: 219561984, read_bytes: 10528324, written_bytes: 15}
reads:
- {file: peaks.bed, first_touch_s: 0.0054, last_use_s: 0.5403, size_bytes: 10511160, read_bytes: 10519351}
- {file: peaks.bed, first_touch_s: 0.0054, last_use_s: 0.5403, size_bytes: 10511160, read_bytes: 10519351}
writes: []
