version: 1
name: sort -m
tool: sort
tool_version: coreutils 9.1
flags: [-m]
syntax:
  neutral: [-o, --output, -k, --key, -t, --field-separator, -n, --numeric-sort, -g, -h, -V, -r, --reverse, -u, --unique, -s, --stable, -f, -S, --buffer-size, -T,
    --temporary-directory, --parallel]
  synonyms: {--merge: -m}
  valued_letters: oktST
eligible: false
reason: checks that all 12 inputs exist in its first 17%
early_share: 0.164
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.007525, reading_s_per_byte: 0.0, closing_s_per_byte: 4.474e-09, mean_input_bytes: 716710}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 79% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.193, 0.287, 0.347, 0.406, 0.47, 0.535, 0.599, 0.709, 0.828, 0.906, 0.992]
  writing: [0.236, 0.339, 0.434, 0.502, 0.57, 0.638, 0.703, 0.768, 0.837, 0.917, 0.997]
usage: {runtime_s: 0.046, cpu_s: 0.046, peak_memory_bytes: 4739072, read_bytes: 8607497, written_bytes: 8600521}
reads:
- {file: part0000.txt, first_touch_s: 0.006212, last_use_s: 0.04472, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.007522, last_use_s: 0.0457, size_bytes: 716710, read_bytes: 716710}
writes: []
