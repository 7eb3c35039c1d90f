version: 1
name: bedtools intersect
tool: bedtools
tool_version: bedtools 2.30.0
flags: [intersect]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_INTERSECT*']
eligible: false
reason: needs its only late input in its first 5%
early_share: 0.045
read_order: {rule: arguments}
costs: {startup_s: 0.008188, reading_s_per_byte: 0.0, closing_s_per_byte: 1.634e-08, mean_input_bytes: 10511160.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 95% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.046, 0.147, 0.242, 0.339, 0.438, 0.543, 0.64, 0.723, 0.81, 0.924, 1.0]
  writing: [0.057, 0.152, 0.249, 0.345, 0.443, 0.55, 0.644, 0.729, 0.817, 0.93, 1.0]
usage: {runtime_s: 0.18, cpu_s: 0.18, peak_memory_bytes: 6057984, read_bytes: 10531870, written_bytes: 5265277}
reads:
- {file: peaks.bed, first_touch_s: 0.008188, last_use_s: 0.18, size_bytes: 10511160, read_bytes: 10519351}
- {file: genes.bed, first_touch_s: 0.008748, last_use_s: 0.18, size_bytes: 1773, read_bytes: 3546}
writes: []
