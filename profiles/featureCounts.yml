version: 1
name: featureCounts
tool: featureCounts
tool_version: subread 2.0.3
flags: []
syntax:
  deciding: []
  processes: [SUBREAD_FEATURECOUNTS*]
eligible: false
reason: reads all 12 headers in its first 5%
early_share: 0.047
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.005456, reading_s_per_byte: 0.0, closing_s_per_byte: 2.123e-08, mean_input_bytes: 433861}
lists_directory: true
streaming:
  verdict: safe
  reason: reads its input over 93% of its runtime, and does not ask for the size
  reading: [0.021, 0.078, 0.225, 0.31, 0.391, 0.479, 0.563, 0.642, 0.771, 0.874, 0.954]
  writing: [0.997, 0.997, 0.997, 0.997, 0.997, 0.997, 0.997, 0.998, 0.998, 0.998, 0.999]
usage: {runtime_s: 0.116, cpu_s: 0.116, peak_memory_bytes: 13139968, read_bytes: 6000675, written_bytes: 17721}
reads:
- {file: 0.bam, first_touch_s: 0.002406, last_use_s: 0.01268, size_bytes: 433861, read_bytes: 498917}
- {file: genes.gtf, first_touch_s: 0.00593, last_use_s: 0.005999, size_bytes: 7306, read_bytes: 7306}
writes: []
