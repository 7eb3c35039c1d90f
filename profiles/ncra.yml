version: 1
name: ncra
tool: ncra
tool_version: nco 5.1.4
flags: []
syntax:
  neutral: [-O, --overwrite, -o, --output, -h, --history, -H]
  valued_letters: o
eligible: true
reason: reads its 12 inputs in argument order, and does 81% of its work before it touches the last
early_share: 0.82
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.02367, reading_s_per_byte: 5.04e-10, closing_s_per_byte: 1.14e-10, mean_input_bytes: 8000096}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.308, 0.39, 0.441, 0.495, 0.544, 0.598, 0.651, 0.709, 0.734, 0.811, 0.886]
  writing: []
usage: {runtime_s: 0.083, cpu_s: 0.083, peak_memory_bytes: 21700608, read_bytes: 96131496, written_bytes: 409105}
reads:
- {file: part0000.nc, first_touch_s: 0.02367, last_use_s: 0.03103, size_bytes: 8000096, read_bytes: 8016480}
- {file: part0011.nc, first_touch_s: 0.06802, last_use_s: 0.07501, size_bytes: 8000096, read_bytes: 8004192}
writes: []
