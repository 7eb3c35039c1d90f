version: 1
name: tar -c
tool: tar
tool_version: tar 1.34
flags: [-c]
syntax:
  neutral: [-f, --file, -v, --verbose, -C, --directory, -h, --dereference, -p, --mtime, --owner, --group, --numeric-owner, --format, --sort]
  synonyms: {--create: -c, --gzip: -z, --files-from: -T}
  valued_letters: fCT
  bare_letters: true
eligible: true
reason: reads its 12 inputs in argument order, and does 92% of its work before it touches the last
early_share: 0.923
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.008156, reading_s_per_byte: 1.402e-09, closing_s_per_byte: 0.0, mean_input_bytes: 8600520.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.073, 0.161, 0.239, 0.362, 0.463, 0.537, 0.627, 0.694, 0.794, 0.898, 0.999]
  writing: [0.073, 0.158, 0.239, 0.362, 0.463, 0.537, 0.628, 0.695, 0.794, 0.898, 0.999]
usage: {runtime_s: 0.152846, cpu_s: 0.14, peak_memory_bytes: 2883584, read_bytes: 103218611, written_bytes: 103219201}
reads:
- {file: part0000.txt, first_touch_s: 0.00816, last_use_s: 0.02128, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.141, last_use_s: 0.15248, size_bytes: 8600520, read_bytes: 8600520}
writes: []
