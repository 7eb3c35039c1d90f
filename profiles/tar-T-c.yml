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
reason: reads its 12 inputs in the order of its list file, and does 91% of its work before it touches the last
early_share: 0.918
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.004266, reading_s_per_byte: 7.217e-10, closing_s_per_byte: 2.418e-12, mean_input_bytes: 8600520}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.061, 0.156, 0.245, 0.336, 0.428, 0.52, 0.621, 0.714, 0.809, 0.902, 0.992]
  writing: [0.061, 0.155, 0.246, 0.336, 0.429, 0.524, 0.62, 0.715, 0.809, 0.903, 0.996]
usage: {runtime_s: 0.079, cpu_s: 0.079, peak_memory_bytes: 2850816, read_bytes: 103218767, written_bytes: 103219201}
reads:
- {file: list.txt, first_touch_s: 0.004132, last_use_s: 0.004346, size_bytes: 156, read_bytes: 156}
- {file: part0011.txt, first_touch_s: 0.07254, last_use_s: 0.07853, size_bytes: 8600520, read_bytes: 8600520}
writes: []
