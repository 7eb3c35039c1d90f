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
reason: reads its 12 inputs in argument order, and does 91% of its work before it touches the last
early_share: 0.917
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.003734, reading_s_per_byte: 6.938e-10, closing_s_per_byte: 2.551e-12, mean_input_bytes: 9843701}
lists_directory: false
streaming:
  verdict: as-pipe
  reason: reads its input over 95% of its runtime and asks for the size, but gave the same bytes with a pipe
  reading: [0.043, 0.146, 0.238, 0.285, 0.423, 0.517, 0.611, 0.708, 0.803, 0.899, 0.998]
  writing: [0.045, 0.145, 0.239, 0.33, 0.423, 0.518, 0.611, 0.709, 0.804, 0.901, 0.999]
usage: {runtime_s: 0.086, cpu_s: 0.086, peak_memory_bytes: 3870720, read_bytes: 118189465, written_bytes: 118123064}
reads:
- {file: part0000.bam, first_touch_s: 0.003738, last_use_s: 0.01113, size_bytes: 9843701, read_bytes: 9851921}
- {file: part0011.bam, first_touch_s: 0.07887, last_use_s: 0.08581, size_bytes: 9843701, read_bytes: 9847825}
writes: []
