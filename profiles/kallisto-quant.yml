version: 1
name: kallisto quant
tool: kallisto
tool_version: kallisto 0.48.0
flags: [quant]
syntax:
  deciding: []
  processes: [KALLISTO_QUANT]
eligible: false
reason: needs its only late input in its first 3%
early_share: 0.023
read_order: {rule: arguments}
costs: {startup_s: 0.005441, reading_s_per_byte: 0.0, closing_s_per_byte: 1.963e-08, mean_input_bytes: 11793696}
lists_directory: false
streaming:
  verdict: 'no'
  reason: asks for the size of its input, and did not give the same bytes with a pipe
  reading: [0.094, 0.145, 0.195, 0.246, 0.294, 0.343, 0.615, 0.665, 0.712, 0.759, 0.824]
  writing: [0.995, 0.995, 0.995, 0.995, 0.996, 0.996, 0.996, 0.996, 0.996, 0.996, 0.997]
usage: {runtime_s: 0.237, cpu_s: 0.237, peak_memory_bytes: 22315008, read_bytes: 16004852, written_bytes: 924}
reads:
- {file: index, first_touch_s: 0.005387, last_use_s: 0.01792, size_bytes: 4199509, read_bytes: 4199509}
- {file: reads.fq.gz, first_touch_s: 0.005436, last_use_s: 0.2355, size_bytes: 11793696, read_bytes: 11793696}
writes: []
