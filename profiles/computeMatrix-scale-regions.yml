version: 1
name: computeMatrix scale-regions
tool: computeMatrix
tool_version: deeptools 3.5.6
flags: [scale-regions]
syntax:
  deciding: []
  processes: ['*DEEPTOOLS_COMPUTEMATRIX*']
eligible: true
reason: spends 60% of its runtime starting up, before it needs its only late input
early_share: 0.606
read_order: {rule: arguments}
costs: {startup_s: 0.3256, reading_s_per_byte: 0.0, closing_s_per_byte: 1.134e-05, mean_input_bytes: 18653}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.611, 0.613, 0.616, 0.618, 0.621, 0.623, 0.625, 0.829, 0.837, 0.895, 0.896]
  writing: [0.921, 0.923, 0.924, 0.926, 0.927, 0.929, 0.93, 0.931, 0.933, 0.934, 0.936]
usage: {runtime_s: 0.537, cpu_s: 0.537, peak_memory_bytes: 56406016, read_bytes: 10920917, written_bytes: 4369}
reads:
- {file: coverage.bw, first_touch_s: 0.3256, last_use_s: 0.4813, size_bytes: 18653, read_bytes: 1187840, sequential: false}
- {file: genes.bed, first_touch_s: 0.3268, last_use_s: 0.4822, size_bytes: 1773, read_bytes: 7092}
writes: []
