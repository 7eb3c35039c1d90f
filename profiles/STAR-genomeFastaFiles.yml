version: 1
name: STAR --genomeFastaFiles
tool: STAR
tool_version: rna-star 2.7.10b
flags: [--genomeFastaFiles]
syntax:
  deciding: [--genomeFastaFiles, --readFilesCommand]
  processes: [STAR_GENOMEGENERATE*]
eligible: false
reason: needs its only late input in its first 5%
early_share: 0.042
read_order: {rule: arguments}
costs: {startup_s: 0.03783, reading_s_per_byte: 0.0, closing_s_per_byte: 5.794e-07, mean_input_bytes: 1500007}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.042, 0.042, 0.042, 0.043, 0.043, 0.043, 0.043, 0.044, 0.044, 0.044, 0.045]
  writing: [0.04, 0.989, 0.99, 0.991, 0.991, 0.992, 0.993, 0.993, 0.994, 0.995, 0.996]
usage: {runtime_s: 0.907, cpu_s: 0.907, peak_memory_bytes: 57929728, read_bytes: 27046439, written_bytes: 38047870}
reads:
- {file: genome.fa, first_touch_s: 0.03783, last_use_s: 0.05636, size_bytes: 1500007, read_bytes: 3000014}
- {file: genome.fa, first_touch_s: 0.03783, last_use_s: 0.05636, size_bytes: 1500007, read_bytes: 3000014}
writes: []
