version: 1
name: maq mapmerge
tool: maq
tool_version: maq 0.7.1
flags: [mapmerge]
syntax: {}
eligible: false
reason: opens all 12 inputs at once in its first 4%
early_share: 0.032
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.005115, reading_s_per_byte: 7.124e-10, closing_s_per_byte: 6.16e-08, mean_input_bytes: 302048}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 95% of its runtime, and does not ask for the size
  reading: [0.022, 0.113, 0.217, 0.319, 0.405, 0.495, 0.604, 0.696, 0.796, 0.878, 0.98]
  writing: [0.032, 0.146, 0.242, 0.342, 0.438, 0.538, 0.639, 0.746, 0.812, 0.907, 1.0]
usage: {runtime_s: 0.231, cpu_s: 0.231, peak_memory_bytes: 4280320, read_bytes: 3631773, written_bytes: 552606}
reads:
- {file: part0000.map, first_touch_s: 0.005119, last_use_s: 0.2304, size_bytes: 302048, read_bytes: 302048}
- {file: part0011.map, first_touch_s: 0.007484, last_use_s: 0.2306, size_bytes: 302048, read_bytes: 302048}
writes: []
