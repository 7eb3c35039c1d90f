version: 1
name: wc
tool: wc
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-w, --words]
eligible: false
reason: checks that all 12 inputs exist in its first 3%
early_share: 0.021
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.006409, reading_s_per_byte: 0.0, closing_s_per_byte: 2.941e-09, mean_input_bytes: 8600520}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.021, 0.119, 0.216, 0.313, 0.413, 0.513, 0.611, 0.708, 0.803, 0.9, 0.998]
  writing: [0.09, 0.177, 0.263, 0.35, 0.504, 0.591, 0.679, 0.765, 0.907, 0.989, 1.0]
usage: {runtime_s: 0.31, cpu_s: 0.31, peak_memory_bytes: 1966080, read_bytes: 103213217, written_bytes: 553}
reads:
- {file: part0000.txt, first_touch_s: 0.006211, last_use_s: 0.0318, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.006409, last_use_s: 0.3095, size_bytes: 8600520, read_bytes: 8600520}
writes: []
