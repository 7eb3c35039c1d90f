version: 1
name: mShrink
tool: mShrink
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 11%
early_share: 0.1
read_order: {rule: arguments}
costs: {startup_s: 0.01315, reading_s_per_byte: 0.0, closing_s_per_byte: 9.206e-10, mean_input_bytes: 128004480}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.1, 0.193, 0.279, 0.365, 0.454, 0.541, 0.64, 0.727, 0.819, 0.906, 0.994]
  writing: []
usage: {runtime_s: 0.131, cpu_s: 0.131, peak_memory_bytes: 11108352, read_bytes: 128046155, written_bytes: 20485488}
reads:
- {file: a.fits, first_touch_s: 0.01315, last_use_s: 0.1302, size_bytes: 128004480, read_bytes: 128008576}
- {file: a.fits, first_touch_s: 0.01315, last_use_s: 0.1302, size_bytes: 128004480, read_bytes: 128008576}
writes: []
