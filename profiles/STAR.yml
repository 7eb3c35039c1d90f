version: 1
name: STAR
tool: STAR
tool_version: rna-star 2.7.10b
flags: []
syntax:
  deciding: [--genomeFastaFiles, --readFilesCommand]
eligible: false
reason: needs its only late input in its first 5%
early_share: 0.043
read_order: {rule: arguments}
costs: {startup_s: 0.07094, reading_s_per_byte: 0.0, closing_s_per_byte: 1.25e-07, mean_input_bytes: 12708890.0}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 78% of its runtime, and does not ask for the size
  reading: [0.181, 0.243, 0.314, 0.424, 0.478, 0.585, 0.634, 0.726, 0.782, 0.892, 0.962]
  writing: [0.041, 0.442, 0.446, 0.45, 0.681, 0.685, 0.69, 0.929, 0.935, 0.942, 0.994]
usage: {runtime_s: 1.66, cpu_s: 1.66, peak_memory_bytes: 138874880, read_bytes: 14766552, written_bytes: 16048986}
reads:
- {file: reads.fq, first_touch_s: 0.07094, last_use_s: 1.651, size_bytes: 12708890, read_bytes: 12708890}
- {file: index/SAindex, first_touch_s: 0.07303, last_use_s: 0.08456, size_bytes: 95643, read_bytes: 95643}
writes: []
