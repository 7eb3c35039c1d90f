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
early_share: 0.924
read_order:
  rule: list-file
  agreement: 1.0
  list_position: 0
  otherwise: {rule: number, agreement: 1.0}
costs: {startup_s: 0.00851, reading_s_per_byte: 1.163e-09, closing_s_per_byte: 0.0, mean_input_bytes: 9843701.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 86% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.132, 0.201, 0.258, 0.375, 0.463, 0.532, 0.605, 0.685, 0.766, 0.821, 0.999]
  writing: [0.133, 0.211, 0.254, 0.375, 0.464, 0.532, 0.605, 0.686, 0.766, 0.821, 0.999]
usage: {runtime_s: 0.145929, cpu_s: 0.13, peak_memory_bytes: 3928064, read_bytes: 118189621, written_bytes: 118123033}
reads:
- {file: list.txt, first_touch_s: 0.00819, last_use_s: 0.00839, size_bytes: 156, read_bytes: 156}
- {file: part0011.bam, first_touch_s: 0.13478, last_use_s: 0.1456, size_bytes: 9843701, read_bytes: 9847825}
writes: []
