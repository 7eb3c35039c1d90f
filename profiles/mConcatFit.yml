version: 1
name: mConcatFit
tool: mConcatFit
tool_version: montage-gridtools 6.0
flags: []
syntax:
  neutral: [-s]
  valued_letters: s
eligible: true
reason: reads its 40 inputs in the order of its list file, and does 98% of its work before it touches the last
early_share: 0.983
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.08291, reading_s_per_byte: 7.822e-05, closing_s_per_byte: 0.0, mean_input_bytes: 226.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 90% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.09, 0.167, 0.255, 0.352, 0.423, 0.515, 0.614, 0.709, 0.795, 0.922, 0.995]
  writing: [0.087, 0.175, 0.269, 0.355, 0.437, 0.533, 0.622, 0.72, 0.825, 0.921, 1.0]
usage: {runtime_s: 0.789986, cpu_s: 0.78, peak_memory_bytes: 72499200, read_bytes: 15235, written_bytes: 8591}
reads:
- {file: pairs.tbl, first_touch_s: 0.08243, last_use_s: 0.08296, size_bytes: 1107, read_bytes: 2214}
- {file: fits/part0039.txt, first_touch_s: 0.7765, last_use_s: 0.78984, size_bytes: 226, read_bytes: 226}
writes: []
