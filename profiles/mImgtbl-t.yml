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
early_share: 0.985
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.08463, reading_s_per_byte: 5.016e-09, closing_s_per_byte: 5.065e-11, mean_input_bytes: 504000.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.16, 0.274, 0.381, 0.453, 0.533, 0.612, 0.688, 0.762, 0.845, 0.921, 0.996]
  writing: []
usage: {runtime_s: 0.33997, cpu_s: 0.27, peak_memory_bytes: 80183296, read_bytes: 958685, written_bytes: 126907}
reads:
- {file: tiles.tbl, first_touch_s: 0.08421, last_use_s: 0.08581, size_bytes: 1616, read_bytes: 3232}
- {file: tiles/tile0099.fits, first_touch_s: 0.33489, last_use_s: 0.3372, size_bytes: 504000, read_bytes: 8384}
writes: []
