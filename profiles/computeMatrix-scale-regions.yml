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
early_share: 0.602
read_order: {rule: arguments}
costs: {startup_s: 0.5179, reading_s_per_byte: 0.0, closing_s_per_byte: 1.834e-05, mean_input_bytes: 18653.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.602, 0.605, 0.608, 0.611, 0.613, 0.616, 0.619, 0.819, 0.827, 0.868, 0.874]
  writing: [0.899, 0.9, 0.901, 0.902, 0.904, 0.905, 0.906, 0.908, 0.909, 0.91, 0.911]
usage: {runtime_s: 0.86, cpu_s: 0.86, peak_memory_bytes: 56274944, read_bytes: 10924375, written_bytes: 4369}
reads:
- {file: coverage.bw, first_touch_s: 0.5179, last_use_s: 0.752, size_bytes: 18653, read_bytes: 1187840, sequential: false}
- {file: genes.bed, first_touch_s: 0.5208, last_use_s: 0.7542, size_bytes: 1773, read_bytes: 7092}
writes: []
