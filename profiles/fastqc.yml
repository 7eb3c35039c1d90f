version: 1
name: fastqc
tool: fastqc
tool_version: fastqc 0.11.9
flags: []
syntax:
  deciding: []
  processes: [FASTQC, FASTQC_*]
eligible: false
reason: needs its only late input in its first 6%
early_share: 0.057
read_order: {rule: arguments}
costs: {startup_s: 0.1534, reading_s_per_byte: 0.0, closing_s_per_byte: 1.286e-06, mean_input_bytes: 1963605}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.059, 0.25, 0.268, 0.285, 0.302, 0.319, 0.332, 0.345, 0.358, 0.371, 0.386]
  writing: [0.394, 0.567, 0.597, 0.626, 0.729, 0.729, 0.73, 0.73, 0.73, 0.73, 0.73]
usage: {runtime_s: 2.68, cpu_s: 2.68, peak_memory_bytes: 195715072, read_bytes: 11815840, written_bytes: 1651552}
reads:
- {file: reads.fq.gz, first_touch_s: 0.1534, last_use_s: 1.035, size_bytes: 1963605, read_bytes: 1963605}
- {file: reads.fq.gz, first_touch_s: 0.1534, last_use_s: 1.035, size_bytes: 1963605, read_bytes: 1963605}
writes: []
