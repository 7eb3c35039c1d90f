version: 1
name: maq mapmerge
tool: maq
tool_version: maq 0.7.1
flags: [mapmerge]
syntax: {}
eligible: false
reason: opens all 12 inputs at once in its first 2%
early_share: 0.013
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.00461, reading_s_per_byte: 6.735e-10, closing_s_per_byte: 1.456e-07, mean_input_bytes: 302048.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 98% of its runtime, and does not ask for the size
  reading: [0.01, 0.111, 0.209, 0.316, 0.422, 0.52, 0.629, 0.72, 0.809, 0.908, 0.998]
  writing: [0.051, 0.149, 0.242, 0.383, 0.476, 0.553, 0.682, 0.761, 0.835, 0.931, 1.0]
usage: {runtime_s: 0.534718, cpu_s: 0.53, peak_memory_bytes: 4227072, read_bytes: 3631773, written_bytes: 552606}
reads:
- {file: part0000.map, first_touch_s: 0.00461, last_use_s: 0.53343, size_bytes: 302048, read_bytes: 302048}
- {file: part0011.map, first_touch_s: 0.00685, last_use_s: 0.53406, size_bytes: 302048, read_bytes: 302048}
writes: []
