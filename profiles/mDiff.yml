version: 1
name: mDiff
tool: mDiff
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: reads all 4 headers in its first 24%
early_share: 0.235
read_order: {rule: arguments, agreement: 0.6}
costs: {startup_s: 0.0282, reading_s_per_byte: 0.0, closing_s_per_byte: 1.275e-09, mean_input_bytes: 18002880.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.201, 0.46, 0.482, 0.515, 0.547, 0.585, 0.637, 0.673, 0.696, 0.733, 0.768]
  writing: [0.819, 0.837, 0.855, 0.875, 0.893, 0.912, 0.931, 0.951, 0.965, 0.98, 0.999]
usage: {runtime_s: 0.12, cpu_s: 0.12, peak_memory_bytes: 47820800, read_bytes: 72103753, written_bytes: 35769713}
reads:
- {file: region.hdr, first_touch_s: 0.02127, last_use_s: 0.09787, size_bytes: 469, read_bytes: 2814}
- {file: b.fits, first_touch_s: 0.0282, last_use_s: 0.09213, size_bytes: 18002880, read_bytes: 18017088}
writes: []
