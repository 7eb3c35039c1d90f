version: 1
name: fastqc
tool: fastqc
tool_version: fastqc 0.11.9
flags: []
syntax:
  deciding: []
  processes: [FASTQC, FASTQC_*]
eligible: false
reason: needs its only late input in its first 9%
early_share: 0.083
read_order: {rule: arguments}
costs: {startup_s: 0.3093, reading_s_per_byte: 0.0, closing_s_per_byte: 1.752e-06, mean_input_bytes: 1963605.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: does little of its work while it reads
  reading: [0.084, 0.154, 0.172, 0.191, 0.207, 0.225, 0.24, 0.251, 0.261, 0.272, 0.285]
  writing: [0.309, 0.657, 0.752, 0.762, 0.978, 0.978, 0.978, 0.979, 0.979, 0.979, 0.98]
usage: {runtime_s: 3.75, cpu_s: 3.75, peak_memory_bytes: 188260352, read_bytes: 12069391, written_bytes: 1651552}
reads:
- {file: reads.fq.gz, first_touch_s: 0.3094, last_use_s: 1.07, size_bytes: 1963605, read_bytes: 1963605}
- {file: reads.fq.gz, first_touch_s: 0.3094, last_use_s: 1.07, size_bytes: 1963605, read_bytes: 1963605}
writes: []
