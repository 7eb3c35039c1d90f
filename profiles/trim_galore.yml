version: 1
name: trim_galore
tool: trim_galore
tool_version: trim-galore 0.6.10
flags: []
syntax:
  deciding: []
  processes: [TRIMGALORE]
eligible: true
reason: spends 33% of its runtime starting up, before it needs its only late input
early_share: 0.337
read_order: {rule: arguments}
costs: {startup_s: 0.6396, reading_s_per_byte: 0.0, closing_s_per_byte: 6.419e-07, mean_input_bytes: 1963605.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.337, 0.341, 0.345, 0.347, 0.35, 0.353, 0.355, 0.359, 0.364, 0.899, 0.967]
  writing: [0.372, 0.567, 0.636, 0.644, 0.709, 0.78, 0.79, 0.868, 0.953, 0.966, 0.999]
usage: {runtime_s: 1.9, cpu_s: 1.9, peak_memory_bytes: 35020800, read_bytes: 31226653, written_bytes: 17553591}
reads:
- {file: reads.fq.gz, first_touch_s: 0.6395, last_use_s: 1.838, size_bytes: 1963605, read_bytes: 4189354}
- {file: reads.fq.gz, first_touch_s: 0.6395, last_use_s: 1.838, size_bytes: 1963605, read_bytes: 4189354}
writes: []
