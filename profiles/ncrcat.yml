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
early_share: 0.909
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.03714, reading_s_per_byte: 1.615e-08, closing_s_per_byte: 1.808e-10, mean_input_bytes: 8000096.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.024, 0.111, 0.17, 0.392, 0.471, 0.552, 0.624, 0.709, 0.782, 0.87, 0.959]
  writing: []
usage: {runtime_s: 1.604619, cpu_s: 0.53, peak_memory_bytes: 20254720, read_bytes: 96131496, written_bytes: 96009105}
reads:
- {file: part0000.nc, first_touch_s: 0.03714, last_use_s: 0.2008, size_bytes: 8000096, read_bytes: 8016480}
- {file: part0011.nc, first_touch_s: 1.45809, last_use_s: 1.59191, size_bytes: 8000096, read_bytes: 8004192}
writes: []
