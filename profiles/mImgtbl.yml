version: 1
name: mImgtbl
tool: mImgtbl
tool_version: montage 6.0
flags: []
syntax:
  neutral: [-c, -s]
  valued_letters: ts
eligible: true
reason: reads its 100 inputs in no order that can be foreseen, and does 98% of its work before it touches the last
early_share: 0.984
read_order: {rule: name, agreement: 0.14}
costs: {startup_s: 0.0218, reading_s_per_byte: 4.27e-09, closing_s_per_byte: 3.275e-11, mean_input_bytes: 504000.0}
lists_directory: true
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.035, 0.081, 0.126, 0.172, 0.256, 0.398, 0.508, 0.639, 0.771, 0.898, 0.996]
  writing: []
usage: {runtime_s: 0.238635, cpu_s: 0.17, peak_memory_bytes: 11362304, read_bytes: 955453, written_bytes: 126907}
reads:
- {file: tiles/tile0023.fits, first_touch_s: 0.0218, last_use_s: 0.02686, size_bytes: 504000, read_bytes: 8384}
- {file: tiles/tile0049.fits, first_touch_s: 0.23483, last_use_s: 0.23654, size_bytes: 504000, read_bytes: 8384}
writes: []
