version: 1
name: wc
tool: wc
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-w, --words]
eligible: false
reason: checks that all 12 inputs exist in its first 1%
early_share: 0.007
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.008837, reading_s_per_byte: 0.0, closing_s_per_byte: 1.185e-08, mean_input_bytes: 8600520.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.015, 0.112, 0.2, 0.305, 0.379, 0.484, 0.574, 0.68, 0.788, 0.895, 0.999]
  writing: [0.091, 0.167, 0.277, 0.32, 0.472, 0.558, 0.644, 0.742, 0.912, 0.988, 0.999]
usage: {runtime_s: 1.232255, cpu_s: 1.22, peak_memory_bytes: 1937408, read_bytes: 103213217, written_bytes: 553}
reads:
- {file: part0000.txt, first_touch_s: 0.00796, last_use_s: 0.11017, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.00884, last_use_s: 1.23176, size_bytes: 8600520, read_bytes: 8600520}
writes: []
