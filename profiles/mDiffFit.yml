version: 1
name: mDiffFit
tool: mDiffFit
tool_version: montage-gridtools 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: reads all 4 headers in its first 11%
early_share: 0.105
read_order: {rule: arguments, agreement: 0.6}
costs: {startup_s: 0.02257, reading_s_per_byte: 0.0, closing_s_per_byte: 2.686e-09, mean_input_bytes: 18002880}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.096, 0.196, 0.213, 0.229, 0.244, 0.26, 0.294, 0.312, 0.33, 0.348, 0.367]
  writing: [0.387, 0.398, 0.409, 0.42, 0.43, 0.44, 0.45, 0.46, 0.47, 0.481, 0.663]
usage: {runtime_s: 0.216, cpu_s: 0.216, peak_memory_bytes: 48529408, read_bytes: 4342, written_bytes: 230}
reads:
- {file: region.hdr, first_touch_s: 0.01941, last_use_s: 0.08437, size_bytes: 469, read_bytes: 2814}
- {file: b.fits, first_touch_s: 0.02257, last_use_s: 0.07916, size_bytes: 18002880, read_bytes: 18017088}
writes: []
