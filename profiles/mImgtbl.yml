version: 1
name: mImgtbl
tool: mImgtbl
tool_version: montage 6.0
flags: []
syntax:
  neutral: [-c, -s]
  valued_letters: ts
eligible: true
reason: reads its 100 inputs in no order that can be foreseen, and does 97% of its work before it touches the last
early_share: 0.979
read_order: {rule: name, agreement: 0.14}
costs: {startup_s: 0.0073, reading_s_per_byte: 2.385e-09, closing_s_per_byte: 2.905e-11, mean_input_bytes: 504000}
lists_directory: true
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.059, 0.11, 0.203, 0.294, 0.389, 0.485, 0.588, 0.689, 0.79, 0.891, 0.988]
  writing: []
usage: {runtime_s: 0.129, cpu_s: 0.129, peak_memory_bytes: 11558912, read_bytes: 955453, written_bytes: 126907}
reads:
- {file: tiles/tile0023_area.fits, first_touch_s: 0.007289, last_use_s: 0.007289, size_bytes: 504000}
- {file: tiles/tile0049.fits, first_touch_s: 0.1263, last_use_s: 0.1275, size_bytes: 504000, read_bytes: 8384}
writes: []
