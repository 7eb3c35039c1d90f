version: 1
name: grep
tool: grep
tool_version: grep 3.8
flags: []
syntax:
  neutral: [-c, -e, -h, -H, -i, -n, -v, -w, -E, -F]
  valued_letters: e
eligible: true
reason: reads its 12 inputs in argument order, and does 92% of its work before it touches the last
early_share: 0.921
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.007452, reading_s_per_byte: 1.924e-09, closing_s_per_byte: 0.0, mean_input_bytes: 8600520}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 96% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.036, 0.137, 0.235, 0.334, 0.429, 0.527, 0.624, 0.719, 0.812, 0.905, 0.999]
  writing: [0.979, 0.981, 0.983, 0.985, 0.987, 0.989, 0.991, 0.993, 0.995, 0.997, 0.999]
usage: {runtime_s: 0.206, cpu_s: 0.206, peak_memory_bytes: 2351104, read_bytes: 103222458, written_bytes: 217}
reads:
- {file: part0000.txt, first_touch_s: 0.007451, last_use_s: 0.02461, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.1898, last_use_s: 0.2058, size_bytes: 8600520, read_bytes: 8600520}
writes: []
