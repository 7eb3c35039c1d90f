version: 1
name: mDiff
tool: mDiff
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: reads all 4 headers in its first 20%
early_share: 0.195
read_order: {rule: arguments, agreement: 0.6}
costs: {startup_s: 0.02144, reading_s_per_byte: 0.0, closing_s_per_byte: 1.23e-09, mean_input_bytes: 18002880}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.178, 0.392, 0.432, 0.469, 0.505, 0.543, 0.593, 0.633, 0.673, 0.712, 0.751]
  writing: [0.793, 0.817, 0.839, 0.858, 0.877, 0.896, 0.916, 0.935, 0.954, 0.974, 0.994]
usage: {runtime_s: 0.11, cpu_s: 0.11, peak_memory_bytes: 47484928, read_bytes: 72103753, written_bytes: 35769713}
reads:
- {file: region.hdr, first_touch_s: 0.01824, last_use_s: 0.088, size_bytes: 469, read_bytes: 2814}
- {file: b.fits, first_touch_s: 0.02144, last_use_s: 0.08278, size_bytes: 18002880, read_bytes: 18017088}
writes: []
