version: 1
name: mProject
tool: mProject
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.016
read_order: {rule: arguments}
costs: {startup_s: 0.01938, reading_s_per_byte: 0.0, closing_s_per_byte: 1.675e-06, mean_input_bytes: 722880.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.02, 0.234, 0.328, 0.409, 0.492, 0.567, 0.65, 0.735, 0.819, 0.901, 0.987]
  writing: []
usage: {runtime_s: 1.23, cpu_s: 1.23, peak_memory_bytes: 13533184, read_bytes: 795742, written_bytes: 1451569}
reads:
- {file: a.fits, first_touch_s: 0.01938, last_use_s: 1.224, size_bytes: 722880, read_bytes: 739136}
- {file: region.hdr, first_touch_s: 0.02033, last_use_s: 1.226, size_bytes: 469, read_bytes: 3283}
writes: []
