version: 1
name: mConcatFit
tool: mConcatFit
tool_version: montage-gridtools 6.0
flags: []
syntax:
  neutral: [-s]
  valued_letters: s
eligible: true
reason: reads its 40 inputs in the order of its list file, and does 97% of its work before it touches the last
early_share: 0.977
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.0353, reading_s_per_byte: 3.722e-05, closing_s_per_byte: 2.464e-08, mean_input_bytes: 226}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 88% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.095, 0.174, 0.27, 0.35, 0.443, 0.538, 0.617, 0.712, 0.805, 0.889, 0.982]
  writing: [0.094, 0.175, 0.272, 0.367, 0.449, 0.544, 0.639, 0.738, 0.817, 0.923, 1]
usage: {runtime_s: 0.372, cpu_s: 0.372, peak_memory_bytes: 72441856, read_bytes: 15235, written_bytes: 8591}
reads:
- {file: pairs.tbl, first_touch_s: 0.03499, last_use_s: 0.03535, size_bytes: 1107, read_bytes: 2214}
- {file: fits/part0039.txt, first_touch_s: 0.3634, last_use_s: 0.3718, size_bytes: 226, read_bytes: 226}
writes: []
