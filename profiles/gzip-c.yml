version: 1
name: gzip -c
tool: gzip
tool_version: gzip 1.12
flags: [-c]
syntax:
  neutral: [-f, -n, -q]
  synonyms: {--stdout: -c, --decompress: -d}
eligible: true
reason: reads its 12 inputs in argument order, and does 92% of its work before it touches the last
early_share: 0.92
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.001543, reading_s_per_byte: 1.331e-07, closing_s_per_byte: 0.0, mean_input_bytes: 716710.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.005, 0.114, 0.216, 0.319, 0.406, 0.508, 0.61, 0.716, 0.8, 0.898, 0.995]
  writing: [0.092, 0.181, 0.27, 0.34, 0.423, 0.519, 0.672, 0.744, 0.834, 0.915, 1.0]
usage: {runtime_s: 1.146392, cpu_s: 1.14, peak_memory_bytes: 2080768, read_bytes: 8604501, written_bytes: 3582745}
reads:
- {file: part0000.txt, first_touch_s: 0.00154, last_use_s: 0.10612, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 1.05522, last_use_s: 1.14618, size_bytes: 716710, read_bytes: 716710}
writes: []
