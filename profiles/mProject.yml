version: 1
name: mProject
tool: mProject
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.019
read_order: {rule: arguments}
costs: {startup_s: 0.02311, reading_s_per_byte: 0.0, closing_s_per_byte: 1.65e-06, mean_input_bytes: 722880}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.019, 0.225, 0.316, 0.404, 0.494, 0.578, 0.66, 0.745, 0.826, 0.907, 0.994]
  writing: []
usage: {runtime_s: 1.216, cpu_s: 1.216, peak_memory_bytes: 13332480, read_bytes: 795742, written_bytes: 1451569}
reads:
- {file: a.fits, first_touch_s: 0.02311, last_use_s: 1.211, size_bytes: 722880, read_bytes: 739136}
- {file: region.hdr, first_touch_s: 0.02442, last_use_s: 1.213, size_bytes: 469, read_bytes: 3283}
writes: []
