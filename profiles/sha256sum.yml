version: 1
name: sha256sum
tool: sha256sum
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-b, --binary, --tag]
eligible: true
reason: reads its 12 inputs in argument order, and does 92% of its work before it touches the last
early_share: 0.925
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.005573, reading_s_per_byte: 7.525e-09, closing_s_per_byte: 0.0, mean_input_bytes: 8600520.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 97% of its runtime, and does not ask for the size
  reading: [0.025, 0.112, 0.202, 0.341, 0.46, 0.546, 0.637, 0.724, 0.813, 0.917, 1.0]
  writing: [0.099, 0.166, 0.272, 0.411, 0.481, 0.557, 0.681, 0.782, 0.85, 0.928, 1.0]
usage: {runtime_s: 0.782162, cpu_s: 0.76, peak_memory_bytes: 1929216, read_bytes: 103213217, written_bytes: 949}
reads:
- {file: part0000.txt, first_touch_s: 0.00557, last_use_s: 0.06556, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.72351, last_use_s: 0.7819, size_bytes: 8600520, read_bytes: 8600520}
writes: []
