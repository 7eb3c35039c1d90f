version: 1
name: tar -c -z
tool: tar
tool_version: tar 1.34
flags: [-c, -z]
syntax:
  neutral: [-f, --file, -v, --verbose, -C, --directory, -h, --dereference, -p, --mtime, --owner, --group, --numeric-owner, --format, --sort]
  synonyms: {--create: -c, --gzip: -z, --files-from: -T}
  valued_letters: fCT
  bare_letters: true
eligible: true
reason: reads its 12 inputs in argument order, and does 90% of its work before it touches the last
early_share: 0.907
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.009865, reading_s_per_byte: 7.665e-08, closing_s_per_byte: 9.071e-10, mean_input_bytes: 716710}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.015, 0.108, 0.206, 0.304, 0.402, 0.503, 0.599, 0.697, 0.793, 0.891, 0.988]
  writing: [0.093, 0.177, 0.239, 0.381, 0.461, 0.535, 0.677, 0.74, 0.825, 0.958, 0.998]
usage: {runtime_s: 0.6769, cpu_s: 0.685, peak_memory_bytes: 6475776, read_bytes: 17232691, written_bytes: 12186955}
reads:
- {file: part0000.txt, first_touch_s: 0.00987, last_use_s: 0.06228, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.6142, last_use_s: 0.6688, size_bytes: 716710, read_bytes: 716710}
writes: []
