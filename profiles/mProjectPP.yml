version: 1
name: mProjectPP
tool: mProjectPP
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 5%
early_share: 0.044
read_order: {rule: arguments}
costs: {startup_s: 0.0241, reading_s_per_byte: 0.0, closing_s_per_byte: 2.921e-08, mean_input_bytes: 18002880.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.045, 0.165, 0.245, 0.31, 0.395, 0.483, 0.583, 0.674, 0.764, 0.851, 0.942]
  writing: []
usage: {runtime_s: 0.55, cpu_s: 0.55, peak_memory_bytes: 47943680, read_bytes: 18069385, written_bytes: 36005811}
reads:
- {file: a.fits, first_touch_s: 0.0241, last_use_s: 0.518, size_bytes: 18002880, read_bytes: 18017088}
- {file: region.hdr, first_touch_s: 0.02576, last_use_s: 0.5219, size_bytes: 469, read_bytes: 2814}
writes: []
