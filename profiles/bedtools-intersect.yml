version: 1
name: bedtools intersect
tool: bedtools
tool_version: bedtools 2.30.0
flags: [intersect]
syntax:
  deciding: []
  processes: ['*BEDTOOLS_INTERSECT*']
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.024
read_order: {rule: arguments}
costs: {startup_s: 0.003594, reading_s_per_byte: 0.0, closing_s_per_byte: 1.368e-08, mean_input_bytes: 10511160}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 97% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.025, 0.136, 0.237, 0.336, 0.434, 0.532, 0.632, 0.726, 0.82, 0.91, 0.998]
  writing: [0.008, 0.142, 0.239, 0.342, 0.439, 0.536, 0.639, 0.732, 0.825, 0.913, 1.0]
usage: {runtime_s: 0.1474, cpu_s: 0.149, peak_memory_bytes: 6111232, read_bytes: 10531870, written_bytes: 5265277}
reads:
- {file: peaks.bed, first_touch_s: 0.00359, last_use_s: 0.1471, size_bytes: 10511160, read_bytes: 10519351}
- {file: genes.bed, first_touch_s: 0.00382, last_use_s: 0.1472, size_bytes: 1773, read_bytes: 3546}
writes: []
