version: 1
name: mBackground
tool: mBackground
tool_version: montage 6.0
flags: []
syntax:
  deciding: []
eligible: false
reason: needs its only late input in its first 7%
early_share: 0.067
read_order: {rule: arguments}
costs: {startup_s: 0.01954, reading_s_per_byte: 0.0, closing_s_per_byte: 2.14e-09, mean_input_bytes: 128004480}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.067, 0.494, 0.521, 0.547, 0.575, 0.605, 0.635, 0.665, 0.692, 0.72, 0.751]
  writing: []
usage: {runtime_s: 0.2934, cpu_s: 0.3, peak_memory_bytes: 267546624, read_bytes: 128059467, written_bytes: 128004532}
reads:
- {file: a.fits, first_touch_s: 0.01954, last_use_s: 0.2203, size_bytes: 128004480, read_bytes: 128017152}
- {file: a.fits, first_touch_s: 0.01954, last_use_s: 0.2203, size_bytes: 128004480, read_bytes: 128017152}
writes: []
