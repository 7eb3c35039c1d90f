version: 1
name: mBackground
tool: mBackground
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 10%
early_share: 0.094
read_order: {rule: arguments}
costs: {startup_s: 0.03277, reading_s_per_byte: 0.0, closing_s_per_byte: 2.478e-09, mean_input_bytes: 128004480.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.096, 0.465, 0.483, 0.511, 0.539, 0.579, 0.617, 0.649, 0.68, 0.705, 0.736]
  writing: []
usage: {runtime_s: 0.35, cpu_s: 0.35, peak_memory_bytes: 267755520, read_bytes: 128059467, written_bytes: 128004532}
reads:
- {file: a.fits, first_touch_s: 0.03276, last_use_s: 0.2577, size_bytes: 128004480, read_bytes: 128017152}
- {file: a.fits, first_touch_s: 0.03276, last_use_s: 0.2577, size_bytes: 128004480, read_bytes: 128017152}
writes: []
