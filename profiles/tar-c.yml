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
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.916
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.004132, reading_s_per_byte: 6.922e-10, closing_s_per_byte: 4.168e-12, mean_input_bytes: 8600520}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.055, 0.153, 0.243, 0.333, 0.428, 0.521, 0.619, 0.711, 0.803, 0.897, 0.995]
  writing: [0.053, 0.154, 0.242, 0.333, 0.43, 0.524, 0.617, 0.711, 0.806, 0.898, 0.997]
usage: {runtime_s: 0.076, cpu_s: 0.076, peak_memory_bytes: 2818048, read_bytes: 103218611, written_bytes: 103219201}
reads:
- {file: part0000.txt, first_touch_s: 0.004128, last_use_s: 0.01052, size_bytes: 8600520, read_bytes: 8600520}
- {file: part0011.txt, first_touch_s: 0.06961, last_use_s: 0.07564, size_bytes: 8600520, read_bytes: 8600520}
writes: []
