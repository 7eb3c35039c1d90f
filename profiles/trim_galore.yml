version: 1
name: trim_galore
tool: trim_galore
tool_version: trim-galore 0.6.10
flags: []
syntax:
  deciding: []
  processes: [TRIMGALORE]
eligible: true
reason: spends 30% of its runtime starting up, before it needs its only late input
early_share: 0.305
read_order: {rule: arguments}
costs: {startup_s: 0.5036, reading_s_per_byte: 0.0, closing_s_per_byte: 5.843e-07, mean_input_bytes: 1963605}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does not read its input once, from front to back
  reading: [0.305, 0.307, 0.311, 0.315, 0.318, 0.32, 0.323, 0.325, 0.328, 0.928, 0.985]
  writing: [0.334, 0.544, 0.637, 0.645, 0.716, 0.823, 0.833, 0.898, 0.985, 0.992, 0.999]
usage: {runtime_s: 1.651, cpu_s: 1.651, peak_memory_bytes: 35106816, read_bytes: 31226652, written_bytes: 17512628}
reads:
- {file: reads.fq.gz, first_touch_s: 0.5036, last_use_s: 1.626, size_bytes: 1963605, read_bytes: 4189354}
- {file: reads.fq.gz, first_touch_s: 0.5036, last_use_s: 1.626, size_bytes: 1963605, read_bytes: 4189354}
writes: []
