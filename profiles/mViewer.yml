version: 1
name: mViewer
tool: mViewer
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 5%
early_share: 0.048
read_order: {rule: arguments}
costs: {startup_s: 0.01175, reading_s_per_byte: 0.0, closing_s_per_byte: 1.301e-08, mean_input_bytes: 18002880}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.048, 0.051, 0.055, 0.059, 0.062, 0.097, 0.1, 0.104, 0.108, 0.111, 0.129]
  writing: [0.993, 0.993, 0.993, 0.993, 0.993, 0.993, 0.993, 0.993, 0.993, 0.993, 0.993]
usage: {runtime_s: 0.246, cpu_s: 0.246, peak_memory_bytes: 57565184, read_bytes: 60106443, written_bytes: 7294}
reads:
- {file: a.fits, first_touch_s: 0.01175, last_use_s: 0.2442, size_bytes: 18002880, read_bytes: 60071360, sequential: false}
- {file: a.fits, first_touch_s: 0.01175, last_use_s: 0.2442, size_bytes: 18002880, read_bytes: 60071360, sequential: false}
writes: []
