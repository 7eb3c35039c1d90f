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
reason: checks that all 12 inputs exist in its first 6%
early_share: 0.05
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.006924, reading_s_per_byte: 0.0, closing_s_per_byte: 1.518e-08, mean_input_bytes: 716710.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 78% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.162, 0.216, 0.323, 0.379, 0.43, 0.541, 0.589, 0.637, 0.759, 0.804, 0.952]
  writing: [0.24, 0.286, 0.353, 0.44, 0.505, 0.571, 0.649, 0.737, 0.826, 0.89, 0.999]
usage: {runtime_s: 0.137447, cpu_s: 0.12, peak_memory_bytes: 5070848, read_bytes: 8607497, written_bytes: 8600521}
reads:
- {file: part0000.txt, first_touch_s: 0.00571, last_use_s: 0.13598, size_bytes: 716710, read_bytes: 716710}
- {file: part0011.txt, first_touch_s: 0.00692, last_use_s: 0.13723, size_bytes: 716710, read_bytes: 716710}
writes: []
