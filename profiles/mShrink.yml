version: 1
name: mShrink
tool: mShrink
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 12%
early_share: 0.119
read_order: {rule: arguments}
costs: {startup_s: 0.01792, reading_s_per_byte: 0.0, closing_s_per_byte: 1.032e-09, mean_input_bytes: 128004480.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.127, 0.211, 0.298, 0.376, 0.439, 0.507, 0.621, 0.737, 0.833, 0.911, 0.999]
  writing: []
usage: {runtime_s: 0.15, cpu_s: 0.15, peak_memory_bytes: 11522048, read_bytes: 128046155, written_bytes: 20485488}
reads:
- {file: a.fits, first_touch_s: 0.01792, last_use_s: 0.1499, size_bytes: 128004480, read_bytes: 128008576}
- {file: a.fits, first_touch_s: 0.01792, last_use_s: 0.1499, size_bytes: 128004480, read_bytes: 128008576}
writes: []
