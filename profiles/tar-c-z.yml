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
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.911
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.009461, reading_s_per_byte: 1.541e-07, closing_s_per_byte: 1.113e-09, mean_input_bytes: 716710.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.012, 0.104, 0.222, 0.324, 0.433, 0.54, 0.631, 0.721, 0.802, 0.897, 0.989]
  writing: [0.095, 0.195, 0.258, 0.409, 0.503, 0.563, 0.708, 0.761, 0.855, 0.962, 0.998]
usage: {runtime_s: 1.344738, cpu_s: 1.36, peak_memory_bytes: 6213632, read_bytes: 17232691, written_bytes: 12186957}
reads:
- {file: part0000.txt, first_touch_s: 0.00946, last_use_s: 0.12086, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 1.22469, last_use_s: 1.33195, size_bytes: 716710, read_bytes: 716710}
writes: []
