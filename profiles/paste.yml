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
early_share: 0.014
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.002884, reading_s_per_byte: 4.053e-12, closing_s_per_byte: 2.204e-09, mean_input_bytes: 8600520}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 98% of its runtime, and does not ask for the size
  reading: [0.012, 0.117, 0.217, 0.316, 0.415, 0.517, 0.612, 0.707, 0.803, 0.899, 0.998]
  writing: [0.002, 0.117, 0.218, 0.317, 0.416, 0.518, 0.613, 0.708, 0.804, 0.899, 0.999]
usage: {runtime_s: 0.2308, cpu_s: 0.231, peak_memory_bytes: 1847296, read_bytes: 103213217, written_bytes: 103206241}
reads:
- {file: part0000.txt, first_touch_s: 0.00288, last_use_s: 0.2298, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.00327, last_use_s: 0.2305, size_bytes: 8600520, read_bytes: 8600520}
writes: []
