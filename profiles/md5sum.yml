version: 1
name: md5sum
tool: md5sum
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-b, --binary, --tag]
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.919
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.006093, reading_s_per_byte: 1.685e-09, closing_s_per_byte: 6.228e-14, mean_input_bytes: 8600520}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 96% of its runtime, and does not ask for the size
  reading: [0.034, 0.132, 0.23, 0.327, 0.423, 0.519, 0.614, 0.709, 0.804, 0.902, 0.999]
  writing: [0.103, 0.18, 0.267, 0.354, 0.441, 0.529, 0.672, 0.76, 0.848, 0.94, 1.0]
usage: {runtime_s: 0.18, cpu_s: 0.18, peak_memory_bytes: 1900544, read_bytes: 103213217, written_bytes: 565}
reads:
- {file: part0000.txt, first_touch_s: 0.006093, last_use_s: 0.02066, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.1655, last_use_s: 0.1799, size_bytes: 8600520, read_bytes: 8600520}
writes: []
