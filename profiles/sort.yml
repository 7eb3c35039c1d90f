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
early_share: 0.038
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.003439, reading_s_per_byte: 0.0, closing_s_per_byte: 1.0e-08, mean_input_bytes: 716710}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.04, 0.057, 0.072, 0.086, 0.101, 0.116, 0.13, 0.147, 0.16, 0.175, 0.189]
  writing: [0.668, 0.727, 0.752, 0.777, 0.802, 0.829, 0.856, 0.885, 0.915, 0.946, 0.978]
usage: {runtime_s: 0.08944, cpu_s: 0.14, peak_memory_bytes: 33738752, read_bytes: 8607497, written_bytes: 8600521}
reads:
- {file: part0000.txt, first_touch_s: 0.00297, last_use_s: 0.00484, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.00344, last_use_s: 0.01694, size_bytes: 716710, read_bytes: 716710}
writes: []
