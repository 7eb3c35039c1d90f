version: 1
name: grep
tool: grep
tool_version: grep 3.8
flags: []
syntax:
  neutral: [-c, -e, -h, -H, -i, -n, -v, -w, -E, -F]
  valued_letters: e
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.912
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.006585, reading_s_per_byte: 3.727e-09, closing_s_per_byte: 2.564e-11, mean_input_bytes: 8600520.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 96% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.024, 0.114, 0.232, 0.329, 0.42, 0.519, 0.616, 0.706, 0.796, 0.887, 0.993]
  writing: [0.97, 0.972, 0.974, 0.977, 0.979, 0.982, 0.984, 0.986, 0.989, 0.991, 0.993]
usage: {runtime_s: 0.393893, cpu_s: 0.38, peak_memory_bytes: 2408448, read_bytes: 103222458, written_bytes: 217}
reads:
- {file: part0000.txt, first_touch_s: 0.00658, last_use_s: 0.03649, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.35919, last_use_s: 0.39353, size_bytes: 8600520, read_bytes: 8600520}
writes: []
