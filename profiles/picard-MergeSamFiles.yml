version: 1
name: picard MergeSamFiles
tool: picard
tool_version: picard-tools 2.27.5
flags: [MergeSamFiles]
syntax:
  deciding: []
  processes: ['*PICARD_MERGESAMFILES*']
eligible: true
reason: spends 55% of its runtime starting up, then opens all 12 inputs at once
early_share: 0.579
read_order: {rule: arguments, agreement: 1.0}
costs: {startup_s: 0.8082, reading_s_per_byte: 8.52e-09, closing_s_per_byte: 1.178e-07, mean_input_bytes: 433861}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.556, 0.641, 0.687, 0.723, 0.76, 0.797, 0.833, 0.87, 0.906, 0.943, 0.99]
  writing: [0.661, 0.694, 0.728, 0.762, 0.796, 0.829, 0.863, 0.897, 0.931, 0.964, 0.99]
usage: {runtime_s: 1.466, cpu_s: 2.32, peak_memory_bytes: 236974080, read_bytes: 14894976, written_bytes: 731576}
reads:
- {file: 0.bam, first_touch_s: 0.8082, last_use_s: 1.451, size_bytes: 433861, read_bytes: 564933}
- {file: 11.bam, first_touch_s: 0.8489, last_use_s: 1.451, size_bytes: 433861, read_bytes: 564933}
writes: []
