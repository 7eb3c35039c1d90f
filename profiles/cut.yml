version: 1
name: cut
tool: cut
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-d, --delimiter, -f, --fields, -c, -b, -s, --complement]
  valued_letters: dfcb
eligible: true
reason: reads its 12 inputs in argument order, and does 92% of its work before it touches the last
early_share: 0.922
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.005834, reading_s_per_byte: 8.646e-09, closing_s_per_byte: 3.466e-12, mean_input_bytes: 716710.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 85% of its runtime, and does not ask for the size
  reading: [0.115, 0.218, 0.267, 0.351, 0.423, 0.474, 0.611, 0.689, 0.785, 0.901, 0.973]
  writing: [0.101, 0.209, 0.271, 0.353, 0.42, 0.494, 0.594, 0.694, 0.785, 0.901, 0.997]
usage: {runtime_s: 0.080228, cpu_s: 0.07, peak_memory_bytes: 1650688, read_bytes: 8607497, written_bytes: 2480521}
reads:
- {file: part0000.txt, first_touch_s: 0.00583, last_use_s: 0.01241, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.074, last_use_s: 0.07998, size_bytes: 716710, read_bytes: 716710}
writes: []
