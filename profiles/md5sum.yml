version: 1
name: md5sum
tool: md5sum
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-b, --binary, --tag]
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.92
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.005033, reading_s_per_byte: 2.631e-09, closing_s_per_byte: 0.0, mean_input_bytes: 8600520.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 96% of its runtime, and does not ask for the size
  reading: [0.032, 0.121, 0.207, 0.311, 0.408, 0.504, 0.603, 0.699, 0.797, 0.887, 0.998]
  writing: [0.107, 0.169, 0.256, 0.339, 0.434, 0.517, 0.672, 0.755, 0.828, 0.906, 0.999]
usage: {runtime_s: 0.276536, cpu_s: 0.27, peak_memory_bytes: 1929216, read_bytes: 103213217, written_bytes: 565}
reads:
- {file: part0000.txt, first_touch_s: 0.00503, last_use_s: 0.02778, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.2543, last_use_s: 0.27627, size_bytes: 8600520, read_bytes: 8600520}
writes: []
