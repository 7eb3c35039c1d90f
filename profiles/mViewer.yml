version: 1
name: mViewer
tool: mViewer
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 8%
early_share: 0.072
read_order: {rule: arguments}
costs: {startup_s: 0.01645, reading_s_per_byte: 0.0, closing_s_per_byte: 1.186e-08, mean_input_bytes: 18002880.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.087, 0.088, 0.089, 0.091, 0.092, 0.098, 0.104, 0.107, 0.109, 0.111, 0.152]
  writing: [0.994, 0.994, 0.994, 0.994, 0.994, 0.994, 0.994, 0.994, 0.994, 0.994, 0.994]
usage: {runtime_s: 0.23, cpu_s: 0.23, peak_memory_bytes: 57929728, read_bytes: 60106443, written_bytes: 7294}
reads:
- {file: a.fits, first_touch_s: 0.01646, last_use_s: 0.2285, size_bytes: 18002880, read_bytes: 60071360, sequential: false}
- {file: a.fits, first_touch_s: 0.01646, last_use_s: 0.2285, size_bytes: 18002880, read_bytes: 60071360, sequential: false}
writes: []
