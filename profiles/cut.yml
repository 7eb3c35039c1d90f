version: 1
name: cut
tool: cut
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-d, --delimiter, -f, --fields, -c, -b, -s, --complement]
  valued_letters: dfcb
eligible: true
reason: reads its 12 inputs in argument order, and does 93% of its work before it touches the last
early_share: 0.933
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.005416, reading_s_per_byte: 1.917e-09, closing_s_per_byte: 1.131e-11, mean_input_bytes: 716710}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 74% of its runtime, and does not ask for the size
  reading: [0.246, 0.323, 0.398, 0.472, 0.547, 0.621, 0.699, 0.772, 0.846, 0.919, 0.992]
  writing: [0.039, 0.326, 0.4, 0.475, 0.55, 0.626, 0.701, 0.775, 0.85, 0.923, 0.995]
usage: {runtime_s: 0.022, cpu_s: 0.022, peak_memory_bytes: 1830912, read_bytes: 8607497, written_bytes: 2480521}
reads:
- {file: part0000.txt, first_touch_s: 0.005419, last_use_s: 0.006787, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.02053, last_use_s: 0.02183, size_bytes: 716710, read_bytes: 716710}
writes: []
