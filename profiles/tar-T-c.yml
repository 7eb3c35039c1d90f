version: 1
name: tar -T -c
tool: tar
tool_version: tar 1.34
flags: [-T, -c]
syntax:
  neutral: [-f, --file, -v, --verbose, -C, --directory, -h, --dereference, -p, --mtime, --owner, --group, --numeric-owner, --format, --sort]
  synonyms: {--create: -c, --gzip: -z, --files-from: -T}
  valued_letters: fCT
  bare_letters: true
eligible: true
reason: reads its 12 inputs in the order of its list file, and does 92% of its work before it touches the last
early_share: 0.921
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.006852, reading_s_per_byte: 1.365e-09, closing_s_per_byte: 0.0, mean_input_bytes: 8600520.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.092, 0.18, 0.255, 0.352, 0.45, 0.525, 0.634, 0.731, 0.805, 0.889, 0.998]
  writing: [0.092, 0.18, 0.255, 0.352, 0.45, 0.526, 0.634, 0.731, 0.805, 0.889, 1.0]
usage: {runtime_s: 0.147773, cpu_s: 0.14, peak_memory_bytes: 2887680, read_bytes: 103218767, written_bytes: 103219201}
reads:
- {file: list.txt, first_touch_s: 0.00666, last_use_s: 0.00702, size_bytes: 156, read_bytes: 156}
- {file: part0011.txt, first_touch_s: 0.13608, last_use_s: 0.14731, size_bytes: 8600520, read_bytes: 8600520}
writes: []
