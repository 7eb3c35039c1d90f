version: 1
name: mProjectPP
tool: mProjectPP
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 5%
early_share: 0.041
read_order: {rule: arguments}
costs: {startup_s: 0.02149, reading_s_per_byte: 0.0, closing_s_per_byte: 2.786e-08, mean_input_bytes: 18002880}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.041, 0.165, 0.253, 0.341, 0.43, 0.517, 0.603, 0.688, 0.772, 0.857, 0.942]
  writing: []
usage: {runtime_s: 0.523, cpu_s: 0.523, peak_memory_bytes: 47751168, read_bytes: 18069385, written_bytes: 36005811}
reads:
- {file: a.fits, first_touch_s: 0.02149, last_use_s: 0.4928, size_bytes: 18002880, read_bytes: 18017088}
- {file: region.hdr, first_touch_s: 0.02223, last_use_s: 0.4971, size_bytes: 469, read_bytes: 2814}
writes: []
