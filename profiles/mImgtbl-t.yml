version: 1
name: mImgtbl -t
tool: mImgtbl
tool_version: montage 6.0
flags: [-t]
syntax:
  neutral: [-c, -s]
  valued_letters: ts
eligible: true
reason: reads its 100 inputs in the order of its list file, and does 98% of its work before it touches the last
early_share: 0.984
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.03509, reading_s_per_byte: 2.472e-09, closing_s_per_byte: 2.626e-11, mean_input_bytes: 504000}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.221, 0.301, 0.38, 0.457, 0.534, 0.605, 0.682, 0.761, 0.838, 0.913, 0.991]
  writing: []
usage: {runtime_s: 0.161, cpu_s: 0.161, peak_memory_bytes: 80334848, read_bytes: 958685, written_bytes: 126907}
reads:
- {file: tiles.tbl, first_touch_s: 0.03476, last_use_s: 0.0355, size_bytes: 1616, read_bytes: 3232}
- {file: tiles/tile0099.fits, first_touch_s: 0.1584, last_use_s: 0.1596, size_bytes: 504000, read_bytes: 8384}
writes: []
