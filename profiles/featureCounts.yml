version: 1
name: featureCounts
tool: featureCounts
tool_version: subread 2.0.3
flags: []
syntax:
  deciding: []
  processes: [SUBREAD_FEATURECOUNTS*]
eligible: false
reason: reads all 12 headers in its first 9%
early_share: 0.085
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.01192, reading_s_per_byte: 0.0, closing_s_per_byte: 2.46e-08, mean_input_bytes: 433861.0}
lists_directory: true
streaming:
  verdict: safe
  reason: reads its input over 94% of its runtime, and does not ask for the size
  reading: [0.023, 0.127, 0.264, 0.37, 0.454, 0.54, 0.618, 0.678, 0.75, 0.852, 0.97]
  writing: [0.997, 0.997, 0.997, 0.997, 0.998, 0.998, 0.998, 0.999, 0.999, 0.999, 0.999]
usage: {runtime_s: 0.14, cpu_s: 0.14, peak_memory_bytes: 12996608, read_bytes: 6000675, written_bytes: 17721}
reads:
- {file: 0.bam, first_touch_s: 0.003248, last_use_s: 0.02225, size_bytes: 433861, read_bytes: 498917}
- {file: genes.gtf, first_touch_s: 0.01267, last_use_s: 0.013, size_bytes: 7306, read_bytes: 7306}
writes: []
