version: 1
name: ncrcat
tool: ncrcat
tool_version: nco 5.1.4
flags: []
syntax:
  neutral: [-O, --overwrite, -o, --output, -h, --history, -H]
  valued_letters: o
eligible: true
reason: reads its 12 inputs in argument order, and does 90% of its work before it touches the last
early_share: 0.908
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.007635, reading_s_per_byte: 8.185e-09, closing_s_per_byte: 9.018e-11, mean_input_bytes: 8000096}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.01, 0.091, 0.192, 0.245, 0.39, 0.491, 0.593, 0.69, 0.789, 0.888, 0.993]
  writing: []
usage: {runtime_s: 0.802, cpu_s: 0.802, peak_memory_bytes: 20250624, read_bytes: 96131496, written_bytes: 96009105}
reads:
- {file: part0000.nc, first_touch_s: 0.007635, last_use_s: 0.06241, size_bytes: 8000096, read_bytes: 8016480}
- {file: part0011.nc, first_touch_s: 0.7279, last_use_s: 0.7967, size_bytes: 8000096, read_bytes: 8004192}
writes: []
