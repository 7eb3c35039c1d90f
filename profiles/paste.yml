version: 1
name: paste
tool: paste
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-d, --delimiters]
  valued_letters: d
eligible: false
reason: opens all 12 inputs at once in its first 2%
early_share: 0.012
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.004881, reading_s_per_byte: 1.114e-11, closing_s_per_byte: 4.555e-09, mean_input_bytes: 8600520.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 97% of its runtime, and does not ask for the size
  reading: [0.025, 0.13, 0.229, 0.389, 0.506, 0.558, 0.619, 0.72, 0.821, 0.909, 1.0]
  writing: [0.032, 0.13, 0.241, 0.389, 0.506, 0.558, 0.619, 0.72, 0.821, 0.909, 1.0]
usage: {runtime_s: 0.476105, cpu_s: 0.47, peak_memory_bytes: 1904640, read_bytes: 103213217, written_bytes: 103206241}
reads:
- {file: part0000.txt, first_touch_s: 0.00488, last_use_s: 0.47516, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.00593, last_use_s: 0.47591, size_bytes: 8600520, read_bytes: 8600520}
writes: []
