version: 1
name: STAR --genomeFastaFiles
tool: STAR
tool_version: rna-star 2.7.10b
flags: [--genomeFastaFiles]
syntax:
  deciding: [--genomeFastaFiles, --readFilesCommand]
  processes: [STAR_GENOMEGENERATE*]
eligible: false
reason: needs its only late input in its first 6%
early_share: 0.056
read_order: {rule: arguments}
costs: {startup_s: 0.05379, reading_s_per_byte: 0.0, closing_s_per_byte: 6.042e-07, mean_input_bytes: 1500007.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.056, 0.056, 0.057, 0.057, 0.058, 0.058, 0.059, 0.059, 0.06, 0.06, 0.061]
  writing: [0.054, 0.989, 0.991, 0.991, 0.991, 0.992, 0.993, 0.993, 0.994, 0.995, 0.997]
usage: {runtime_s: 0.96, cpu_s: 0.96, peak_memory_bytes: 61083648, read_bytes: 27046439, written_bytes: 38047870}
reads:
- {file: genome.fa, first_touch_s: 0.05379, last_use_s: 0.08704, size_bytes: 1500007, read_bytes: 3000014}
- {file: genome.fa, first_touch_s: 0.05379, last_use_s: 0.08704, size_bytes: 1500007, read_bytes: 3000014}
writes: []
