version: 1
name: samtools cat
tool: samtools
tool_version: samtools 1.16.1
flags: [cat]
syntax:
  neutral: [-o, -h, --no-PG, -@, --threads]
  valued_letters: ohb@
  processes: [SAMTOOLS_CAT]
eligible: true
reason: reads its 12 inputs in argument order, and does 93% of its work before it touches the last
early_share: 0.938
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.007427, reading_s_per_byte: 1.166e-09, closing_s_per_byte: 0.0, mean_input_bytes: 9843701.0}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 92% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.069, 0.153, 0.204, 0.3, 0.39, 0.481, 0.58, 0.707, 0.808, 0.887, 0.997]
  writing: [0.07, 0.152, 0.233, 0.3, 0.39, 0.496, 0.579, 0.707, 0.808, 0.887, 0.997]
usage: {runtime_s: 0.145103, cpu_s: 0.13, peak_memory_bytes: 3899392, read_bytes: 118189465, written_bytes: 118123064}
reads:
- {file: part0000.bam, first_touch_s: 0.00743, last_use_s: 0.02046, size_bytes: 9843701, read_bytes: 9851921}
- {file: part0011.bam, first_touch_s: 0.13618, last_use_s: 0.1449, size_bytes: 9843701, read_bytes: 9847825}
writes: []
