version: 1
name: sort
tool: sort
tool_version: coreutils 9.1
flags: []
syntax:
  neutral: [-o, --output, -k, --key, -t, --field-separator, -n, --numeric-sort, -g, -h, -V, -r, --reverse, -u, --unique, -s, --stable, -f, -S, --buffer-size, -T,
    --temporary-directory, --parallel]
  synonyms: {--merge: -m}
  valued_letters: oktST
eligible: false
reason: checks that all 12 inputs exist in its first 4%
early_share: 0.032
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.00705, reading_s_per_byte: 0.0, closing_s_per_byte: 2.486e-08, mean_input_bytes: 716710.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.082, 0.097, 0.115, 0.137, 0.149, 0.159, 0.192, 0.196, 0.214, 0.225, 0.235]
  writing: [0.732, 0.761, 0.77, 0.806, 0.824, 0.841, 0.856, 0.869, 0.879, 0.911, 0.948]
usage: {runtime_s: 0.220844, cpu_s: 0.31, peak_memory_bytes: 33619968, read_bytes: 8607497, written_bytes: 8600521}
reads:
- {file: part0000.txt, first_touch_s: 0.00582, last_use_s: 0.01043, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.00705, last_use_s: 0.03753, size_bytes: 716710, read_bytes: 716710}
writes: []
