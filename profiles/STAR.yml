version: 1
name: STAR
tool: STAR
tool_version: rna-star 2.7.10b
flags: []
syntax:
  deciding: [--genomeFastaFiles, --readFilesCommand]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.025
read_order: {rule: arguments}
costs: {startup_s: 0.02928, reading_s_per_byte: 0.0, closing_s_per_byte: 8.818e-08, mean_input_bytes: 12708890}
lists_directory: false
streaming:
  verdict: safe
  reason: reads its input over 82% of its runtime, and does not ask for the size
  reading: [0.057, 0.114, 0.175, 0.291, 0.357, 0.466, 0.525, 0.628, 0.702, 0.818, 0.882]
  writing: [0.025, 0.32, 0.323, 0.327, 0.575, 0.579, 0.583, 0.852, 0.858, 0.863, 0.993]
usage: {runtime_s: 1.15, cpu_s: 1.15, peak_memory_bytes: 138833920, read_bytes: 14766526, written_bytes: 16048987}
reads:
- {file: reads.fq, first_touch_s: 0.02928, last_use_s: 1.143, size_bytes: 12708890, read_bytes: 12708890}
- {file: index/SAindex, first_touch_s: 0.03147, last_use_s: 0.03304, size_bytes: 95643, read_bytes: 95643}
writes: []
