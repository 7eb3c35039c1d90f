version: 1
name: ncra
tool: ncra
tool_version: nco 5.1.4
flags: []
syntax:
  neutral: [-O, --overwrite, -o, --output, -h, --history, -H]
  valued_letters: o
eligible: true
reason: reads its 12 inputs in argument order, and does 85% of its work before it touches the last
early_share: 0.852
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.03842, reading_s_per_byte: 1.66e-09, closing_s_per_byte: 1.946e-10, mean_input_bytes: 8000096.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.2, 0.294, 0.349, 0.42, 0.445, 0.497, 0.583, 0.691, 0.712, 0.79, 0.84]
  writing: []
usage: {runtime_s: 0.216456, cpu_s: 0.18, peak_memory_bytes: 21700608, read_bytes: 96131496, written_bytes: 409105}
reads:
- {file: part0000.nc, first_touch_s: 0.03842, last_use_s: 0.06272, size_bytes: 8000096, read_bytes: 8016480}
- {file: part0011.nc, first_touch_s: 0.18449, last_use_s: 0.20257, size_bytes: 8000096, read_bytes: 8004192}
writes: []
