version: 1
name: sha256sum
tool: sha256sum
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-b, --binary, --tag]
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.919
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.006657, reading_s_per_byte: 2.532e-09, closing_s_per_byte: 0.0, mean_input_bytes: 8600520}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 97% of its runtime, and does not ask for the size
  reading: [0.025, 0.123, 0.22, 0.315, 0.411, 0.509, 0.614, 0.711, 0.806, 0.902, 0.999]
  writing: [0.106, 0.173, 0.269, 0.347, 0.425, 0.531, 0.665, 0.761, 0.839, 0.917, 1.0]
usage: {runtime_s: 0.268, cpu_s: 0.268, peak_memory_bytes: 2011136, read_bytes: 103213217, written_bytes: 949}
reads:
- {file: part0000.txt, first_touch_s: 0.006657, last_use_s: 0.02834, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.2462, last_use_s: 0.2677, size_bytes: 8600520, read_bytes: 8600520}
writes: []
