version: 1
name: samtools cat -b
tool: samtools
tool_version: samtools 1.16.1
flags: [cat, -b]
syntax:
  neutral: [-o, -h, --no-PG, -@, --threads]
  valued_letters: ohb@
eligible: true
reason: reads its 12 inputs in the order of its list file, and does 92% of its work before it touches the last
early_share: 0.926
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.005741, reading_s_per_byte: 6.286e-10, closing_s_per_byte: 0.0, mean_input_bytes: 9843701}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 92% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.072, 0.173, 0.265, 0.314, 0.446, 0.543, 0.641, 0.74, 0.825, 0.909, 0.998]
  writing: [0.076, 0.171, 0.266, 0.357, 0.447, 0.545, 0.64, 0.741, 0.825, 0.909, 0.998]
usage: {runtime_s: 0.08, cpu_s: 0.08, peak_memory_bytes: 3870720, read_bytes: 118189621, written_bytes: 118123033}
reads:
- {file: list.txt, first_touch_s: 0.005451, last_use_s: 0.005661, size_bytes: 156, read_bytes: 156}
- {file: part0011.bam, first_touch_s: 0.0741, last_use_s: 0.07981, size_bytes: 9843701, read_bytes: 9847825}
writes: []
