version: 1
name: bedtools merge
tool: bedtools
tool_version: bedtools 2.30.0
flags: [merge]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_MERGE*']
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.021
read_order: {rule: arguments}
costs: {startup_s: 0.006371, reading_s_per_byte: 0.0, closing_s_per_byte: 2.794e-08, mean_input_bytes: 10511160.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 83% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.021, 0.075, 0.175, 0.266, 0.354, 0.448, 0.532, 0.611, 0.683, 0.766, 0.854]
  writing: [0.981, 0.983, 0.985, 0.987, 0.989, 0.991, 0.993, 0.995, 0.996, 0.998, 1.0]
usage: {runtime_s: 0.3, cpu_s: 0.3, peak_memory_bytes: 219840512, read_bytes: 10528324, written_bytes: 15}
reads:
- {file: peaks.bed, first_touch_s: 0.006371, last_use_s: 0.2992, size_bytes: 10511160, read_bytes: 10519351}
- {file: peaks.bed, first_touch_s: 0.006371, last_use_s: 0.2992, size_bytes: 10511160, read_bytes: 10519351}
writes: []
