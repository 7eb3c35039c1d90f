version: 1
name: kallisto quant
tool: kallisto
tool_version: kallisto 0.48.0
flags: [quant]
syntax:
  deciding: []
  processes: [KALLISTO_QUANT]
eligible: false
reason: needs its only late input in its first 2%
early_share: 0.019
read_order: {rule: arguments}
costs: {startup_s: 0.007135, reading_s_per_byte: 0.0, closing_s_per_byte: 3.077e-08, mean_input_bytes: 11793696.0}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.192, 0.229, 0.269, 0.307, 0.358, 0.403, 0.659, 0.694, 0.721, 0.763, 0.802]
  writing: [0.995, 0.995, 0.995, 0.995, 0.995, 0.995, 0.995, 0.995, 0.995, 0.995, 0.995]
usage: {runtime_s: 0.37, cpu_s: 0.37, peak_memory_bytes: 22257664, read_bytes: 16004852, written_bytes: 924}
reads:
- {file: index, first_touch_s: 0.007131, last_use_s: 0.04287, size_bytes: 4199509, read_bytes: 4199509}
- {file: reads.fq.gz, first_touch_s: 0.007135, last_use_s: 0.3679, size_bytes: 11793696, read_bytes: 11793696}
writes: []
