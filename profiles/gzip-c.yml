version: 1
name: gzip -c
tool: gzip
tool_version: gzip 1.12
flags: [-c]
syntax:
  neutral: [-f, -n, -q]
  synonyms: {--stdout: -c, --decompress: -d}
eligible: true
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.919
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.001059, reading_s_per_byte: 7.623e-08, closing_s_per_byte: 0.0, mean_input_bytes: 716710}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.002, 0.1, 0.204, 0.305, 0.407, 0.508, 0.603, 0.702, 0.801, 0.898, 1.0]
  writing: [0.075, 0.164, 0.252, 0.341, 0.428, 0.518, 0.664, 0.753, 0.837, 0.913, 1.0]
usage: {runtime_s: 0.6567, cpu_s: 0.657, peak_memory_bytes: 2052096, read_bytes: 8604501, written_bytes: 3582745}
reads:
- {file: part0000.txt, first_touch_s: 0.00106, last_use_s: 0.05696, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.6032, last_use_s: 0.6565, size_bytes: 716710, read_bytes: 716710}
writes: []
