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
reason: opens all 12 inputs at once in its first 5%
early_share: 0.044
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.008601, reading_s_per_byte: 2.185e-10, closing_s_per_byte: 1.234e-08, mean_input_bytes: 1959981.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 92% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.069, 0.162, 0.287, 0.449, 0.507, 0.536, 0.564, 0.609, 0.717, 0.858, 0.989]
  writing: [0.183, 0.298, 0.439, 0.495, 0.528, 0.557, 0.592, 0.641, 0.759, 0.893, 0.999]
usage: {runtime_s: 0.303973, cpu_s: 0.29, peak_memory_bytes: 5939200, read_bytes: 23580729, written_bytes: 271959}
reads:
- {file: part0000.bam, first_touch_s: 0.0086, last_use_s: 0.30195, size_bytes: 1959981, read_bytes: 1964105}
- {file: part0011.bam, first_touch_s: 0.01331, last_use_s: 0.30329, size_bytes: 1959981, read_bytes: 1964105}
writes: []
