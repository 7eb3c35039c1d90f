version: 1
name: samtools merge
tool: samtools
tool_version: samtools 1.16.1
flags: [merge]
syntax:
  neutral: [-o, -f, -n, -r, -c, -p, -u, '-1', -l, -h, -b, -O, --output-fmt, --no-PG, --write-index, -@, --threads]
  valued_letters: olhbO@
  processes: [SAMTOOLS_MERGE*, MERGE_BAM, MERGE_CRAM]
eligible: false
reason: opens all 12 inputs at once in its first 15%
early_share: 0.144
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.007521, reading_s_per_byte: 2.323e-10, closing_s_per_byte: 3.147e-09, mean_input_bytes: 1959981}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 91% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.086, 0.22, 0.308, 0.395, 0.482, 0.55, 0.629, 0.728, 0.805, 0.879, 0.996]
  writing: [0.159, 0.246, 0.331, 0.411, 0.488, 0.573, 0.659, 0.745, 0.829, 0.914, 0.999]
usage: {runtime_s: 0.087, cpu_s: 0.087, peak_memory_bytes: 6033408, read_bytes: 23580729, written_bytes: 271959}
reads:
- {file: part0000.bam, first_touch_s: 0.007526, last_use_s: 0.08613, size_bytes: 1959981, read_bytes: 1964105}
- {file: part0011.bam, first_touch_s: 0.01253, last_use_s: 0.08671, size_bytes: 1959981, read_bytes: 1964105}
writes: []
